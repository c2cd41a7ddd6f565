#!/usr/bin/env bash
# Train a blunt <-> polite rewriter on unpaired text, with plain fairseq commands: run.sh [RUN]
set -euo pipefail
run=${1:-runs/quickstart}
plugin=$(fairseq-irony path)

python "$(dirname "$0")/write_requests.py" "$run/text"
fairseq-irony binarize "$run/text" --styles blunt,polite --out "$run/bin"

fairseq-train "$run/bin" --user-dir "$plugin" \
    --task dual_style --arch dual_editor --criterion denoise_backtranslate \
    --encoder-embed-dim 64 --encoder-ffn-embed-dim 128 --decoder-ffn-embed-dim 128 \
    --optimizer adam --lr 0.003 --lr-scheduler inverse_sqrt --warmup-updates 50 --clip-norm 5 \
    --batch-size 32 --max-update 250 --backtranslate-after 150 \
    --save-dir "$run/checkpoints" --no-epoch-checkpoints --tensorboard-logdir "$run/tensorboard"

for direction in blunt:polite polite:blunt; do
    from=${direction%:*} to=${direction#*:}
    echo -e "\n$from -> $to"
    fairseq-irony rewrite "$run/text/test.$from" --to "$to" --model "$run/checkpoints/checkpoint_best.pt" |
        paste "$run/text/test.$from" -
done
