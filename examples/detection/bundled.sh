#!/usr/bin/env bash
# Rebuild a bundled detector, ending in RUN/NAME.pt: bundled.sh detector|small [RUN]
# Run prepare.sh first. Run this again to resume.
set -euo pipefail
name=$1
run=${2:-runs/detection}

if [ "$name" = small ]; then
    [ -e "$run/embeddings.txt" ] || python "$(dirname "$0")/make_embeddings.py" 128 "$run/embeddings.txt"
    model=(--arch text_cnn --vocab-size 12000 --embed-dim 128 --embed-path "$run/embeddings.txt" --embed-dropout 0.3)
    model+=(--filter-widths 1,2,3,5 --batch-size 50)
    broad=(--lr 0.001 --max-update 4000 --total-num-update 4000)
    judged=(--lr 0.001 --max-update 550 --total-num-update 550)
else
    model=(--arch rcnn_roberta --adapter-rank 8 --batch-size 24)
    broad=(--lr 0.0005 --max-update 1700 --total-num-update 1700)
    judged=(--lr 0.0003 --max-update 856 --total-num-update 856)
fi

train() {
    fairseq-train "$run/tables/$name/$1" --user-dir "$(fairseq-irony path)" \
        --task text_classification --criterion classification --labels literal,ironic "${model[@]}" \
        --lr-scheduler polynomial_decay --warmup-updates 50 --clip-norm 1 \
        --save-dir "$run/$name/$1" --save-interval-updates 430 --log-interval 50 --keep-interval-updates 1 --no-epoch-checkpoints "${@:2}"
}

# First much text with noisy labels, then the little that people judged.
train broad "${broad[@]}"
train judged "${judged[@]}" --finetune-from-model "$run/$name/broad/checkpoint_last.pt" \
    --best-checkpoint-metric auc --maximize-best-checkpoint-metric
trained=$run/$name/judged/checkpoint_best.pt
if [ "$name" = detector ]; then
    train sincere --lr 0.0002 --warmup-updates 10 --max-update 150 --total-num-update 150 \
        --finetune-from-model "$trained" --disable-validation
    trained=$run/$name/sincere/checkpoint_last.pt
fi

fairseq-irony export "$trained" --out "$run/$name.pt" --half \
    --calibrate "$run/tables/$name/judged/valid.tsv"
