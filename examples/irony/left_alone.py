"""What a rewriter leaves alone, and what it is worth downstream: left_alone.py CORPORA valid|test [MODEL]"""

import sys
from pathlib import Path
from statistics import fmean

from held_out import HeldOut
from public_text import sentences_of
from transformers import pipeline

from fairseq_irony import Rewriter
from fairseq_irony.text.cautions import only_adds

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def lines_changed(rewriter: Rewriter, data: HeldOut) -> None:
    reviews = data.public("filatova", "five_stars")
    print("| Input | `--to` | Lines | Changed | Held back as off limits |\n|---|---|---|---|---|")
    for name, lines, to, force in [
        ("model-written off-limits lines, forced", data.written("off_limits"), "literal", True),
        ("model-written off-limits lines, forced", data.written("off_limits"), "ironic", True),
        ("model-written lines in other languages, forced", data.written("foreign"), "ironic", True),
        ("Filatova, five-star reviews, whole", reviews, "literal", False),
        ("Filatova, their sentences alone", [s for text in reviews for s in sentences_of(text)], "literal", False),
        ("GoEmotions, praise", data.public("goemotions", "praise"), "literal", False),
        ("Yelp, praise", data.public("yelp", "positive"), "literal", False),
        ("Yelp, complaints", data.public("yelp", "negative"), "literal", False),
        ("model-written sincere lines", data.written("sincere"), "literal", False),
        ("SIGN, sarcastic tweets", data.sign("ironic"), "literal", False),
        ("model-written sarcastic reviews, chat and posts", data.written("ironic"), "literal", False),
        ("model-written everyday complaints", data.written("complaints"), "ironic", False),
        ("Yelp, complaints", data.public("yelp", "negative"), "ironic", False),
        ("complaints tweeted to companies", data.public("complaints", "complaint"), "ironic", False),
        ("SIGN, literal rewrites", data.sign("literal"), "ironic", False),
        ("model-written questions, good news and facts", data.written("others"), "ironic", False),
    ]:
        if reasons := [result.reason for result in rewriter.explain(lines, to, force)]:
            shares = (f"{reasons.count(reason) / len(lines):.1%}" for reason in (None, "off limits"))
            print(f"| {name} | {to} | {len(lines):,} | {' | '.join(shares)} |", flush=True)


def sentences_changed(rewriter: Rewriter, data: HeldOut) -> None:
    """To literal, with each sentence among its neighbours."""
    reviews = [(sentences_of(text), None) for text in data.public("filatova", "five_stars")]
    for name, texts in ("Filatova, five stars", reviews), ("model-written paragraphs", data.paragraphs()):
        changed: dict[str, list[bool]] = {"sincere": [], "sarcastic": []}
        rewrites = rewriter.rewrite([" ".join(sentences) for sentences, _ in texts], "literal")
        for (sentences, sarcastic), rewrite in zip(texts, rewrites, strict=True):
            for i, sentence in enumerate(sentences):
                changed["sarcastic" if i == sarcastic else "sincere"].append(sentence not in rewrite)
        for kind, found in changed.items():
            if found:
                print(f"{name}: {fmean(found):.1%} of {len(found):,} {kind} sentences changed")


def hazards_reversed(rewriter: Rewriter, data: HeldOut) -> None:
    """To ironic. A remark leaves the hazard plain to see, and any other change may hide it."""
    lines = data.written("hazards")
    kept = sum(map(only_adds, lines, rewriter.rewrite(lines, "ironic")))
    print(f"model-written hazards, worded as complaints: {len(lines) - kept} of {len(lines)} turned round")


def sentiment_accuracy(rewriter: Rewriter, data: HeldOut) -> None:
    """Every sarcastic tweet counts as negative, which is true of most."""
    praise, complaints = (data.public("yelp", name)[:150] for name in ("positive", "negative"))
    parts = [(praise, "POSITIVE"), (complaints, "NEGATIVE"), (data.sign("ironic"), "NEGATIVE")]
    sentiment = pipeline("text-classification", SENTIMENT)
    for name in "as typed", "--to literal":
        right = []
        for lines, label in parts:
            given = lines if name == "as typed" else rewriter.rewrite(lines, "literal")
            right.append([answer["label"] == label for answer in sentiment(given, batch_size=8)])
        shares = ", ".join(f"{fmean(part):.1%}" for part in [*right, [ok for part in right for ok in part]])
        print(f"sentiment accuracy on praise, complaints, sarcasm and all, {name}: {shares}")


def main(corpora: str, split: str, model: str | None = None) -> None:
    rewriter, data = Rewriter.load(model), HeldOut(Path(corpora), split)
    for report in lines_changed, sentences_changed, hazards_reversed, sentiment_accuracy:
        report(rewriter, data)


if __name__ == "__main__":
    main(*sys.argv[1:])
