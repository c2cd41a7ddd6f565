"""`fairseq-irony train`: binarise, pre-train, train the classifiers, train on rewards, and keep the better model."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fairseq_irony.api.fairseq_train import run_stage
from fairseq_irony.api.rewriter import Rewriter
from fairseq_irony.api.run_folder import RunFolder
from fairseq_irony.checkpoints.files import export, read
from fairseq_irony.data.binarize import binarize, fingerprint
from fairseq_irony.data.corpus import Corpus, Split, read_manifest
from fairseq_irony.errors import InputError
from fairseq_irony.rewards.registry import find_rewards
from fairseq_irony.tasks.rewrite_scores import RewriteScores, value_of

__all__ = ["Plan", "binarize", "export", "train"]

_REWRITER = """
    --task dual_style --criterion denoise_backtranslate --batch-size 32
    --denoise-weight 0.125 --backtranslate-weight 0.25 --keep-weight 0.25
    --optimizer adam --adam-betas (0.9,0.98) --clip-norm 5
    --lr 0.002 --lr-scheduler inverse_sqrt --warmup-updates 100
    --validate-interval-updates 200 --save-interval-updates 200 --patience 3 --valid-lines 600
"""
_REWARDS = """
    --criterion style_reinforce --lr 0.0004 --validate-interval-updates 100 --save-interval-updates 100
    --denoise-weight 0 --backtranslate-weight 1 --maximize-best-checkpoint-metric
"""
_CLASSIFIER = """
    --task text_classification --criterion classification --class-weights balanced --embed-dim 64 --embed-dropout 0.2
    --lr 0.003 --max-epoch 1000 --validate-interval-updates 300 --save-interval-updates 300 --patience 1
"""
_PRETRAINING_SHARE, _CLASSIFIER_SHARE, _REWARD_SHARE = 0.55, 0.05, 0.35  # of the time; there are two classifiers
_CLASSIFIER_LINES, _VALID_LINES = 50_000, 2_000  # of each style


@dataclass(frozen=True)
class Plan:
    styles: tuple[str, str]
    english: bool
    vocab_size: int
    arch: str
    minutes: float
    rewards: str | None = None  # names, "none", or None for the criterion's own choice
    fairseq_options: Sequence[str] = ()


def train(folder: Path, out: Path, plan: Plan) -> Path:
    """Each stage runs until validation stops improving or its share of the time is spent. A second call resumes."""
    if plan.rewards not in (None, "none"):
        find_rewards(plan.rewards)
    with RunFolder(out).claimed():
        return _train(folder, out, plan)


def _train(folder: Path, out: Path, plan: Plan) -> Path:
    data, model = out / "bin", out / "model.pt"
    if (out / "checkpoints" / "checkpoint_last.pt").exists() and (manifest := read_manifest(data)):
        if (manifest["text"], manifest["english"]) != (fingerprint(folder, plan.styles), plan.english):
            raise InputError(f"{out} holds a run on other text, styles or text rules; choose another --out")
    else:
        binarize(folder, data, plan.styles, plan.english, plan.vocab_size)

    minutes = plan.minutes * (1 if plan.rewards == "none" else _PRETRAINING_SHARE)
    options = _rewriter_options(plan, out / "tensorboard")
    best = run_stage("pre-training", data, out / "checkpoints", minutes, options, out / "train.log")
    if plan.rewards == "none" or not model.exists():  # something to use while the rewards run
        export(best, model)
    if plan.rewards != "none":
        export(_rewarded(out, plan, best), model)
    return model


def _rewriter_options(plan: Plan, tensorboard: Path) -> list[str]:
    options = ["--arch", plan.arch, *_REWRITER.split(), "--tensorboard-logdir", str(tensorboard)]
    if any(option.startswith("--max-epoch") for option in plan.fairseq_options):  # which ends a run without saving
        options += ["--validate-interval", "1", "--save-interval", "1"]
    return [*options, *plan.fairseq_options]


def _rewarded(out: Path, plan: Plan, pretrained: Path) -> Path:
    """The reward stage's best checkpoint if it validates better than `pretrained`, and else that."""
    corpus, folder = Corpus(out / "bin"), out / "rewards"
    valid = corpus.split("valid")
    reward, judge = _classifiers(out, plan, corpus)
    metric = "edit" if len(valid.pairs[0]) else "self_gm"

    start = folder / f"start_{read(pretrained)['optimizer_history'][-1]['num_updates']}.pt"
    if not start.exists():  # what is there came from an earlier pre-trained model
        RunFolder(out).clear_rewards()
        export(pretrained, start)
    options = [
        *(*_rewriter_options(plan, out / "tensorboard" / "rewards"), *_REWARDS.split()),
        *("--finetune-from-model", str(start), "--style-classifier", str(reward), "--judge", str(judge)),
        *("--best-checkpoint-metric", metric, "--valid-metrics", "style,self_bleu,unchanged"),
        *(("--rewards", plan.rewards) if plan.rewards else ()),
    ]
    best = run_stage("rewards", out / "bin", folder, plan.minutes * _REWARD_SHARE, options, out / "train.log")

    before, after = (_validate(path, valid, metric, judge) for path in (start, best))
    verdict = "kept" if after > before else "not kept"
    print(f"The rewards take {metric} from {before:.1f} to {after:.1f}, so their result is {verdict}.", file=sys.stderr)
    return best if after > before else pretrained


def _classifiers(out: Path, plan: Plan, corpus: Corpus) -> list[Path]:
    """One to give the reward, and another kind to judge: a policy learns to fool the one that rewards it."""
    text = out / "classifiers"
    text.mkdir(exist_ok=True)
    for split, count in ("train", _CLASSIFIER_LINES), ("valid", _VALID_LINES):
        for style, lines in zip(plan.styles, corpus.split(split).lines, strict=True):
            (text / f"{split}.{style}").write_text("".join(f"{line}\n" for line in lines.spread(count)), "utf-8")
    options = [*_CLASSIFIER.split(), "--labels", ",".join(plan.styles), *["--keep-case"] * (not plan.english)]
    options += [option for option in plan.fairseq_options if option == "--cpu"]
    minutes = plan.minutes * _CLASSIFIER_SHARE
    return [
        run_stage(name, text, text / arch, minutes, ["--arch", arch, *options], out / "train.log")
        for name, arch in [("style classifier", "text_cnn"), ("judge", "text_lstm")]
    ]


def _validate(checkpoint: Path, valid: Split, metric: str, judge: Path) -> float:
    rewriter = Rewriter.load(checkpoint)
    paired = len(valid.pairs[0]) > 0
    texts = [lines.spread(_VALID_LINES) for lines in (valid.pairs if paired else valid.lines)]
    scores = RewriteScores([metric], rewriter.styles, str(judge), rewriter.model.device)
    sums = scores.sums(
        lambda lines, to: rewriter.rewrite(lines, rewriter.styles[to]), texts[::-1], texts if paired else [[], []]
    )
    return value_of(metric, sums)
