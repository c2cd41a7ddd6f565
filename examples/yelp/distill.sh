#!/usr/bin/env bash
# Distil a fast editor from RUN/run/model.pt, time both, and draw the editor's rewrites to read: distill.sh [RUN]
# Run run.sh first. Run this again to resume.
set -euo pipefail
run=${1:-runs/yelp}
test=$run/test

fairseq-irony distill "$run/run/model.pt" "$run/text" --out "$run/student"

rewrite_test() {
    for direction in negative:positive positive:negative; do
        fairseq-irony rewrite "$run/text/test.${direction%:*}" --to "${direction#*:}" --force --model "$1"
    done
}
TIMEFORMAT="teacher: %R s" && time rewrite_test "$run/run/model.pt" >"$test/ours"
TIMEFORMAT="student: %R s" && time rewrite_test "$run/student/model.pt" >"$test/student"
fairseq-irony evaluate --source "$test/source" --to-file "$test/to" --judge "$run/judge.pt" \
    --output "$test"/{ours,student} --reference "$test"/reference[0-3]
python "$(dirname "$0")/../styles/read.py" "$test/source" "$test/student" >"$run/unread.student.tsv"
