#!/usr/bin/env bash
# Rebuild the bundled detectors, as RUN/large.pt and RUN/default.pt: bundled.sh [RUN]
# Run prepare.sh first. The teacher and the student need a GPU, and the last stages about an hour of two cores.
# Run this again to resume.
set -euo pipefail
here=$(dirname "$0")
run=${1:-runs/detection}
tables=$run/tables
export PYTHONPATH=$here/../irony # for the model-written text

train() { # NAME UPDATES BATCH RATE [OPTIONS]
    fairseq-train "$tables/$1" --user-dir "$(fairseq-irony path)" \
        --task text_classification --labels literal,ironic --soft-labels --arch rcnn_roberta \
        --max-update "$2" --total-num-update "$2" --max-epoch 0 --batch-size "$3" --lr "$4" \
        --lr-scheduler polynomial_decay --warmup-updates $(($2 / 16)) --clip-norm 1 --log-interval 20 \
        --save-dir "$run/$1" --save-interval-updates 100 --keep-interval-updates 1 --no-epoch-checkpoints \
        --disable-validation "${@:5}"
}
by_sentence=(--by-sentence --max-positions 130 --no-backbone-dropout)

# A teacher learns from much text with noisy labels, and then from the little that people judged.
if [ ! -e "$run/teacher.pt" ]; then
    python "$here/teacher_tables.py" "$run/corpora" "$tables"
    train broad 1080 96 0.0003 --backbone FacebookAI/roberta-large --adapter-rank 16 --fp16
    train judged 700 48 0.00015 --fp16 --finetune-from-model "$run/broad/checkpoint_last.pt"
    fairseq-irony export "$run/judged/checkpoint_last.pt" --out "$run/teacher.pt" --half --calibrate "$tables/judged/valid.tsv"
fi
[ -e "$run/probabilities.jsonl" ] ||
    fairseq-irony detect "$tables/texts.txt" --model "$run/teacher.pt" --json --out "$run/probabilities.jsonl"
[ -e "$tables/student/valid.tsv" ] || python "$here/last_tables.py" "$run/corpora" "$run/probabilities.jsonl" "$tables"

# A MiniLM learns the teacher's probabilities. MINILM may name the folder of one that has done so.
if [ -n "${MINILM:-}" ]; then
    student=(--backbone "$MINILM")
else
    train student 8000 384 0.0002 --backbone sentence-transformers/all-MiniLM-L6-v2 --fp16
    student=(--finetune-from-model "$run/student/checkpoint_last.pt")
fi

# Both learn to read by sentence, and that thanks, praise and talk of groups are sincere.
train large 680 64 0.0001 "${by_sentence[@]}" --frozen-layers 14 --finetune-from-model "$run/teacher.pt" \
    --max-tokens 1000 --required-batch-size-multiple 1 --warmup-updates 30
train default 2100 96 0.0001 "${student[@]}" "${by_sentence[@]}" --frozen-layers 0

# Last, the default sees the two kinds of text that lie nearest the threshold.
train default_closing 290 96 0.00005 --finetune-from-model "$run/default/checkpoint_last.pt" --no-backbone-dropout --frozen-layers 0

fairseq-irony export "$run/large/checkpoint_last.pt" --out "$run/large.pt" --half --calibrate "$tables/large/valid.tsv"
# The mean of its last two stages keeps more of what the default knew of debate.
fairseq-irony export "$run"/default{,_closing}/checkpoint_last.pt --out "$run/default.pt" --int8 --calibrate "$tables/default/valid.tsv"
