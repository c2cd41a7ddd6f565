"""`Rewriter`: a checkpoint, ready to rewrite text."""

from collections.abc import Iterable
from os import PathLike

from fairseq.dataclass.configs import GenerationConfig

from fairseq_irony import pretrained
from fairseq_irony.api import loading
from fairseq_irony.decoding.beam import Beam
from fairseq_irony.decoding.decisions import Request
from fairseq_irony.decoding.labeller import Labeller
from fairseq_irony.decoding.proposals import Candidate
from fairseq_irony.decoding.texts import Result, rewrite_texts
from fairseq_irony.errors import InputError
from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.tasks.dual_style import DualStyleTask
from fairseq_irony.tasks.dual_style_config import DualStyleConfig

MOST_CANDIDATES = 100


class Rewriter:
    """`Rewriter.load().rewrite(["I hate waiting in line."], to="ironic")`"""

    def __init__(self, task: DualStyleTask, model: DualModel) -> None:
        self.task, self.model = task, model

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None, device: str | None = None) -> "Rewriter":
        """The bundled model, or the checkpoint at `path`, on `device` (by default a GPU if there is one)."""
        return cls(*loading.load(path or pretrained.REWRITER, "dual_style", device))

    @property
    def styles(self) -> tuple[str, str]:
        return self.task.settings.styles

    def rewrite(
        self,
        texts: Iterable[str],
        to: str | None = None,
        force: bool = False,
        detector: Labeller | None = None,
        threshold: float | None = None,
    ) -> list[str]:
        """Each text in the style `to`, by default the second, or as it was. `explain` says more."""
        return [result.text for result in self.explain(texts, to, force, 1, detector, threshold)]

    def candidates(
        self,
        texts: Iterable[str],
        to: str | None = None,
        force: bool = False,
        nbest: int = 5,
        detector: Labeller | None = None,
        threshold: float | None = None,
    ) -> list[list[Candidate]]:
        """For each text, up to `nbest` different rewrites with their log-probabilities, best first."""
        return [result.candidates for result in self.explain(texts, to, force, nbest, detector, threshold)]

    def explain(
        self,
        texts: Iterable[str],
        to: str | None = None,
        force: bool = False,
        nbest: int = 1,
        detector: Labeller | None = None,
        threshold: float | None = None,
    ) -> list[Result]:
        """For each text: the rewrite, the reason if it stayed as it was, and up to `nbest` candidates.

        `force` changes a text even if it seems to be in the style `to`, or has no good rewrite.
        `threshold` is how sure to be that it is not in that style. A `detector` must agree too.
        """
        settings, texts = self.task.settings, loading.checked(texts)
        request = Request(settings.style_index(to), force, nbest, threshold)
        if not 1 <= nbest <= MOST_CANDIDATES:
            raise InputError(f"nbest is from 1 to {MOST_CANDIDATES}, not {nbest}")
        if force and detector:
            raise InputError("give --force or --detector, not both")
        # The defaults, and not the checkpoint's own options, or the interfaces would differ.
        beam = Beam(max(GenerationConfig.beam, nbest), DualStyleConfig.repetition_penalty, settings.search_margin)
        results = rewrite_texts(self.model, beam, settings, texts, request)
        if detector:
            label = detector.label_for(self.styles[request.to])
            changed = [i for i, result in enumerate(results) if not result.reason]
            for i, verdict in zip(changed, detector.detect([texts[i] for i in changed]), strict=True):
                if verdict.label == label:
                    results[i] = Result(texts[i], "already in style", [Candidate(texts[i], 0.0)])
        return results
