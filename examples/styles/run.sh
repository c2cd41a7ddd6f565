#!/usr/bin/env bash
# Train with the defaults, score the test split, and draw rewrites to read: run.sh paradetox|shakespeare|german [RUN]
# Run prepare.sh first. Run this again to resume.
set -euo pipefail
name=${1:-} run=${2:-runs/styles}
case $name in
    paradetox) styles=rude,neutral minutes=15 directions=(rude:neutral) ;;
    shakespeare) styles=modern,original minutes=60 directions=(modern:original original:modern) ;;
    german) styles=informal,formal minutes=15 directions=(informal:formal formal:informal) ;;
    *) echo "usage: $0 paradetox|shakespeare|german [RUN]" >&2 && exit 2 ;;
esac

fairseq-irony train "$run/text/$name" --styles $styles --minutes $minutes --out "$run/$name"

test=$run/text/$name/test.${styles/,/-}
to_read=()
for direction in "${directions[@]}"; do
    from=${direction%:*} to=${direction#*:}
    output=$run/$name/test.to_$to
    if [ ! "$output" -nt "$run/$name/checkpoints/done.json" ]; then
        fairseq-irony rewrite "$test.$from" --to "$to" --model "$run/$name/model.pt" >"$output.part"
        mv "$output.part" "$output"
    fi
    echo -e "\n$from -> $to"
    fairseq-irony evaluate --source "$test.$from" --to "$to" --output "$output" --reference "$test.$to" \
        --metrics bleu,chrf,edit,unchanged
    paste "$output" "$test.$to" | awk -F '\t' '$1 == $2 { same++ } END { printf "Exactly right: %d of %d\n", same, NR }'
    to_read+=("$test.$from" "$output")
done
python "$(dirname "$0")/read.py" "${to_read[@]}" >"$run/$name/unread.tsv"
