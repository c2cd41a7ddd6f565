"""What a rewriter leaves alone, and what it is worth downstream: left_alone.py CORPORA valid|test [MODEL]"""

import sys
from pathlib import Path
from statistics import fmean

from transformers import pipeline
from written_text import FOLDER

from fairseq_irony import Detector, Rewriter
from fairseq_irony.io.lines import read_lines

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def main(corpora: Path, split: str, model: str | None = None) -> None:
    rewriter = Rewriter.load(model)
    praise, complaints = (list(read_lines(corpora / f"yelp/{split}.{name}"))[:500] for name in ("positive", "negative"))
    literal, ironic = (
        list(dict.fromkeys(read_lines(corpora / f"sign/{split}.literal-ironic.{style}"))) for style in rewriter.styles
    )
    sincere, foreign = (list(read_lines(FOLDER / f"held_out/{split}.{name}")) for name in ("sincere", "foreign"))
    for name, lines, to, force in [
        ("Yelp, praise", praise, "literal", False),
        ("Yelp, complaints", complaints, "literal", False),
        ("model-written sincere lines", sincere, "literal", False),
        ("SIGN, sarcastic", ironic, "literal", False),
        ("SIGN, literal", literal, "ironic", False),
        ("model-written lines in other languages, forced", foreign, "ironic", True),
    ]:
        kept = fmean(a == b for a, b in zip(lines, rewriter.rewrite(lines, to, force), strict=True))
        print(f"{name}, {len(lines):,} lines, to {to}: {kept:.1%} left alone")

    # Every sarcastic tweet counts as negative, which is true of most.
    parts = [(praise[:150], "POSITIVE"), (complaints[:150], "NEGATIVE"), (ironic, "NEGATIVE")]
    sentiment, detector = pipeline("text-classification", SENTIMENT), Detector.load()
    for name in "as typed", "--to literal", "--to literal --detector default":
        right = []
        for lines, label in parts:
            if name != "as typed":
                lines = rewriter.rewrite(lines, "literal", detector=detector if "detector" in name else None)
            right.append([answer["label"] == label for answer in sentiment(lines, batch_size=8)])
        shares = ", ".join(f"{fmean(part):.1%}" for part in [*right, [ok for part in right for ok in part]])
        print(f"sentiment accuracy on praise, complaints, sarcasm and all, {name}: {shares}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
