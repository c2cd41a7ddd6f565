"""`fairseq-irony train`: binarise, pre-train, train the classifiers, train on rewards, and keep the better model."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fairseq_irony.api.rewriter import Rewriter
from fairseq_irony.checkpoints.files import export, read
from fairseq_irony.data.binarize import binarize, fingerprint
from fairseq_irony.data.folder import DataFolder, Split, read_manifest
from fairseq_irony.errors import InputError
from fairseq_irony.rewards.registry import find_rewards
from fairseq_irony.tasks.rewrite_scores import RewriteScores, value_of
from fairseq_irony.training.fairseq_train import run_stage
from fairseq_irony.training.options import Options, UserOptions, as_options, stage_options
from fairseq_irony.training.run_folder import RunFolder

_SHARES = {"pre-training": 0.55, "classifiers": 0.05, "rewards": 0.35}  # of the time; there are two classifiers
_CLASSIFIER_LINES, _VALID_LINES = 50_000, 2_000  # of each style


@dataclass(frozen=True)
class Plan:
    styles: tuple[str, str]
    english: bool
    vocab_size: int
    arch: str
    minutes: float
    rewards: str | None = None  # names, "none", or None for the criterion's own choice
    user: UserOptions = field(default_factory=UserOptions)

    def options(self, stage: str, **derived: Any) -> Options:
        minutes = self.minutes * (1 if self.rewards == "none" else _SHARES[stage])
        return stage_options(stage, as_options({"stop_time_hours": f"{minutes / 60:.6f}", **derived}), self.user)


def train(folder: Path, out: Path, plan: Plan) -> Path:
    """Each stage runs until validation stops improving or its share of the time is spent. A second call resumes."""
    if plan.rewards == "none":
        plan.user.check_no_reward_options()
    elif plan.rewards:
        find_rewards(plan.rewards)
    run = RunFolder(out)
    with run.claimed():
        _binarize(folder, run, plan)
        options = plan.options("pre-training", arch=plan.arch, tensorboard_logdir=run.tensorboard)
        best = run_stage("pre-training", run.data, run.checkpoints, options, run.log)
        if plan.rewards == "none" or not run.model.exists():  # something to use while the rewards run
            export(best, run.model)
        if plan.rewards != "none":
            export(_rewarded(run, plan, best), run.model)
    return run.model


def _binarize(folder: Path, run: RunFolder, plan: Plan) -> None:
    if not (run.is_resumable and (manifest := read_manifest(run.data))):
        binarize(folder, run.data, plan.styles, plan.english, plan.vocab_size)
    elif (manifest["text"], manifest["english"]) != (fingerprint(folder, plan.styles), plan.english):
        raise InputError(f"{run.path} holds a run on other text, styles or text rules; choose another --out")


def _rewarded(run: RunFolder, plan: Plan, pretrained: Path) -> Path:
    """The reward stage's best checkpoint if it validates better than `pretrained`, and else that."""
    corpus = DataFolder(run.data)
    valid = corpus.split("valid")
    reward, judge = _classifiers(run, plan, corpus)
    metric = "edit" if len(valid.pairs[0]) else "self_gm"

    start = run.rewards / f"start_{read(pretrained)['optimizer_history'][-1]['num_updates']}.pt"
    if not start.exists():
        run.clear_rewards()
        export(pretrained, start)
    options = plan.options(
        "rewards",
        arch=plan.arch,
        finetune_from_model=start,
        rewards=plan.rewards,
        style_classifier=reward,
        judge=judge,
        best_checkpoint_metric=metric,
        maximize_best_checkpoint_metric=True,
        tensorboard_logdir=run.tensorboard / "rewards",
    )
    best = run_stage("rewards", run.data, run.rewards, options, run.log)

    judged_by = (options["judge"] or [str(judge)])[0]
    before, after = (_validate(path, valid, metric, judged_by) for path in (start, best))
    verdict = "kept" if after > before else "not kept"
    print(f"The rewards take {metric} from {before:.1f} to {after:.1f}, so their result is {verdict}.", file=sys.stderr)
    return best if after > before else pretrained


def _classifiers(run: RunFolder, plan: Plan, corpus: DataFolder) -> list[Path]:
    """One to give the reward, and another kind to judge: a policy learns to fool the one that rewards it."""
    text = run.classifiers
    text.mkdir(exist_ok=True)
    for split, count in ("train", _CLASSIFIER_LINES), ("valid", _VALID_LINES):
        for style, lines in zip(plan.styles, corpus.split(split).lines, strict=True):
            (text / f"{split}.{style}").write_text("".join(f"{line}\n" for line in lines.spread(count)), "utf-8")
    trained = []
    for name, arch in ("style classifier", "text_cnn"), ("judge", "text_lstm"):
        options = plan.options("classifiers", arch=arch, labels=",".join(plan.styles), keep_case=not plan.english)
        trained.append(run_stage(name, text, text / arch, options, run.log))
    return trained


def _validate(checkpoint: Path, valid: Split, metric: str, judge: str) -> float:
    rewriter = Rewriter.load(checkpoint)
    paired = len(valid.pairs[0]) > 0
    texts = [lines.spread(_VALID_LINES) for lines in (valid.pairs if paired else valid.lines)]
    scores = RewriteScores([metric], rewriter.styles, judge, rewriter.model.device)
    sums = scores.sums(
        lambda lines, to: rewriter.rewrite(lines, rewriter.styles[to]), texts[::-1], texts if paired else [[], []]
    )
    return value_of(metric, sums)
