#!/usr/bin/env bash
# The last stage of run.sh: student.sh RUN [OPTIONS FOR FAIRSEQ-TRAIN]
set -euo pipefail
run=$1

fairseq-train "$run/bin" --user-dir "$(fairseq-irony path)" \
    --task dual_style --directed-pairs --writable-words "$run/text/writable.txt" --keep-thresholds 0.5,0.5 \
    --arch dual_editor --int8 --bert-layout --bert-path sentence-transformers/all-MiniLM-L6-v2 \
    --encoder-layers 4 --encoder-shared-layers 3 --encoder-embed-dim 384 --encoder-ffn-embed-dim 1536 \
    --encoder-attention-heads 12 --decoder-attention-heads 6 \
    --criterion denoise_backtranslate --denoise-weight 0 --backtranslate-weight 0 --style-noise-weight 0 \
    --label-smoothing 0.05 --optimizer adam --adam-betas '(0.9,0.98)' --weight-decay 0.01 --clip-norm 5 --batch-size 256 \
    --lr 0.0005 --lr-scheduler polynomial_decay --warmup-updates 100 --total-num-update 2400 --max-update 2400 \
    --save-dir "$run/checkpoints" --save-interval-updates 400 --keep-interval-updates 1 --no-epoch-checkpoints \
    --disable-validation --log-interval 25 "${@:2}"

fairseq-irony export "$run/checkpoints/checkpoint_last.pt" --out "$run/model.pt" --int8
