#!/usr/bin/env bash
# Score RUN/run/model.pt beside the published systems, a person and two controls: score.sh [RUN]
set -euo pipefail
run=${1:-runs/yelp}
test=$run/test

for direction in negative:positive positive:negative; do
    fairseq-irony rewrite "$run/text/test.${direction%:*}" --to "${direction#*:}" --force --model "$run/run/model.pt"
done >"$test/ours"
sed 's/.*//' "$test/source" >"$test/empty"
LC_ALL=C awk 'BEGIN { srand(1) } { for (i = NF; i > 1; i--) { j = 1 + int(rand() * i); w = $i; $i = $j; $j = w } } 1' \
    "$test/reference0" >"$test/shuffled"

evaluate() {
    fairseq-irony evaluate --source "$test/source" --to-file "$test/to" --judge "$run/judge.pt" "$@"
}
evaluate --output "$test/ours" "$test"/published/* "$test"/{shuffled,empty} --reference "$test"/reference[0-3] \
    --report "$run/report.html"
evaluate --output "person=$test/reference0" --reference "$test"/reference[1-3]

for output in "$test/ours" "$test/published/DualRL"; do
    python "$(dirname "$0")/../styles/read.py" "$test/source" "$output" >"$run/unread.$(basename "$output").tsv"
done
python "$(dirname "$0")/../styles/agreement.py" "$run/judge.pt" "$test"/{source,to,ours} "$test"/published/*
