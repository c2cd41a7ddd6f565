"""The end of a run: its model, with the style classifier inside if that helps, and its report."""

import sys
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from fairseq_irony.api.rewriter import Rewriter
from fairseq_irony.checkpoints.files import export, validation_loss
from fairseq_irony.data.folder import DataFolder
from fairseq_irony.decoding.chooser import Chooser
from fairseq_irony.tasks.rewrite_scores import RewriteScores
from fairseq_irony.training.adapting import with_taste
from fairseq_irony.training.recipe import Recipe
from fairseq_irony.training.report import LINES, report
from fairseq_irony.training.run_folder import RunFolder
from fairseq_irony.training.trial import Trial

# Bits for a sentence. Above this a rewrite does not tell what its source was, and the way back only costs time.
_BY_A_RULE = 12


def finish(run: RunFolder, recipe: Recipe, best: Path, classifier: Path | None, judge: Path | None) -> None:
    """`classifier` is to choose among the rewrites of the checkpoint `best`."""
    print("Rewriting some validation lines.", file=sys.stderr)
    rewriter = Rewriter.load(best, backbone=recipe.model.folder)
    corpus = DataFolder(run.data)
    if recipe.plan.start:
        rewriter.settings = with_taste(rewriter.settings, corpus.split("train"))
    directed = recipe.pretraining().get("directed-pairs") is not None
    if recipe.is_new_on_few_pairs and not directed and validation_loss(best) < _BY_A_RULE:
        rewriter.settings = replace(rewriter.settings, round_trip=True)
    try_out = partial(Trial.run, rewriter, corpus.split("valid"), LINES, directed)

    without = try_out() if classifier and recipe.material.validates_on_pairs else None
    inherited = rewriter.chooser
    if classifier:
        export(classifier, exported := run.classifiers / "chooser.pt", bits=16)
        rewriter.chooser = Chooser(exported.read_bytes())
    trial = try_out()
    # Where many lines suit both styles, the classifier asks for changes that people would not make.
    if without and _closeness(without, rewriter) > _closeness(trial, rewriter):
        print(
            "The style classifier takes the rewrites further from the references, so it is left out.", file=sys.stderr
        )
        trial, rewriter.chooser = without, inherited
    chooser = rewriter.chooser.checkpoint if rewriter.chooser else None
    export(best, run.model, task_state={"chooser": chooser, "settings": asdict(rewriter.settings)})

    closing = report(run, recipe, rewriter, trial, judge)
    run.report.write_text(closing, "utf-8")
    print(f"\n{closing}", file=sys.stderr)


def _closeness(trial: Trial, rewriter: Rewriter) -> float:
    """To the references. The edit score counts, since BLEU and chrF alone are kind to a copy."""
    scores = RewriteScores(["bleu", "chrf", "edit"], rewriter.styles, None, rewriter.model.device)
    return sum(trial.values(scores).values())
