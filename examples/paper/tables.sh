#!/usr/bin/env bash
# Tables 2 and 6 of Zhu et al. for every model in RUN: tables.sh RUN [SPLIT [OPTIONS FOR EVALUATE]]
set -euo pipefail
shopt -s nullglob
run=$1 split=${2:-test}

# The default detector gives the reward, so the large one judges.
for direction in literal:ironic ironic:literal; do
    source=$run/text/$split.${direction%:*} to=${direction#*:}
    outputs=()
    for model in "$run"/dual_*/{pretrained,rewarded,dualrl}.pt; do
        outputs+=("${model%.pt}.$split.$to")
        [ "${outputs[-1]}" -nt "$model" ] || fairseq-irony rewrite "$source" --model "$model" --to "$to" >"${outputs[-1]}"
    done
    echo -e "\nTo $to"
    fairseq-irony evaluate --judge large --to "$to" --source "$source" --output "${outputs[@]}" --report "$run/$split.$to.html" "${@:3}"
done
