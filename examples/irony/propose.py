"""Append a rewriter's likeliest rewrites of the pool to a file, for the large referee: propose.py CORPORA MODEL OUT"""

import json
import sys
from pathlib import Path
from random import Random

from pool import gather_pool
from public_text import Corpora, some

from fairseq_irony import Rewriter
from fairseq_irony.decoding.beam import Beam
from fairseq_irony.decoding.decisions import Part
from fairseq_irony.decoding.penalty import REPETITION_PENALTY
from fairseq_irony.decoding.proposals import Proposer
from fairseq_irony.decoding.texts import suited
from fairseq_irony.text.words import split

COUNT, BLOCK = 5, 2_000
ALL = sys.maxsize
# By target style, the most lines of each source. Praise and plain talk teach when there is no good rewrite.
SHARES = {
    "literal": {"tagged": ALL, "explained": ALL, "ironic replies": 8_000, "written ironic": ALL},
    "ironic": {
        **dict.fromkeys(["angry", "tickets", "explanations", "written complaints", "written paragraphs"], ALL),
        **{"unhappy": 28_000, "bad reviews": 24_000, "written sincere": 8_000, "tweets": 7_000, "comments": 7_000},
        **{"praise": 1_500, "good reviews": 2_000, "happy": 3_000, "debate": 2_000},
    },
}


def proposals(rewriter: Rewriter, texts: list[str], to: str, count: int = COUNT) -> list[list[tuple[str, float]]]:
    """The model's own rewrites, with no decision before them and no referee after."""
    settings = rewriter.settings
    finder = Beam(count, REPETITION_PENALTY, settings.search_margin)
    style = settings.style_index(to)
    proposer = Proposer(rewriter.model, suited(finder, rewriter.model, settings, style), settings, style, None)
    found = proposer.propose([Part(0, text, split(text, english=True)) for text in texts], count)
    return [[(text, round(score, 2)) for text, score in candidates] for candidates in found]


def main(corpora: Corpora, model: Path, out: Path) -> None:
    rewriter, pool = Rewriter.load(model), gather_pool(corpora)
    done = {(to, text) for to, text, _ in map(json.loads, out.open())} if out.exists() else set()
    for to, shares in SHARES.items():
        drawn = (text for name, most in shares.items() for text in some(pool[name], most, Random(1)))
        texts = [text for text in drawn if (to, text) not in done]
        texts = [text for text in dict.fromkeys(texts) if 0 < len(split(text)) <= rewriter.settings.max_words]
        for block in (texts[i : i + BLOCK] for i in range(0, len(texts), BLOCK)):
            rows = zip(block, proposals(rewriter, block, to), strict=True)
            with out.open("a", encoding="utf-8") as file:
                file.write("".join(json.dumps([to, text, found]) + "\n" for text, found in rows))


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3]))
