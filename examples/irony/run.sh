#!/usr/bin/env bash
# Rebuild the bundled rewriter, ending in RUN/model.pt: run.sh [RUN [OPTIONS FOR FETCH]]
# Run it again to resume.
set -euo pipefail
here=$(dirname "$0")
run=${1:-runs/irony}

if [ ! -e "$run/embeddings.txt" ]; then
    fairseq-irony fetch --out "$run/raw" "${@:2}" \
        sign flute-sarcasm isarcasmeval cliche2014 ghosh2016 sentiment140-100k yelp \
        semeval2018-task3 semeval2015-task11 riloff2013 ghosh2016-csdgcn # only to keep their test texts out
    for corpus in sign flute isarcasmeval cliche2014 ghosh2016 sentiment140 yelp benchmark_texts; do
        python "$here/../../preprocess/$corpus.py" "$run/raw" "$run/corpora/$corpus"
    done
    python "$here/make_corpus.py" "$run/corpora" "$run/text"
    fairseq-irony binarize "$run/text" --out "$run/bin"
    python "$here/make_embeddings.py" 128 "$run/embeddings.txt" "$run/bin/dict.ironic.txt"
fi

fairseq-train "$run/bin" --user-dir "$(fairseq-irony path)" \
    --task dual_style --keep-thresholds 0.4,0.7 \
    --arch dual_editor --embed-path "$run/embeddings.txt" \
    --criterion denoise_backtranslate --keep-weight 0.7 \
    --denoise-weight 0 --backtranslate-weight 0 --style-noise-weight 0 \
    --optimizer adam --adam-betas '(0.9,0.98)' --weight-decay 0.01 --clip-norm 5 --batch-size 32 \
    --lr 0.0015 --lr-scheduler polynomial_decay --warmup-updates 100 --total-num-update 3600 --max-update 3600 \
    --save-dir "$run/checkpoints" --save-interval-updates 600 --keep-interval-updates 1 --no-epoch-checkpoints \
    --tensorboard-logdir "$run/tensorboard"

fairseq-irony export "$run/checkpoints/checkpoint_last.pt" --out "$run/model.pt" --half
