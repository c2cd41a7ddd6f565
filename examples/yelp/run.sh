#!/usr/bin/env bash
# Train on unpaired Yelp sentences, and score the result: run.sh [RUN [OPTIONS FOR FETCH]]. Run it again to resume.
set -euo pipefail
here=$(dirname "$0")
run=${1:-runs/yelp}

"$here/prepare.sh" "$run" "${@:2}"
fairseq-irony train "$run/text" --styles negative,positive --out "$run/run" --minutes 120
[ -e "$run/judge.pt" ] || "$here/judge.sh" "$run"
"$here/score.sh" "$run"
