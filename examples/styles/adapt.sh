#!/usr/bin/env bash
# Adapt the bundled model with 100 pairs that it has not seen, and count what it learns and what it keeps:
# adapt.sh [RUN [valid|test [OPTIONS FOR FETCH]]]
set -euo pipefail
here=$(dirname "$0")
run=${1:-runs/styles} split=${2:-test}
text=$run/text/adapt out=$run/adapt

# The first rewrite of each of 100 tweets in SIGN's validation split.
fairseq-irony fetch --out "$run/raw" "${@:3}" sign
python "$here/../../preprocess/sign.py" "$run/raw" "$run/text/sign"
mkdir -p "$text"
paste "$run"/text/sign/valid.literal-ironic.{literal,ironic} | awk -F '\t' -v to="$text/train.literal-ironic" \
    '!seen[$2]++ && ++count <= 100 { print $1 >(to ".literal"); print $2 >(to ".ironic") }'

fairseq-irony train "$text" --from bundled --out "$out"

count_same() {
    paste "$2" "$3" | awk -F '\t' -v what="$1" '$1 == $2 { same++ } END { printf "%s: %d of %d\n", what, same, NR }'
}
for direction in literal:ironic:complaints ironic:literal:ironic; do
    IFS=: read -r from to kind <<<"$direction"
    adapted=(fairseq-irony rewrite --to "$to" --model "$out/model.pt")
    others=$here/../irony/written/held_out/$split.$kind
    pairs=$text/train.literal-ironic
    count_same "To $to, pairs learned" <("${adapted[@]}" "$pairs.$from") "$pairs.$to"
    count_same "To $to, other lines as before" <("${adapted[@]}" "$others") <(fairseq-irony rewrite --to "$to" "$others")
done
