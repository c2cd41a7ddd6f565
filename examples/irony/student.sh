#!/usr/bin/env bash
# The last stages of run.sh, ending in RUN/model.pt: student.sh RUN
set -euo pipefail
run=$1

train() {
    fairseq-train "$1" --user-dir "$(fairseq-irony path)" \
        --task dual_style --directed-pairs --writable-words "$run/text/writable.txt" --keep-thresholds 0.6,0.8 \
        --search-margin 2 \
        --arch dual_editor --int8 --bert-layout --encoder-layers 4 --encoder-shared-layers 3 --encoder-embed-dim 384 \
        --encoder-ffn-embed-dim 1536 --encoder-attention-heads 12 --decoder-attention-heads 6 \
        --criterion denoise_backtranslate --denoise-weight 0 --backtranslate-weight 0 --style-noise-weight 0 \
        --label-smoothing 0.05 --optimizer adam --adam-betas '(0.9,0.98)' --weight-decay 0.01 --clip-norm 5 \
        --lr-scheduler polynomial_decay --save-interval-updates 200 --keep-interval-updates 1 --no-epoch-checkpoints \
        --disable-validation --log-interval 25 "${@:2}"
}

if [ ! -e "$run/distilled.pt" ]; then
    train "$run/bin" --bert-path sentence-transformers/all-MiniLM-L6-v2 --save-dir "$run/distilling" \
        --batch-size 256 --lr 0.0005 --warmup-updates 100 --total-num-update 1710 --max-update 1710 --num-workers 2
    fairseq-irony export "$run/distilling/checkpoint_last.pt" --out "$run/distilled.pt" --half
fi

python "$(dirname "$0")/make_polish.py" "$run/corpora" "$run/text/writable.txt" "$run/polish/text"
fairseq-irony binarize "$run/polish/text" --out "$run/polish/bin" --like "$run/distilled.pt"
train "$run/polish/bin" --finetune-from-model "$run/distilled.pt" --save-dir "$run/polish" \
    --batch-size 40 --lr 0.0001 --warmup-updates 20 --total-num-update 290 --max-update 290
fairseq-irony export "$run/polish/checkpoint_last.pt" --out "$run/model.pt" --int8
