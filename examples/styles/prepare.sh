#!/usr/bin/env bash
# Fetch the three corpora, and write a folder of text for each under RUN/text: prepare.sh [RUN [OPTIONS FOR FETCH]]
set -euo pipefail
run=${1:-runs/styles}
scripts=$(dirname "$0")/../../preprocess

fairseq-irony fetch --out "$run/raw" "${@:2}" paradetox shakespeare cocoa-de
python "$scripts/shakespeare.py" "$run/raw" "$run/text/shakespeare"
python "$scripts/cocoa.py" "$run/raw" "$run/text/german"
python "$scripts/paradetox.py" "$run/raw" "$run/text/paradetox-all"

# As few pairs as a user might write. The held-out files are shorter, and stay whole.
mkdir -p "$run/text/paradetox"
for file in "$run"/text/paradetox-all/*; do
    head -n 1000 "$file" >"$run/text/paradetox/$(basename "$file")"
done
