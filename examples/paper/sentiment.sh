#!/usr/bin/env bash
# One sentiment classifier of Zhu et al. (section 5.1), ending in RUN/NAME.pt: sentiment.sh RUN literal|ironic NAME SEED
# Run corpus.sh first.
set -euo pipefail
run=$1 style=$2 name=$3 seed=$4
labeller=$run/labeller.$style

train() {
    fairseq-train "$1" --user-dir "$(fairseq-irony path)" --task text_classification --labels negative,positive \
        --criterion classification --class-weights balanced \
        --embed-dim 128 --embed-path "$run/embeddings.txt" --embed-dropout 0.3 \
        --best-checkpoint-metric auc --maximize-best-checkpoint-metric --no-epoch-checkpoints "${@:2}"
}

# An LSTM learns from a labelled corpus, and labels ours.
if [ ! -e "$labeller/train.jsonl" ]; then
    train "$run/sentiment.$style.jsonl" --arch text_lstm --save-dir "$labeller" \
        --max-epoch "$([ "$style" = ironic ] && echo 8 || echo 2)"
    for split in valid train; do
        fairseq-irony detect "$run/text/$split.$style" --model "$labeller/checkpoint_best.pt" --json >"$labeller/labels"
        mv "$labeller/labels" "$labeller/$split.jsonl"
    done
fi

# A CNN learns those labels, and takes its threshold from the validation split.
train "$labeller" --arch text_cnn --label-column prediction --max-epoch 3 --seed "$seed" --save-dir "$run/$name"
fairseq-irony export "$run/$name/checkpoint_best.pt" --out "$run/$name.pt" --half --fit-threshold "$labeller/valid.jsonl"
