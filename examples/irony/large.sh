#!/usr/bin/env bash
# Train a dual_seq2seq on the witty pairs, as RUN/large.pt: large.sh [RUN]
# RUN/corpora is run.sh's. It takes a little over an hour on one core with bfloat16.
set -euo pipefail
here=$(dirname "$0")
run=${1:-runs/irony}

if [ ! -e "$run/large/bin" ]; then
    python "$here/make_large.py" "$run/corpora" "$run/large/text"
    fairseq-irony binarize "$run/large/text" --out "$run/large/bin" --vocab-size 4000
fi
"$here/editor.sh" "$run/large/bin" 1450 --arch dual_seq2seq --backbone google/flan-t5-base --keep-weight 0 \
    --label-smoothing 0 --writable-words "$run/large/text/writable.txt" --refereed --save-dir "$run/large" \
    --batch-size 24 --lr 0.002 --warmup-updates 40 --save-interval-updates 100
fairseq-irony export "$run/large/checkpoint_last.pt" --out "$run/large.pt" --int8
