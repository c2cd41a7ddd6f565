#!/usr/bin/env bash
# Rebuild the bundled rewriter and its referee, as RUN/model.pt and RUN/referee/referee.pt:
#     [DETECTOR=CHECKPOINT] run.sh [RUN [OPTIONS FOR FETCH]]
# It needs a GPU to finish within the hour. Run it again to resume.
set -euo pipefail
here=$(dirname "$0")
run=${1:-runs/irony}
bert=sentence-transformers/all-MiniLM-L6-v2

# The text, and a teacher's rewrites of it.
if [ ! -e "$run/teacher/questions.jsonl" ]; then
    fairseq-irony fetch --out "$run/raw" "${@:2}" \
        sign flute-sarcasm isarcasmeval cliche2014 ghosh2016 sentiment140-100k yelp mishra2019 sarc2-pol \
        semeval2015-task11 semeval2018-task3 goemotions complaints iac-v2 figlang2020 \
        filatova riloff2013 ghosh2016-csdgcn # only to keep their test texts out
    for corpus in sign flute isarcasmeval cliche2014 ghosh2016 sentiment140 yelp mishra2019 sarc semeval2015 \
        semeval2018 goemotions complaints iac figlang filatova benchmark_texts; do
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

# A draft of the editor learns from the teacher, and then from the written pairs.
if [ ! -e "$run/distilled.pt" ]; then
    "$here/editor.sh" "$run/bin" 1710 --arch dual_editor --bert-path $bert --encoder-shared-layers 3 \
        --decoder-attention-heads 6 --integer-products --search-margin 2 --writable-words "$run/text/writable.txt" \
        --save-dir "$run/distilling" --batch-size 256 --lr 0.0005 --warmup-updates 100 --num-workers 2
    fairseq-irony export "$run/distilling/checkpoint_last.pt" --out "$run/distilled.pt" --half
fi
if [ ! -e "$run/draft.pt" ]; then
    python "$here/make_polish.py" "$run/corpora" "$run/polish/text"
    fairseq-irony binarize "$run/polish/text" --out "$run/polish/bin" --like "$run/distilled.pt"
    "$here/editor.sh" "$run/polish/bin" 600 --finetune-from-model "$run/distilled.pt" --keep-weight 0 \
        --writable-words "$run/polish/text/writable.txt" --save-dir "$run/polish" \
        --batch-size 128 --lr 0.0003 --warmup-updates 30
    fairseq-irony export "$run/polish/checkpoint_last.pt" --out "$run/draft.pt" --int8
fi

# A large referee judges the text and the draft's rewrites of it, and the small one learns from its answers.
if [ ! -e "$run/referee/answers.0.npy" ]; then
    python "$here/propose.py" "$run/corpora" "$run/draft.pt" "$run/proposals.jsonl"
    python "$here/ask_detector.py" "$run" "${DETECTOR:-large}"
    python "$here/make_referee_lessons.py" "$run"
    python "$here/make_questions.py" "$run"
    [ -e "$run/referee/large.pt" ] || python "$here/referee.py" learn "$run/referee" "$run/backbone"
    python "$here/referee.py" answer "$run/referee" "$run/backbone"
fi
[ -e "$run/referee/distilled.pt" ] || python "$here/referee.py" distil "$run/referee" $bert
[ -e "$run/referee/polished.pt" ] || python "$here/referee.py" polish "$run/referee"
[ -e "$run/referee/referee.pt" ] || python "$here/refit_guard.py" "$run/corpora" "$run"/referee/{polished,referee}.pt

# The editor learns from the rewrites that the large referee accepts.
if [ ! -e "$run/vetted/bin" ]; then
    python "$here/make_vetted.py" "$run"
    fairseq-irony binarize "$run/vetted/text" --out "$run/vetted/bin" --like "$run/draft.pt"
fi
"$here/editor.sh" "$run/vetted/bin" 800 --finetune-from-model "$run/draft.pt" --keep-weight 0 \
    --writable-words "$run/vetted/text/writable.txt" --refereed --keep-thresholds 0.8,0.8 --save-dir "$run/vetted" \
    --batch-size 64 --lr 0.0002 --warmup-updates 30
fairseq-irony export "$run/vetted/checkpoint_last.pt" --out "$run/model.pt" --int8
