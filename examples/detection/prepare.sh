#!/usr/bin/env bash
# Fetch the corpora and write RUN/tables: prepare.sh [RUN [OPTIONS FOR FETCH]]
set -euo pipefail
here=$(dirname "$0")
run=${1:-runs/detection}
export PYTHONPATH=$here/../irony # for the model-written text

fairseq-irony fetch --out "$run/raw" "${@:2}" semeval2018-task3 riloff2013 sarc2-pol semeval2015-task11 \
    isarcasmeval cliche2014 sign flute-sarcasm sentiment140-100k yelp ghosh2016 goemotions complaints \
    iac-v2 figlang2020 csc multipico wallace2014 filatova \
    ghosh2016-csdgcn # only to keep its test texts out
for corpus in semeval2018 riloff sarc semeval2015 isarcasmeval cliche2014 sign flute sentiment140 yelp ghosh2016 \
    goemotions complaints iac figlang csc multipico wallace2014 filatova benchmark_texts; do
    python "$here/../../preprocess/$corpus.py" "$run/raw" "$run/corpora/$corpus"
done
python "$here/make_tables.py" "$run/corpora" "$run/tables"
