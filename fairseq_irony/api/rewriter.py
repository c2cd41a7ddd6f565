"""`Rewriter`: a checkpoint, ready to rewrite text."""

from collections.abc import Iterable
from functools import partial
from os import PathLike

from fairseq.dataclass.configs import GenerationConfig

from fairseq_irony import pretrained
from fairseq_irony.api import loading
from fairseq_irony.decoding.beam import Beam
from fairseq_irony.decoding.labeller import Labeller
from fairseq_irony.decoding.texts import Candidate, rewrite_texts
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
        self, texts: Iterable[str], to: str | None = None, force: bool = False, detector: Labeller | None = None
    ) -> list[str]:
        """Each text in the style `to`, by default the second. Unless forced, one in that style stays.

        With a `Detector`, its verdict decides which texts are in that style, and all others are forced.
        """
        return [candidates[0].text for candidates in self.candidates(texts, to, force, 1, detector)]

    def candidates(
        self,
        texts: Iterable[str],
        to: str | None = None,
        force: bool = False,
        nbest: int = 5,
        detector: Labeller | None = None,
    ) -> list[list[Candidate]]:
        """For each text, up to `nbest` different rewrites with their log-probabilities, best first."""
        style, texts = self.task.settings.style_index(to), loading.checked(texts)
        if not 1 <= nbest <= MOST_CANDIDATES:
            raise InputError(f"nbest is from 1 to {MOST_CANDIDATES}, not {nbest}")
        # The defaults, and not the checkpoint's own options, or the interfaces would differ.
        beam = Beam(
            max(GenerationConfig.beam, nbest), DualStyleConfig.repetition_penalty, self.task.settings.search_margin
        )
        rewrite = partial(rewrite_texts, self.model, beam, self.task.settings, to=style, nbest=nbest)
        if detector is None:
            return rewrite(texts, force=force)
        if force:
            raise InputError("give --force or --detector, not both")
        label = detector.label_for(self.styles[style])
        stays = [verdict.label == label for verdict in detector.detect(texts)]
        rewritten = iter(rewrite([text for text, kept in zip(texts, stays, strict=True) if not kept], force=True))
        return [[Candidate(text, 0.0)] if kept else next(rewritten) for text, kept in zip(texts, stays, strict=True)]
