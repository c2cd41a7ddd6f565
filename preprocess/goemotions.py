"""GoEmotions (Demszky et al. 2020): Reddit comments, as praise, anger and the rest."""

from pathlib import Path

from common import run, write_lines

from fairseq_irony.io.lines import read_lines

MOODS = {
    "praise": {"admiration", "gratitude", "love", "joy"},
    "anger": {"anger", "annoyance", "disappointment", "disapproval", "disgust"},
}


def main(raw: Path, out: Path) -> None:
    emotions = list(read_lines(raw / "goemotions" / "labels.txt"))
    for split, name in ("train", "train"), ("valid", "dev"), ("test", "test"):
        comments: dict[str, list[str]] = {mood: [] for mood in [*MOODS, "other"]}
        for line in read_lines(raw / "goemotions" / f"{name}.tsv"):
            text, numbers, _ = line.split("\t")
            felt = {emotions[int(number)] for number in numbers.split(",")}
            comments[next((mood for mood, members in MOODS.items() if felt <= members), "other")].append(text)
        for mood, lines in comments.items():
            write_lines(out / f"{split}.{mood}", lines)


if __name__ == "__main__":
    run(main)
