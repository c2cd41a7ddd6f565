"""Mix the preprocessed corpora and the generated text into one training folder: make_corpus.py CORPORA OUT"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from random import Random

from generated import Opposites, Pair, framed, written

from fairseq_irony.corpus.copies import key
from fairseq_irony.text import words
from fairseq_irony.text.edits import diff
from fairseq_irony.text.lines import read_lines

LONGEST = 32  # words
_TRAILING_TAGS = re.compile(r"(\s+(#\w+|https?://\S+))+$")
_YELP_SPACE = re.compile(r" (?=[.,!?]|n't|'[a-z])")


def view(text: str) -> list[str]:
    return words.forms(words.split(text, english=True))


def is_minimal(pair: Pair) -> bool:
    """At most three short edits, which keep most of the line. Free paraphrases teach an editor to garble."""
    literal, ironic = ([form for form in view(text) if form[0].isalpha()] for text in pair)
    edits = diff(literal, ironic)
    sizes = [max(edit.end - edit.start, len(edit.words)) for edit in edits]
    return 1 <= len(edits) <= 3 and max(sizes) <= 4 and sum(sizes) <= max(2, len(literal) / 2)


def restyle(texts: Iterable[str], rng: Random) -> list[str]:
    """Vary the punctuation, alike in all `texts`. Otherwise it tells SIGN from the rest, and so irony from not."""
    draw = rng.random()
    if draw < 0.3:
        return [" ".join(re.sub(r'[.,!:;"]+(?= |$)', " ", text).split()) for text in texts]
    ending = "" if draw < 0.5 else "." if draw < 0.9 else "!"
    return [text + ending if text[-1].isalpha() else text for text in texts]


class Corpora:
    """The training text, without any line of a validation or test split."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        held_out = [*folder.glob("*/test.*"), *folder.glob("*/valid.*")]
        self.held_out = {key(line) for path in held_out for line in read_lines(path)}

    def allowed(self, *texts: str) -> bool:
        return all(key(text) not in self.held_out for text in texts)

    def lines(self, *names: str) -> list[str]:
        lines = (_TRAILING_TAGS.sub("", line) for name in names for line in read_lines(self.folder / name))
        lines = (_YELP_SPACE.sub("", line).replace("_num_", "5") for line in lines)
        return list(
            {key(line): line for line in lines if 3 <= len(view(line)) <= LONGEST and self.allowed(line)}.values()
        )

    def pairs(self, name: str, split: str = "train") -> list[Pair]:
        sides = (read_lines(self.folder / name / f"{split}.literal-ironic.{style}") for style in ("literal", "ironic"))
        return [(a, b) for a, b in zip(*sides, strict=True) if split != "train" or self.allowed(a, b)]


def main(corpora: Corpora, out: Path) -> None:
    rng = Random(1)
    to_complaint, to_praise = Opposites(to_praise=False), Opposites(to_praise=True)

    def some(lines: list[str], count: int) -> list[str]:
        return rng.sample(lines, min(count, len(lines)))

    by_people = [pair for name in ("sign", "flute", "isarcasmeval") for pair in corpora.pairs(name)]
    ironic = corpora.lines("cliche2014/train.ironic", "ghosh2016/train.ironic")
    ironic += dict.fromkeys(ironic for _, ironic in by_people)
    rewritten = list(dict.fromkeys(literal for literal, _ in by_people))
    complaints = corpora.lines("sentiment140/train.negative", "flute/train.literal")
    complaints += some(corpora.lines("yelp/train.negative"), 15_000)
    praise = corpora.lines("sentiment140/train.positive") + some(corpora.lines("yelp/train.positive"), 12_000)
    other = corpora.lines("cliche2014/train.literal", "isarcasmeval/train.literal")

    from_irony = [(swapped, line) for line in ironic if (swapped := to_complaint.swap(line, rng))]
    from_complaints = [(line, swapped) for line in complaints + rewritten if (swapped := to_praise.swap(line, rng))]
    from_frames, sincere = zip(*framed(rng, each=60), strict=True)
    sources = {
        "by people, twice": [pair for pair in by_people if is_minimal(pair)] * 2,
        "from ironic tweets": from_irony,
        "from complaints": from_complaints,
        "from frames": list(from_frames),
    }
    pairs = [pair for source in sources.values() for pair in source if corpora.allowed(*pair)]

    # The lines to leave alone. Sincere praise is the hard case, since it uses the words of irony.
    literal = [line for line in praise + other if to_complaint.swap(line, rng)]
    literal += [*sincere, *written("plain") * 20, *some([pair[0] for pair in pairs], 8_000)]
    literal += some(praise, 6_000) + some(complaints, 6_000) + some(other, 6_000)
    unpaired = {"literal": literal, "ironic": some(ironic, 8_000) + [pair[1] for pair in pairs]}

    out.mkdir(parents=True, exist_ok=True)
    valid = [pair for pair in corpora.pairs("sign", "valid") if is_minimal(pair)]
    styled = [restyle(pair, rng) for pair in pairs]
    for side, (style, lines) in enumerate(unpaired.items()):
        _write(out / f"train.{style}", (restyle([line], rng)[0] for line in lines if corpora.allowed(line)))
        _write(out / f"train.literal-ironic.{style}", (pair[side] for pair in styled))
        _write(out / f"valid.literal-ironic.{style}", (pair[side] for pair in valid))
    for name, part in (sources | unpaired).items():
        print(f"{len(part):7,} {name}")


def _write(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]))
