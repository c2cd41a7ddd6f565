#!/usr/bin/env bash
# Train on one benchmark and score its test set: benchmark.sh TABLES EPOCHS [RUN [OPTIONS FOR FAIRSEQ-TRAIN]]
# TABLES is semeval2018/a, semeval2018/b, riloff, sarc, semeval2015 or isarcasmeval. Run prepare.sh first.
set -euo pipefail
tables=${3:-runs/detection}/tables/$1
epochs=$2
out=${3:-runs/detection}/benchmarks/$1/$(echo rcnn_roberta "${@:4}" | tr -s ' /-' _)

case $1 in
    semeval2015) target=(--regression-target --best-checkpoint-metric mse) ;;
    semeval2018/a | sarc) target=(--best-checkpoint-metric f1 --maximize-best-checkpoint-metric) ;;
    *) target=(--class-weights balanced --best-checkpoint-metric f1 --maximize-best-checkpoint-metric) ;;
esac
updates=$(($(wc -l <"$tables/train.tsv") * 9 / 10 * epochs / 16))

# Adapters make this fit a CPU. The model's own defaults are the paper's.
fairseq-train "$tables" --user-dir "$(fairseq-irony path)" \
    --task text_classification --criterion classification "${target[@]}" \
    --arch rcnn_roberta --adapter-rank 8 --batch-size 16 --max-epoch "$epochs" --clip-norm 1 \
    --lr 0.0004 --lr-scheduler polynomial_decay --warmup-updates 30 --total-num-update "$updates" \
    --save-dir "$out" --no-epoch-checkpoints "${@:4}" >&2

fairseq-irony score "$out/checkpoint_best.pt" "$tables"/test*.tsv
