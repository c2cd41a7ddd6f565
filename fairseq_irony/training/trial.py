"""A checkpoint's rewrites of some validation lines, and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairseq_irony.api.rewriter import Rewriter
from fairseq_irony.data.folder import Split
from fairseq_irony.tasks.rewrite_scores import RewriteScores, value_of

Texts = list[list[str]]  # by target style


@dataclass(frozen=True)
class Trial:
    sources: Texts
    references: Texts  # both are empty without pairs
    outputs: Texts

    @classmethod
    def run(cls, rewriter: Rewriter, valid: Split, lines: int, directed: bool = False) -> "Trial":
        """On at most so many `lines` in each direction. `directed` pairs hold only from their first file's style."""
        sources = [side.spread(lines) for side in valid.lines[::-1]]
        references: Texts = [[], []]
        if count := len(valid.pairs[0]):
            rows = [range(valid.forward, count), range(valid.forward)] if directed else [range(count)] * 2
            rows = [its[:: max(1, len(its) // lines)][:lines] for its in rows]
            sources = [[valid.pairs[1 - to][row] for row in rows[to]] for to in (0, 1)]
            references = [[valid.pairs[to][row] for row in rows[to]] for to in (0, 1)]
        outputs = [rewriter.rewrite(sources[to], style) for to, style in enumerate(rewriter.styles)]
        return cls(sources, references, outputs)

    def copied(self) -> "Trial":
        return replace(self, outputs=self.sources)

    def only(self, to: int) -> "Trial":
        def kept(texts: Texts) -> Texts:
            return [lines if style == to else [] for style, lines in enumerate(texts)]

        return Trial(kept(self.sources), kept(self.references), kept(self.outputs))

    def values(self, scores: RewriteScores) -> dict[str, float]:
        def rewrite(_: Sequence[str], to: int) -> list[str]:
            return self.outputs[to]

        sums = scores.sums(rewrite, self.sources, self.references)
        return {name: value_of(name, sums) for name in scores.names}
