"""The cheap baseline: an SVM on word n-grams scaled by their naive Bayes log-count ratios (Wang and Manning 2012).

nbsvm.py TRAIN TEST... trains it on one table, and scores it on the others.
"""

import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC, LinearSVR

from fairseq_irony.classifying.scores import right_answers, score_classes, score_values
from fairseq_irony.io.labelled import Example, read_examples
from fairseq_irony.text.view import view

_INTERPOLATION = 0.25  # the paper's beta: the trust in the SVM's weights over their mean magnitude


def ngrams(text: str) -> list[str]:
    words = [word.strip() for word in view(text)]
    return words + [f"{a} {b}" for a, b in pairwise(words)]


class Nbsvm:
    """One against the rest for each class. A real-valued score has no count ratio, so it gets a plain SVM."""

    def __init__(self, examples: list[Example]) -> None:
        texts, labels = [example.text for example in examples], [example.label for example in examples]
        self.vectorizer = CountVectorizer(analyzer=ngrams, binary=True)
        counts = self.vectorizer.fit_transform(texts)
        self.labels = sorted(set(labels)) if labels[0].isalpha() else []
        if self.labels:
            fits = [self._fit(counts, np.array(labels) == label) for label in self.labels]
        else:
            svm = LinearSVR(C=0.1, max_iter=10_000, random_state=1).fit(counts, list(map(float, labels)))
            fits = [(svm.coef_, svm.intercept_[0])]
        self.weights, self.biases = map(np.array, zip(*fits, strict=True))

    def predict(self, texts: list[str]) -> NDArray[Any]:
        return np.asarray(self.vectorizer.transform(texts) @ self.weights.T + self.biases)

    @staticmethod
    def _fit(counts: Any, wanted: NDArray[np.bool_]) -> tuple[NDArray[Any], float]:
        inside, outside = (1 + np.asarray(counts[rows].sum(axis=0))[0] for rows in (wanted, ~wanted))
        ratio = np.log(inside / inside.sum() / (outside / outside.sum()))
        svm = LinearSVC(max_iter=10_000, random_state=1).fit(counts.multiply(ratio).tocsr(), wanted)
        weights = (1 - _INTERPOLATION) * np.abs(svm.coef_[0]).mean() + _INTERPOLATION * svm.coef_[0]
        return weights * ratio, _INTERPOLATION * svm.intercept_[0]


def main(train: str, *tests: str) -> None:
    model = Nbsvm(read_examples(Path(train), "text", "label"))
    for test in tests:
        examples = read_examples(Path(test), "text", "label")
        truth, margins = right_answers(examples, model.labels), torch.tensor(model.predict([e.text for e in examples]))
        if model.labels:
            scores = score_classes(margins, margins.argmax(dim=1), truth)
        else:
            scores = score_values(margins[:, 0], truth)
        print(test, *(f"{name} {interval}" for name, interval in scores.items()), sep=" | ")


if __name__ == "__main__":
    main(*sys.argv[1:])
