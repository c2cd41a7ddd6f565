"""What the two sentiment labellers learn from (Zhu et al., section 5.1): sentiment_tables.py RUN"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

from fairseq_irony.corpus.cleaning import LABEL_HASHTAG
from fairseq_irony.corpus.held_out import HeldOutFilter
from fairseq_irony.io import labelled
from fairseq_irony.io.lines import read_lines


def main(run: Path) -> None:
    corpora = run / "corpora"
    held_out = [*(run / "text").glob("valid.*"), *(run / "text").glob("test.*"), corpora / "benchmark_texts/test.txt"]
    unseen = HeldOutFilter(line for path in held_out for line in read_lines(path))

    def write(style: str, rows: Iterable[tuple[str, str]]) -> None:
        lines = (json.dumps({"text": text, "label": label}) for text, label in rows if unseen.allows(text))
        (run / f"sentiment.{style}.jsonl").write_text("\n".join(lines), encoding="utf-8")

    # The corpus has no #sarcasm left, so its labeller must not lean on it.
    scored = labelled.read_examples(corpora / "semeval2015/train.tsv", "text", "label")
    tweets = [(LABEL_HASHTAG.sub(" ", example.text), labelled.score(example)) for example in scored]
    write("ironic", ((text, "positive" if score > 0 else "negative") for text, score in tweets if score))
    names = ("negative", "positive")
    write("literal", ((line, name) for name in names for line in read_lines(corpora / f"sentiment140/train.{name}")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
