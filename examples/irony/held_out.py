"""The lines that the bundled rewriter is scored on. No model has trained on them, or been tuned on the test split."""

from pathlib import Path

import written_text as written

from fairseq_irony.io.lines import read_lines


class HeldOut:
    def __init__(self, corpora: Path, split: str) -> None:
        self.corpora, self.split = corpora, split

    def public(self, corpus: str, name: str) -> list[str]:
        """Distinct lines. Some corpora have a test split only."""
        path = self.corpora / corpus / f"{self.split}.{name}"
        return list(dict.fromkeys(read_lines(path))) if path.exists() else []

    def sign(self, style: str) -> list[str]:
        return self.public("sign", f"literal-ironic.{style}")

    def written(self, name: str) -> list[str]:
        """Without the kind that stands before an off-limits line."""
        return [line.split("\t")[-1] for line in written.lines(f"held_out/{self.split}.{name}")]

    def paragraphs(self) -> list[tuple[list[str], int | None]]:
        """Each one's sentences, and the number of the sarcastic one if there is one."""
        return list(map(written.starred, self.written("paragraphs")))
