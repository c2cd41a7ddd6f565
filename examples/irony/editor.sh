#!/usr/bin/env bash
# One stage of training the editor: editor.sh BIN UPDATES [OPTIONS FOR FAIRSEQ-TRAIN]
set -euo pipefail

exec fairseq-train "$1" --user-dir "$(fairseq-irony path)" --task dual_style --directed-pairs \
    --criterion denoise_backtranslate --denoise-weight 0 --backtranslate-weight 0 --style-noise-weight 0 \
    --label-smoothing 0.05 --optimizer adam --adam-betas '(0.9,0.98)' --weight-decay 0.01 --clip-norm 5 \
    --lr-scheduler polynomial_decay --total-num-update "$2" --max-update "$2" \
    --save-interval-updates 500 --keep-interval-updates 1 --no-epoch-checkpoints \
    --disable-validation --log-interval 25 "${@:3}"
