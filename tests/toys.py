"""Toy style changes. Each is a list of true pairs, of which a model sees only one side."""

from itertools import product
from random import Random
from typing import NamedTuple


class Toy(NamedTuple):
    styles: tuple[str, str]
    pairs: list[tuple[str, str]]

    def shuffled(self):
        return Random(0).sample(self.pairs, len(self.pairs))

    @property
    def unseen(self):
        return self.shuffled()[:40]

    def write(self, folder):
        """Unpaired files: no sentence is in both styles, or in two splits."""
        folder.mkdir(parents=True, exist_ok=True)
        rest = self.shuffled()[40:]
        for side, style in enumerate(self.styles):
            lines = [pair[side] for pair in rest[side::2]]
            write_lines(folder / f"valid.{style}", lines[:20])
            write_lines(folder / f"train.{style}", lines[20:])
            write_lines(folder / f"test.{style}", [pair[side] for pair in self.unseen])
        return folder

    def write_pairs(self, folder, count=600):
        folder.mkdir(parents=True, exist_ok=True)
        rest = self.shuffled()[40:]
        for split, pairs in ("test", self.unseen), ("valid", rest[:20]), ("train", rest[20 : 20 + count]):
            for side, style in enumerate(self.styles):
                write_lines(folder / f"{split}.{'-'.join(self.styles)}.{style}", [pair[side] for pair in pairs])
        return folder


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _pairs(first, second, *slots):
    return [(first.format(*fillers), second.format(*fillers)) for fillers in product(*map(str.split, slots))]


ENGLISH = Toy(
    ("literal", "ironic"),
    _pairs(
        "{} hate {} the {} {}.",
        "{} love {} the {} {}.",
        "I We They You",
        "cleaning fixing missing losing sharing moving painting washing",
        "car bike bus desk roof sink fence floor oven boat",
        "today again alone twice tonight",
    ),
)

# "sie" (her) is in both styles, and "Sie" (you) in one: a lower-cased view could not learn this.
GERMAN = Toy(
    ("locker", "förmlich"),
    _pairs(
        "{} kannst du sie {} im {} {}.",
        "{} können Sie sie {} im {} {}.",
        "Heute Morgen Später Jetzt Bald",
        "kurz gern wieder ruhig auch",
        "Büro Garten Hotel Park Café Kino Laden Museum",
        "treffen fragen sehen abholen anrufen besuchen",
    ),
)

JAPANESE = Toy(
    ("plain", "polite"),
    _pairs(
        "{}の{}は{}{}だ。",
        "{}の{}は{}{}です。",
        "私 彼 母 父 先生 友達",
        "家 車 部屋 庭 店 町 学校",
        "とても 少し 本当に いつも 全く",
        "静か 便利 有名 立派 安全 綺麗",
    ),
)
