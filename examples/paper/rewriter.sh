#!/usr/bin/env bash
# Algorithm 1 of Zhu et al., ending in RUN/ARCH/STAGE.pt: rewriter.sh RUN ARCH [STAGE...]
# The stages are denoised, pretrained, rewarded and dualrl. Run classifiers.sh first, and this again to resume.
set -euo pipefail
run=$1 arch=$2
out=$run/$arch
stages=("${@:3}")
[ $# -gt 2 ] || stages=(denoised pretrained rewarded)

if [ "${BUDGET:-paper}" = paper ]; then
    # Section 5.1, with the equations as printed and none of our additions.
    all=(--batch-size 32 --lr 0.00001 --style-noise-weight 0 --label-smoothing 0)
    denoised=(--max-epoch 3)
    pretrained=(--max-epoch 3 --denoise-weight 0)
    rewarded=(--max-epoch 15 --reward-samples 1 --printed-mean --printed-loss --pull-weight 0)
    rewarded+=(--style-classifier "$run/reward.irony.pt")
else
    all=(--batch-size 32 --adam-betas '(0.9,0.98)' --clip-norm 5 --lr-scheduler polynomial_decay --warmup-updates 20)
    denoised=(--lr 0.002 --embed-path "$run/embeddings.txt" --warmup-updates 30)
    pretrained=(--valid-lines 200)
    # A CNN trained on this corpus learns that `prepare` leaves no question in the literal half, and rewards a "?".
    rewarded=(--style-classifier default --pull-weight 0.02 --denoise-weight 0 --valid-lines 200)
    if [ "$arch" = dual_editor ]; then
        # An editor need not learn to copy, and writing only common words makes it twice as fast.
        cat "$run"/text/train.* | tr '[:upper:]' '[:lower:]' | grep -oE "[a-z']{2,}" | sort | uniq -c | sort -rn |
            awk 'NR <= 1000 { print $2 }' >"$run/common.txt"
        all+=(--denoise-weight 0.125)
        denoised+=(--max-update 1000 --total-num-update 2000)
        pretrained+=(--lr 0.001 --max-update 200 --total-num-update 200 --writable-words "$run/common.txt")
        rewarded+=(--lr 0.0005 --max-update 250 --total-num-update 300 --writable-words "$run/common.txt")
    else
        denoised+=(--batch-size 256 --max-update 900 --total-num-update 1800)
        pretrained+=(--lr 0.0003 --max-update 60 --total-num-update 60 --backtranslate-weight 0.25)
        rewarded+=(--lr 0.0002 --max-update 80 --total-num-update 100 --batch-size 8)
    fi
fi

train() {
    fairseq-train "$run/bin" --user-dir "$(fairseq-irony path)" --task dual_style --max-words 40 --arch "$arch" \
        --optimizer adam --keep-weight 0 "${all[@]}" --save-dir "$out/$stage" --no-epoch-checkpoints \
        --save-interval-updates 400 --keep-interval-updates 1 \
        --tensorboard-logdir "$out/tensorboard/$stage" --log-interval 25 "$@"
    fairseq-irony export "$out/$stage/checkpoint_last.pt" --out "$out/$stage.pt" --half
}

reinforce() {
    train --criterion style_reinforce --finetune-from-model "$out/pretrained.pt" "${rewarded[@]}" \
        --sentiment-classifiers "$run/reward.literal.pt,$run/reward.ironic.pt" \
        --valid-metrics senti_acc,self_bleu,unchanged "$@"
}

for stage in "${stages[@]}"; do
    [ ! -e "$out/$stage.pt" ] || continue
    case $stage in
        denoised) train --criterion denoise_backtranslate --backtranslate-weight 0 "${denoised[@]}" ;; # eq. 1, 2
        pretrained)                                                                                    # eq. 3, 4
            train --criterion denoise_backtranslate --backtranslate-after 0 "${pretrained[@]}" \
                --finetune-from-model "$out/denoised.pt"
            ;;
        rewarded) reinforce --rewards style,sentiment ;; # eq. 5 to 8
        dualrl) reinforce --rewards target_style,round_trip ;;
        *) echo "no stage $stage" >&2 && exit 2 ;;
    esac
done
