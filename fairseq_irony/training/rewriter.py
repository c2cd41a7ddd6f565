"""`fairseq-irony train`: binarise, choose a model and a recipe, run its stages, and report."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from fairseq_irony.api.rewriter import Rewriter
from fairseq_irony.checkpoints.files import export, read, updates_of, validation_loss
from fairseq_irony.data.binarize import binarize, fingerprint
from fairseq_irony.data.folder import DataFolder, read_manifest
from fairseq_irony.errors import InputError
from fairseq_irony.tasks.rewrite_scores import RewriteScores
from fairseq_irony.training import adapting
from fairseq_irony.training.choice import announce, choose_model
from fairseq_irony.training.fairseq_train import run_stage
from fairseq_irony.training.finish import finish
from fairseq_irony.training.material import Material
from fairseq_irony.training.plan import Plan
from fairseq_irony.training.recipe import Recipe
from fairseq_irony.training.run_folder import RunFolder, write_lines
from fairseq_irony.training.seams import find_seams
from fairseq_irony.training.trial import Trial

_CLASSIFIER_LINES, _VALID_LINES = 50_000, 2_000  # of each style
_MORE_SEAMS = 2  # percentage points by which the rewards may raise them
# Times the least validation loss. A model that grows surer has a slightly higher one, though it errs less.
_CLOSE = 1.1


class _Validated(NamedTuple):
    score: float
    seams: float  # the percentage of the changed lines that have one


def train(folder: Path, out: Path, plan: Plan) -> Path:
    """Each stage runs until validation stops improving or its share of the time is spent. A second call resumes."""
    run = RunFolder(out)
    with run.claimed():
        train_in(run, folder, plan)
    return run.model


def train_in(run: RunFolder, folder: Path, plan: Plan) -> None:
    """As `train`, in a folder that the caller has claimed."""
    _binarize(folder, run, plan)
    corpus = DataFolder(run.data)
    material = Material.of(corpus)
    recipe = Recipe(_widened(plan, run, corpus), choose_model(plan, run, material), material, run.rewards.exists())
    announce(recipe.model)
    if plan.start and recipe.learns_only_pairs and not recipe.rehearses:
        print(f"Add train.{' and train.'.join(plan.styles)}, or it may forget what the pairs lack.", file=sys.stderr)

    options = recipe.pretraining(tensorboard_logdir=run.tensorboard)
    best = run_stage("pre-training", run.data, run.checkpoints, options, run.log)
    if recipe.is_new_on_few_pairs and validation_loss(run.last) < _CLOSE * validation_loss(best):
        best = run.last
    if not run.model.exists():  # something to use while the other stages run
        export(best, run.model)
    # One classifier rewards or chooses, and another kind judges: a model learns to fool the first.
    classifier = _classifier("style classifier", "text_cnn", run, recipe) if recipe.has_classifier else None
    judge = _classifier("judge", "text_lstm", run, recipe) if recipe.has_judge else None
    if classifier and judge and recipe.has_rewards:
        best = _rewarded(run, recipe, classifier, judge, best)
    finish(run, recipe, best, classifier if recipe.has_chooser else None, judge)


def _binarize(folder: Path, run: RunFolder, plan: Plan) -> None:
    staged = adapting.adapting_text(folder, adapting.settings_of(plan.start)) if plan.start else nullcontext(folder)
    with staged as text:
        if not (run.is_resumable and (manifest := read_manifest(run.data))):
            binarize(text, run.data, plan.styles, plan.english, plan.vocab_size, like=plan.start)
        elif (manifest["text"], manifest["english"]) != (fingerprint(text, plan.styles), plan.english):
            raise InputError(f"{run.path} holds a run on other text, styles or text rules; choose another --out")


def _widened(plan: Plan, run: RunFolder, corpus: DataFolder) -> Plan:
    """A starting model that may write only some words may now write those of the pairs too."""
    if not plan.start or not (start := adapting.settings_of(plan.start)).writable:
        return plan
    write_lines(run.writable, adapting.writable_words(start, corpus.split("train")))
    return replace(plan, task_options={**plan.task_options, "writable_words": run.writable})


def _classifier(name: str, arch: str, run: RunFolder, recipe: Recipe) -> Path:
    corpus, text = DataFolder(run.data), run.classifiers
    text.mkdir(exist_ok=True)
    for split, count in ("train", _CLASSIFIER_LINES), ("valid", _VALID_LINES):
        for style, lines in zip(corpus.styles, corpus.split(split).lines, strict=True):
            write_lines(text / f"{split}.{style}", lines.spread(count))
    return run_stage(name, text, text / arch, recipe.classifier(arch), run.log)


def _rewarded(run: RunFolder, recipe: Recipe, classifier: Path, judge: Path, pretrained: Path) -> Path:
    """The reward stage's best checkpoint if it validates better than `pretrained` and reads no worse, and else that."""
    metric = "edit" if recipe.material.validates_on_pairs else "self_gm"
    start = run.rewards / f"start_{updates_of(read(pretrained))}.pt"
    if not start.exists():
        run.clear_rewards()
        export(pretrained, start)
    options = recipe.rewards(
        finetune_from_model=start,
        style_classifier=classifier,
        judge=judge,
        best_checkpoint_metric=metric,
        maximize_best_checkpoint_metric=True,
        tensorboard_logdir=run.tensorboard / "rewards",
    )
    best = run_stage("rewards", run.data, run.rewards, options, run.log)

    judged_by = (options["judge"] or [str(judge)])[0]
    before, after = (_validate(path, run, recipe, metric, judged_by) for path in (start, best))
    is_better = after.score > before.score and after.seams <= before.seams + _MORE_SEAMS
    verdict = "kept" if is_better else "not kept"
    print(
        f"The rewards take {metric} from {before.score:.1f} to {after.score:.1f}, and rewrites with an unheard-of pair "
        f"of words from {before.seams:.0f}% to {after.seams:.0f}%, so their result is {verdict}.",
        file=sys.stderr,
    )
    return best if is_better else pretrained


def _validate(checkpoint: Path, run: RunFolder, recipe: Recipe, metric: str, judge: str) -> _Validated:
    corpus, rewriter = DataFolder(run.data), Rewriter.load(checkpoint, backbone=recipe.model.folder)
    trial = Trial.run(rewriter, corpus.split("valid"), _VALID_LINES // (10 if rewriter.model.backbone else 1))
    seams = []
    for to, lines in enumerate(corpus.split("train").lines):
        seams += find_seams(trial.sources[to], trial.outputs[to], lines.spread(_CLASSIFIER_LINES))
    score = trial.values(RewriteScores([metric], rewriter.styles, judge, rewriter.model.device))[metric]
    return _Validated(score, 100 * fmean(seams or [False]))
