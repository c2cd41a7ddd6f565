#!/usr/bin/env bash
# The whole recipe of Zhu et al., ending in its two tables: [BUDGET=paper|cpu] run.sh [RUN [OPTIONS FOR FETCH]]
set -euo pipefail
here=$(dirname "$0")
run=${1:-runs/paper}

[ -e "$run/bin" ] || "$here/corpus.sh" "$run" "${@:2}"
"$here/classifiers.sh" "$run"
"$here/rewriter.sh" "$run" dual_transformer
[ "${BUDGET:-paper}" = paper ] || "$here/rewriter.sh" "$run" dual_editor denoised pretrained rewarded dualrl
"$here/tables.sh" "$run"
