#!/usr/bin/env bash
# Train the sentiment judge, ending in RUN/judge.pt: judge.sh [RUN]. Run prepare.sh first.
set -euo pipefail
run=${1:-runs/yelp}

fairseq-train "$run/text" --user-dir "$(fairseq-irony path)" --task text_classification --labels negative,positive \
    --criterion classification --class-weights balanced \
    --arch rcnn_roberta --backbone sentence-transformers/all-MiniLM-L6-v2 --adapter-rank 8 \
    --batch-size 48 --lr 0.001 --lr-scheduler polynomial_decay --warmup-updates 50 --clip-norm 1 \
    --max-update 900 --total-num-update 900 --save-dir "$run/judge" --no-epoch-checkpoints
fairseq-irony export "$run/judge/checkpoint_last.pt" --out "$run/judge.pt" --half
