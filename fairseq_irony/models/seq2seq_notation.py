"""A dual_seq2seq's words in, and its edits out."""

from collections.abc import Callable, Sequence

from fairseq_irony.models.seq2seq_backbone import FIRST
from fairseq_irony.models.spelling import Spelling
from fairseq_irony.text import words
from fairseq_irony.text.edits import Edit, diff
from fairseq_irony.text.settings import Settings
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.notation import Flags, Notation, Words, padded
from fairseq_irony.tokens.pieces import EOS, PAD, Pieces
from fairseq_irony.tokens.reader import special_tokens

_ORNAMENTS = (words.EMOJI, words.HASHTAG, words.URL, words.USER)  # a sentence is whole with them or without


class BackboneNotation(Notation):
    def __init__(self, vocabulary: Pieces, settings: Settings, spelling: Spelling) -> None:
        super().__init__(vocabulary, settings.writable)
        self.spelling = spelling
        self.opening, self.closing = special_tokens(spelling.tokenizer)
        self.all_or_nothing = settings.refereed  # a recast sentence falls apart if one of its edits is left out

    def source_arrays(self, sources: Sequence[Words], protected: Flags | None = None) -> dict[str, Array]:
        return {"src_tokens": padded(list(map(self._source_tokens, sources)), PAD)}

    def padded_length(self, source: Words) -> int:
        return len(self._source_tokens(source))

    def _source_tokens(self, source: Words) -> list[int]:
        return [token + FIRST for token in (*self.opening, *self.spelling.encode(source), *self.closing)]

    def target_tokens(self, source: Words, rewrite: Words) -> list[int]:
        return [*(token + FIRST for token in self.spelling.encode(rewrite)), EOS]

    def read_tokens(self, source: Words, tokens: Sequence[int]) -> list[Edit]:
        rewrite = self.spelling.decode([token - FIRST for token in tokens if token >= FIRST])
        return diff(list(map(self.spelling.seen, source)), rewrite)

    def edits(self, source: Words, tokens: Sequence[int], protected: Sequence[bool]) -> list[Edit]:
        """A word that the backbone cannot spell is protected too. An edit is made whole, or it would leave a hole."""
        fixed = [
            is_fixed or not self.spelling.can_spell(word) for word, is_fixed in zip(source, protected, strict=True)
        ]
        spared = [_sparing_ornaments(source, edit) for edit in self.read_tokens(source, tokens)]
        allowed = [edit for edit in spared if _is_allowed(edit, fixed, self.may_write)]
        is_whole = all(edit in allowed or _only_misspells(edit, fixed) for edit in spared)
        return allowed if is_whole or not self.all_or_nothing else []


def _sparing_ornaments(source: Words, edit: Edit) -> Edit:
    """Without any emoji or link at either end of it, so that forgetting one does not cost the edit beside it."""
    start, end = edit.start, edit.end
    while start < end and source[start] in _ORNAMENTS:
        start += 1
    while start < end and source[end - 1] in _ORNAMENTS:
        end -= 1
    return Edit(start, end, edit.words)


def _only_misspells(edit: Edit, fixed: Sequence[bool]) -> bool:
    """Whether an edit does nothing, or is a bad copy of words that must stay. Leaving it out then mends the rewrite."""
    return len(edit.words) == edit.end - edit.start and all(fixed[edit.start : edit.end])


def _is_allowed(edit: Edit, fixed: Sequence[bool], may_write: Callable[[str], bool]) -> bool:
    does_something = edit.start < edit.end or bool(edit.words)
    return does_something and not any(fixed[edit.start : edit.end]) and all(map(may_write, edit.words))
