#!/usr/bin/env bash
# The corpus stage of Zhu et al. (section 3), ending in RUN/text and RUN/bin: corpus.sh [RUN [OPTIONS FOR FETCH]]
set -euo pipefail
here=$(dirname "$0")
run=${1:-runs/paper}
raw=$run/raw

fairseq-irony fetch --out "$raw" "${@:2}" semeval2018-task3 cliche2014 ghosh2016 sentiment140-100k \
    sign flute-sarcasm isarcasmeval semeval2015-task11 riloff2013 ghosh2016-csdgcn # only to keep their test texts out
for corpus in semeval2018 sign flute isarcasmeval semeval2015 sentiment140 benchmark_texts; do
    python "$here/../../preprocess/$corpus.py" "$raw" "$run/corpora/$corpus"
done

settings=()
if [ "${BUDGET:-paper}" = paper ]; then
    # The labeller is a one-layer LSTM on SemEval-2018. The paper trusts no hashtag, and wants a polarity above 0.5.
    fairseq-train "$run/corpora/semeval2018/a" --user-dir "$(fairseq-irony path)" \
        --task text_classification --arch text_lstm --vocab-size 4000 --embed-dim 128 --embed-dropout 0.3 --max-epoch 8 \
        --best-checkpoint-metric f1 --maximize-best-checkpoint-metric --save-dir "$run/labeller" --no-epoch-checkpoints
    settings=(--model "$run/labeller/checkpoint_best.pt" --skip hashtag-labels --polarity 0.501 --normalised)
fi

exclude=()
for path in "$run"/corpora/{benchmark_texts,flute,isarcasmeval,semeval2018}/test.{txt,literal,ironic} "$run"/corpora/*/{valid,test}.literal-ironic.*; do
    [ ! -e "$path" ] || exclude+=(--exclude "$path")
done

fairseq-irony prepare "$raw"/cliche2014/twitDB_*.csv "$raw/ghosh2016/Train_v1.txt" \
    "$raw"/sentiment140-100k/{negative,positive}.txt "${exclude[@]}" "${settings[@]}" --out "$run/text" --overwrite
fairseq-irony binarize "$run/text" --out "$run/bin"
