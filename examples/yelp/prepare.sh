#!/usr/bin/env bash
# Fetch Yelp, and write RUN/text to train on and RUN/test to score: prepare.sh [RUN [OPTIONS FOR FETCH]]
set -euo pipefail
run=${1:-runs/yelp}
raw=$run/raw/yelp

fairseq-irony fetch --out "$run/raw" "${@:2}" yelp
python "$(dirname "$0")/../../preprocess/yelp.py" "$run/raw" "$run/text"

# Both directions in one file each: the negative sentences, then the positive. awk supplies missing final newlines.
mkdir -p "$run/test/published"
awk 1 "$raw"/li2018/sentiment.test.[01] >"$run/test/source"
awk '{ print FILENAME ~ /0$/ ? "positive" : "negative" }' "$raw"/li2018/sentiment.test.[01] >"$run/test/to"
for n in 0 1 2 3; do
    LC_ALL=C awk 1 "$raw/dualrl/reference$n".[01] | iconv -f GBK -t UTF-8 >"$run/test/reference$n" # for one é
done
for folder in "$raw"/dualrl/outputs/*; do
    awk 1 "$folder"/test.[01].tsf >"$run/test/published/$(basename "$folder")"
done
awk 1 "$raw"/style-transformer/output.[01].ours_multi >"$run/test/published/StyleTransformer_Dai"
