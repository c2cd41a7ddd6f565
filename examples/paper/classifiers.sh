#!/usr/bin/env bash
# The classifiers of Zhu et al. (section 5.1) that give the rewards: classifiers.sh RUN. Run corpus.sh first.
set -euo pipefail
here=$(dirname "$0")
run=$1

[ -e "$run/embeddings.txt" ] || python "$here/../detection/make_embeddings.py" 128 "$run/embeddings.txt"
python "$here/sentiment_tables.py" "$run"
for style in literal ironic; do
    # The seed 1 makes the bundled ones, which score.
    [ -e "$run/reward.$style.pt" ] || "$here/sentiment.sh" "$run" $style reward.$style 2
done

if [ "${BUDGET:-paper}" = paper ] && [ ! -e "$run/reward.irony.pt" ]; then
    fairseq-train "$run/text" --user-dir "$(fairseq-irony path)" --task text_classification --labels literal,ironic \
        --arch text_cnn --embed-dim 128 --embed-path "$run/embeddings.txt" --embed-dropout 0.3 --max-epoch 2 \
        --save-dir "$run/reward.irony" --no-epoch-checkpoints
    fairseq-irony export "$run/reward.irony/checkpoint_best.pt" --out "$run/reward.irony.pt" --half
fi
