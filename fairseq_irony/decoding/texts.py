"""The one text-to-text function, behind the command line, the Python API and fairseq's commands."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from fairseq_irony.decoding.beam import Beam
from fairseq_irony.decoding.chooser import Chooser
from fairseq_irony.decoding.decisions import Part, Reason, Request, decide
from fairseq_irony.decoding.ideas import FEWEST, Ideas
from fairseq_irony.decoding.proposals import Candidate, Proposer
from fairseq_irony.decoding.search import Finder
from fairseq_irony.decoding.vetting import Vetter
from fairseq_irony.errors import InputError
from fairseq_irony.text.settings import Settings
from fairseq_irony.tokens.writer import Writer


class Result(NamedTuple):
    text: str  # the first candidate's
    reason: Reason | None  # why the text stayed as it was; None if it changed
    candidates: list[Candidate]  # best first


def rewrite_texts(
    model: Writer,
    finder: Finder,
    settings: Settings,
    texts: Sequence[str],
    request: Request,
    chooser: Chooser | None = None,
) -> list[Result]:
    if request.threshold is not None and not (settings.refereed or model.ends_to_keep):
        raise InputError("--threshold needs a dual_editor or a --refereed model: this one has no P(no edit)")
    decisions = decide(model, settings, texts, request)
    finder = suited(finder, model, settings, request.to)
    proposer = Proposer(model, finder, settings, request.to, _keep_threshold(settings, request), chooser)
    rewrite = (Vetter(proposer) if settings.refereed else proposer).propose
    found = iter(rewrite([part for decision in decisions for part in decision.parts], request.nbest))

    results = []
    for text, (parts, reason) in zip(texts, decisions, strict=True):
        candidates = _whole_lines(text, parts, list(islice(found, len(parts))), distinct=not finder.samples)
        results.append(Result(candidates[0].text, reason if candidates[0].text == text else None, candidates))
    return results


def suited(finder: Finder, model: Writer, settings: Settings, to: int) -> Finder:
    """Irony can be many things. In place of the usual beam, a refereed model that writes freely tries several ideas."""
    if isinstance(finder, Beam) and model.word_symbols and settings.styles[to] == "ironic":
        return Ideas(max(FEWEST, finder.beam_size), finder.repetition_penalty, model.word_symbols)
    return finder


def _keep_threshold(settings: Settings, request: Request) -> float | None:
    """Without a referee to tell the styles apart, the model's own P(no edit) does, and takes the user's threshold."""
    if request.force:
        return None
    if request.threshold is None or settings.refereed:
        return settings.keep_thresholds[request.to]
    return 1 - request.threshold


def _whole_lines(text: str, parts: list[Part], found: list[list[Candidate]], distinct: bool) -> list[Candidate]:
    """The k-th candidate joins the k-th rewrite of every part."""
    lines: list[Candidate] = []
    for rank in range(max(map(len, found), default=1)):
        chosen = [rewrites[min(rank, len(rewrites) - 1)] for rewrites in found]
        pieces, done = [], 0
        for part, rewrite in zip(parts, chosen, strict=True):
            pieces += [text[done : part.start], rewrite.text]
            done = part.start + len(part.text)
        line = "".join(pieces) + text[done:]
        if not (distinct and any(line == other.text for other in lines)):
            lines.append(Candidate(line, sum((rewrite.score for rewrite in chosen), 0.0)))
    return lines
