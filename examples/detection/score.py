"""Score a detector on labelled tables, with 95% bootstrap intervals: score.py MODEL TABLE...

MODEL is a checkpoint, `small`, or `nbsvm:TRAIN` for that baseline trained on the table TRAIN.
The metrics come from scikit-learn, so they are also a check on those that validation logs.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from corpora import read
from nbsvm import Nbsvm
from numpy.typing import NDArray
from sklearn import metrics

from fairseq_irony import Detector

RESAMPLES = 1000
Array = NDArray[Any]


def predict(model: Detector | Nbsvm, texts: list[str]) -> Array:
    """A row for each text: a score for each class, or the one real-valued score."""
    if isinstance(model, Nbsvm):
        return model.predict(texts)
    return np.array([list(verdict.probabilities.values()) or [verdict.score] for verdict in model.detect(texts)])


def measure(truth: Array, scores: Array, classes: Array) -> dict[str, float]:
    if scores.shape[1] == 1:
        cosine = metrics.pairwise.cosine_similarity([truth], scores.T).item()
        return {"cosine": cosine, "MSE": metrics.mean_squared_error(truth, scores)}
    predicted = scores.argmax(axis=1)
    if len(classes) == 1:
        return {"flagged": np.mean(predicted != truth)}
    *means, _ = metrics.precision_recall_fscore_support(truth, predicted, average="macro", zero_division=0)
    auc = np.mean([metrics.roc_auc_score(truth == k, scores[:, k]) for k in classes])
    return dict(
        zip(["accuracy", "precision", "recall", "F1", "AUC"], [np.mean(truth == predicted), *means, auc], strict=True)
    )


def main(name: str, tables: list[Path]) -> None:
    model = Nbsvm(read(Path(name.removeprefix("nbsvm:")))) if name.startswith("nbsvm:") else Detector.load(name)
    for table in tables:
        texts, labels = zip(*read(table), strict=True)
        truth = np.array([model.labels.index(label) if model.labels else float(label) for label in labels])
        scores, classes = predict(model, list(texts)), np.unique(truth)
        samples = np.random.default_rng(1).integers(len(truth), size=(RESAMPLES, len(truth)))
        low, high = np.percentile(
            [[*measure(truth[s], scores[s], classes).values()] for s in samples], [2.5, 97.5], axis=0
        )
        found = zip(measure(truth, scores, classes).items(), low, high, strict=True)
        print(name, table, *(f"{metric} {value:.3f} ({a:.3f}–{b:.3f})" for (metric, value), a, b in found), sep=" | ")


if __name__ == "__main__":
    main(sys.argv[1], [Path(table) for table in sys.argv[2:]])
