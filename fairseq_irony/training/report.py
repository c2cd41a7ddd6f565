"""What `train` says at its end: scores beside a copy's, some rewrites, and any reason not to trust the model."""

from collections.abc import Iterator
from operator import eq
from pathlib import Path

from fairseq_irony.api.rewriter import Rewriter
from fairseq_irony.checkpoints import files
from fairseq_irony.data.folder import DataFolder, Split
from fairseq_irony.evaluation.metrics import METRICS
from fairseq_irony.tasks.rewrite_scores import RewriteScores
from fairseq_irony.training.recipe import Recipe
from fairseq_irony.training.run_folder import RunFolder
from fairseq_irony.training.trial import Trial

LINES, _SHOWN = 100, 3  # in each direction
_FEWEST_UPDATES = 100
_MOSTLY_UNCHANGED = 90  # percent


def report(run: RunFolder, recipe: Recipe, rewriter: Rewriter, trial: Trial, judge: Path | None) -> str:
    corpus = DataFolder(run.data)
    valid = corpus.split("valid")
    if recipe.material.validates_on_pairs:
        names = ["bleu", "chrf", "edit", "unchanged"]
    else:
        names = [*(["self_gm", "style"] if judge else []), "self_bleu", "unchanged"]
    scores = RewriteScores(names, rewriter.styles, str(judge) if judge else None, rewriter.model.device)

    lines, warnings = [], list(_training_warnings(run))
    for to, style in enumerate(rewriter.styles):
        if trial.sources[to]:
            ours, copy = trial.only(to).values(scores), trial.only(to).copied().values(scores)
            lines += ["", *_table(f"To {style}, {len(trial.sources[to])} lines", ours, copy), *_samples(trial, to)]
            if not _beats(ours, copy):
                warnings.append(f"Warning: to {style}, the model is no better than a copy of its input.")
    if recipe.plan.start and recipe.rehearses:
        lines += ["", _as_before(Rewriter.load(recipe.plan.start, backbone=recipe.model.folder), rewriter, valid)]
    title = "On the pairs that it learned:" if _has_seen(valid, corpus.split("train")) else "On validation lines:"
    return "\n".join([title, *lines, "", *warnings]).rstrip() + "\n"


def _has_seen(valid: Split, train: Split) -> bool:
    """A few pairs under --from are all learned, and none is held out."""
    return len(valid.pairs[0]) > 0 and valid.pairs[0].spread(LINES) == train.pairs[0].spread(LINES)


def _table(title: str, ours: dict[str, float], copy: dict[str, float]) -> Iterator[str]:
    yield title.ljust(30) + "".join(f"{METRICS[name].title:>12}" for name in ours)
    for system, values in ("this model", ours), ("a copy", copy):
        yield f"  {system}".ljust(30) + "".join(f"{value:12.1f}" for value in values.values())


def _samples(trial: Trial, to: int) -> Iterator[str]:
    pairs = list(zip(trial.sources[to], trial.outputs[to], strict=True))
    for source, rewrite in pairs[:: max(1, len(pairs) // _SHOWN)][:_SHOWN]:
        yield f"     {source}"
        yield f"  -> {rewrite}"


def _beats(ours: dict[str, float], copy: dict[str, float]) -> bool:
    """By either of BLEU and chrF, since BLEU sees no words in a script without spaces."""
    if deciding := [name for name in ("bleu", "chrf", "self_gm", "style") if name in ours]:
        return any(ours[name] > copy[name] for name in deciding)
    return ours["unchanged"] < _MOSTLY_UNCHANGED


def _training_warnings(run: RunFolder) -> Iterator[str]:
    last = files.read(run.last)
    updates, warmup = files.updates_of(last), last["cfg"]["lr_scheduler"].get("warmup_updates", 0)
    ran_out = updates != last["cfg"]["optimization"]["max_update"]
    best = run.checkpoints / "checkpoint_best.pt"
    if updates < max(_FEWEST_UPDATES, 2 * warmup):
        yield f"Warning: undertrained, after only {updates} updates. Run it again with more --minutes."
    elif ran_out and best.exists() and files.updates_of(files.read(best)) == updates:
        yield f"It was still improving after {updates:,} updates. The same command with more --minutes goes on."


def _as_before(start: Rewriter, adapted: Rewriter, valid: Split) -> str:
    same: list[bool] = []
    for to, style in enumerate(start.styles):
        lines = valid.lines[1 - to].spread(LINES)
        same += map(eq, start.rewrite(lines, style), adapted.rewrite(lines, style))
    return f"Of {len(same)} other lines, it rewrites {sum(same)} as the model that it started from does."
