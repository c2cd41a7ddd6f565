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
else
    case $BUDGET in
        cpu) batch=32 updates=(1000 250 300) ;;
        gpu) batch=256 updates=(900 120 150) ;;
        *) echo "BUDGET is paper, cpu or gpu" >&2 && exit 2 ;;
    esac
    all=(--batch-size $batch --adam-betas '(0.9,0.98)' --clip-norm 5 --lr-scheduler polynomial_decay --warmup-updates 30)
    [ "$arch" = dual_transformer ] || all+=(--denoise-weight 0.125) # an editor need not learn to copy
    [ "$BUDGET" = cpu ] || all+=(--fp16 --fp16-init-scale 2 --num-workers 3)
    denoised=(--lr 0.002 --max-update "${updates[0]}" --total-num-update $((2 * updates[0])) --embed-path "$run/embeddings.txt")
    pretrained=(--lr 0.001 --max-update "${updates[1]}" --total-num-update "${updates[1]}")
    rewarded=(--lr 0.0005 --pull-weight 0.02 --max-update "${updates[2]}" --total-num-update "${updates[2]}" --batch-size $((batch == 32 ? 32 : 64)))
fi

train() {
    fairseq-train "$run/bin" --user-dir "$(fairseq-irony path)" --task dual_style --max-words 40 --arch "$arch" \
        --optimizer adam --keep-weight 0 "${all[@]}" --save-dir "$out/$stage" --tensorboard-logdir "$out/tensorboard/$stage" \
        --validate-interval 1000 --save-interval 1000 --save-interval-updates 400 --keep-interval-updates 1 \
        --no-epoch-checkpoints --log-interval 25 "$@"
    fairseq-irony export "$out/$stage/checkpoint_last.pt" --out "$out/$stage.pt" --half
}

reinforce() {
    train --criterion style_reinforce --finetune-from-model "$out/pretrained.pt" --denoise-weight 0 "${rewarded[@]}" \
        --style-classifier "$run/reward.irony.pt" --sentiment-classifiers "$run/reward.literal.pt,$run/reward.ironic.pt" \
        --judge small --valid-metrics style,senti_acc,self_bleu,unchanged "$@"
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
