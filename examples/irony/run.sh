#!/usr/bin/env bash
# Rebuild the bundled rewriter, ending in RUN/model.pt: run.sh [RUN [OPTIONS FOR FETCH]]
# It needs a GPU to finish in minutes. Run it again to resume.
set -euo pipefail
here=$(dirname "$0")
run=${1:-runs/irony}

if [ ! -e "$run/teacher/questions.jsonl" ]; then
    fairseq-irony fetch --out "$run/raw" "${@:2}" \
        sign flute-sarcasm isarcasmeval cliche2014 ghosh2016 sentiment140-100k yelp mishra2019 sarc2-pol semeval2015-task11 \
        semeval2018-task3 riloff2013 ghosh2016-csdgcn # only to keep their test texts out
    for corpus in sign flute isarcasmeval cliche2014 ghosh2016 sentiment140 yelp mishra2019 sarc semeval2015 benchmark_texts; do
        python "$here/../../preprocess/$corpus.py" "$run/raw" "$run/corpora/$corpus"
    done
    python "$here/make_lessons.py" "$run/corpora" "$run/teacher"
fi
[ -e "$run/teacher/model/model.safetensors" ] || [ -e "$run/text" ] || python "$here/teacher.py" learn "$run/teacher"
if [ ! -e "$run/bin" ]; then
    python "$here/teacher.py" answer "$run/teacher"
    python "$here/make_corpus.py" "$run/corpora" "$run/teacher" "$run/text"
    fairseq-irony binarize "$run/text" --out "$run/bin" --vocab-size 16000
fi
"$here/student.sh" "$run"
