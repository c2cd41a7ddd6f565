"""All that the teacher and the student learn from, before the teacher adds to it."""

from dataclasses import dataclass
from random import Random

import written_text as written
from public_text import Corpora, Pair, some, view

from fairseq_irony.corpus.copies import key
from fairseq_irony.corpus.pairs import is_minimal


@dataclass
class Sources:
    plain_irony: list[Pair]  # right in both directions, and the ironic side shows it without context
    other_irony: list[Pair]  # right, but that side may read as sincere
    vetted: list[Pair]  # those of the first that people wrote for SIGN
    rough: list[Pair]  # the ironic side is a real tweet, and the literal side is not fit to be written
    sincere: list[str]  # model-written
    ironic: list[str]  # unpaired, like the rest, and labelled only by a hashtag or by their corpus
    complaints: list[str]
    others: list[str]


def gather(corpora: Corpora) -> Sources:
    rng = Random(1)

    def usable(pairs: list[Pair]) -> list[Pair]:
        return [pair for pair in dict.fromkeys(pairs) if corpora.allowed(*pair) and view(pair[0]) != view(pair[1])]

    tweets = [*corpora.lines("cliche2014/train.ironic"), *corpora.lines("ghosh2016/train.ironic")]
    unhappy, reviews = corpora.lines("sentiment140/train.negative"), corpora.lines("yelp/train.negative")
    sign, flute = corpora.pairs("sign/train.literal-ironic"), corpora.pairs("flute/train.literal-ironic")
    accepted = set(written.lines("sign_accepted.txt"))
    vetted = [pair for pair in sign if written.checksum("\t".join(pair)) in accepted]
    from_frames, sincere = zip(*written.framed(rng, each=20), strict=True)

    plain = [(literal, tweet) for tweet, literal in written.edited("edits/ironic*.tsv", tweets)]
    plain += [*vetted, *filter(is_minimal, flute + corpora.pairs("flute/train.hypotheses")), *from_frames]
    other = [*written.edited("edits/complaints*.tsv", unhappy), *written.edited("edits/reviews.tsv", reviews)]
    for path in sorted((written.FOLDER / "pairs").iterdir()):
        (other if path.stem in ("short", "upbeat", "opposites", "negation") else plain).extend(
            written.pairs(f"pairs/{path.name}")
        )
    rough = sorted(set(filter(is_minimal, sign + corpora.pairs("isarcasmeval/train.literal-ironic"))) - set(vetted))

    ironic = [*tweets, *corpora.lines("semeval2015/train.ironic"), *(pair[1] for pair in sign + flute)]
    ironic += [reply for reply in corpora.posts("sarc/train.tsv", "ironic") if 3 <= len(view(reply)) <= 24]
    complaints = [*unhappy, *some(reviews, 25_000, rng)]
    complaints += some(corpora.lines("mishra2019/train.negative"), 25_000, rng)
    complaints += [*(pair[0] for pair in sign + flute), *corpora.lines("flute/train.literal")]
    others = [*corpora.lines("sentiment140/train.positive", "cliche2014/train.literal", "isarcasmeval/train.literal")]
    others += some(corpora.lines("yelp/train.positive"), 30_000, rng)
    others += some(corpora.lines("mishra2019/train.positive"), 10_000, rng)
    praise = [line for line in [*written.lines("sincere/*.txt"), *sincere] if corpora.allowed(line)]
    ironic, complaints, others = (list(dict.fromkeys(lines)) for lines in (ironic, complaints, others))
    return Sources(usable(plain), usable(other), usable(vetted), usable(rough), praise, ironic, complaints, others)


def written_pairs(sources: Sources) -> list[Pair]:
    joined = [(" ".join(a for a, _ in text), " ".join(b for _, b in text)) for text in written.paragraphs()]
    alone = [pair for text in written.paragraphs() for pair in text]
    return [
        pair for pair in sources.plain_irony + sources.other_irony + joined + alone if all(pair) and len({*pair}) > 1
    ]


def is_check(text: str) -> bool:
    """Whether a line's labels are held out, to check the referees with."""
    return written.checksum(key(text)).endswith("0")  # one in sixteen
