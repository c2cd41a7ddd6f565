"""`Rewriter`: a checkpoint, ready to rewrite text."""

from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path

from fairseq_irony import pretrained
from fairseq_irony.api.pickling import FromCheckpoint
from fairseq_irony.api.texts import answer_each
from fairseq_irony.classifying.frozen import FrozenClassifier
from fairseq_irony.decoding.beam import BEAM_SIZE, Beam
from fairseq_irony.decoding.chooser import Chooser
from fairseq_irony.decoding.decisions import Request
from fairseq_irony.decoding.penalty import REPETITION_PENALTY
from fairseq_irony.decoding.proposals import Candidate
from fairseq_irony.decoding.texts import Result, rewrite_texts
from fairseq_irony.engines.opened import Opened
from fairseq_irony.engines.writer import GraphWriter
from fairseq_irony.errors import InputError
from fairseq_irony.text.settings import Settings
from fairseq_irony.tokens.writer import Writer

MOST_CANDIDATES = 100


class Rewriter(FromCheckpoint):
    """`Rewriter.load().rewrite(["I hate waiting in line."], to="ironic")`

    A missing value among the texts gives None, and `progress` shows a bar on standard error.
    """

    model: Writer
    settings: Settings
    chooser: Chooser | None

    def __init__(self, opened: Opened) -> None:
        if opened.graphs:
            self.model = graph = GraphWriter(opened.graphs)
            self.settings, self.chooser = graph.settings, None
        else:
            task, model = opened.in_torch
            model.speed_up()  # now, and not in the first calls, which may come from several threads
            self.model, self.settings, self.chooser = model, task.settings, task.chooser

    @classmethod
    def load(
        cls,
        path: str | PathLike[str] | None = None,
        device: str | None = None,
        backbone: str | PathLike[str] | None = None,
    ) -> "Rewriter":
        """The default model, "large", or the checkpoint at `path`, on `device` (by default a GPU if there is one).

        `backbone` is a folder to take a dual_seq2seq's pretrained model from, in place of a download.
        """
        overrides = {"backbone": str(Path(backbone).absolute())} if backbone else {}
        rewriter = cls._open(pretrained.rewriter_path(path), "dual_style", device, **overrides)
        if backbone and not rewriter.model.backbone:
            raise InputError("this rewriter has no backbone: only a dual_seq2seq takes --backbone")
        return rewriter

    @property
    def styles(self) -> tuple[str, str]:
        return self.settings.styles

    def rewrite(
        self,
        texts: Iterable[str],
        to: str | None = None,
        force: bool = False,
        detector: FrozenClassifier | None = None,
        threshold: float | None = None,
        progress: bool = False,
    ) -> list[str]:
        """Each text in the style `to`, by default the second, or as it was. `explain` says more."""
        results = self.explain(texts, to, force, 1, detector, threshold, progress)
        return [result and result.text for result in results]

    def candidates(
        self,
        texts: Iterable[str],
        to: str | None = None,
        force: bool = False,
        nbest: int = 5,
        detector: FrozenClassifier | None = None,
        threshold: float | None = None,
        progress: bool = False,
    ) -> list[list[Candidate]]:
        """For each text, up to `nbest` different rewrites with their log-probabilities, best first."""
        results = self.explain(texts, to, force, nbest, detector, threshold, progress)
        return [result and result.candidates for result in results]

    def explain(
        self,
        texts: Iterable[str],
        to: str | None = None,
        force: bool = False,
        nbest: int = 1,
        detector: FrozenClassifier | None = None,
        threshold: float | None = None,
        progress: bool = False,
    ) -> list[Result]:
        """For each text: the rewrite, the reason if it stayed as it was, and up to `nbest` candidates.

        `force` changes a text even if it seems to be in the style `to`, or has no good rewrite.
        `threshold` is how sure to be that it is not in that style. A `detector` must agree too.
        """
        request = Request(self.settings.style_index(to), force, nbest, threshold)
        if not 1 <= nbest <= MOST_CANDIDATES:
            raise InputError(f"nbest is from 1 to {MOST_CANDIDATES}, not {nbest}")
        if force and detector:
            raise InputError("give --force or --detector, not both")
        return answer_each(texts, partial(self._explain, request, detector), progress)

    def _explain(self, request: Request, detector: FrozenClassifier | None, texts: list[str]) -> list[Result]:
        finder = Beam(max(BEAM_SIZE, request.nbest), REPETITION_PENALTY, self.settings.search_margin)
        results = rewrite_texts(self.model, finder, self.settings, texts, request, self.chooser)
        if detector:
            label = detector.label_for(self.styles[request.to])
            changed = [i for i, result in enumerate(results) if not result.reason]
            for i, verdict in zip(changed, detector.detect([texts[i] for i in changed]), strict=True):
                if verdict.label == label:
                    results[i] = Result(texts[i], "already in style", [Candidate(texts[i], 0.0)])
        return results
