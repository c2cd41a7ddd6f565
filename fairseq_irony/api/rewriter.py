"""`Rewriter`: a checkpoint, ready to rewrite text."""

from collections.abc import Iterable
from os import PathLike

from fairseq_irony import pretrained
from fairseq_irony.api import loading
from fairseq_irony.decoding.generator import EditGenerator
from fairseq_irony.decoding.texts import Candidate, rewrite_texts
from fairseq_irony.errors import InputError
from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.tasks.dual_style import DualStyleTask
from fairseq_irony.tasks.dual_style_config import DualStyleConfig, generation_config

MOST_CANDIDATES = 100


class Rewriter:
    """`Rewriter.load().rewrite(["I hate waiting in line."], to="ironic")`"""

    def __init__(self, task: DualStyleTask, model: DualModel) -> None:
        self.task, self.model = task, model

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None, device: str | None = None) -> "Rewriter":
        """The bundled model, or the checkpoint at `path`, on `device` (by default a GPU if there is one)."""
        # How a checkpoint was trained must not change how it decodes, or the interfaces would differ.
        penalty = DualStyleConfig.repetition_penalty
        return cls(*loading.load(path or pretrained.REWRITER, "dual_style", device, repetition_penalty=penalty))

    @property
    def styles(self) -> tuple[str, str]:
        return self.task.settings.styles

    def rewrite(self, texts: Iterable[str], to: str | None = None, force: bool = False) -> list[str]:
        """Each text in the style `to`, by default the second. Unless forced, one in that style stays."""
        return [candidates[0].text for candidates in self.candidates(texts, to, force, nbest=1)]

    def candidates(
        self, texts: Iterable[str], to: str | None = None, force: bool = False, nbest: int = 5
    ) -> list[list[Candidate]]:
        """For each text, up to `nbest` different rewrites with their log-probabilities, best first."""
        style = self.task.settings.style_index(to)
        if not 1 <= nbest <= MOST_CANDIDATES:
            raise InputError(f"nbest is from 1 to {MOST_CANDIDATES}, not {nbest}")
        return rewrite_texts(self._generator(nbest), self.task.settings, loading.checked(texts), style, force, nbest)

    def _generator(self, nbest: int) -> EditGenerator:
        """A generator holds the state of its batch, so each call has its own and threads can share a model."""
        config = generation_config()
        config.beam = max(config.beam, nbest)
        return self.task.build_edit_generator(self.model, config)
