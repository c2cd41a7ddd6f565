"""SemEval-2018 Task 3 (Van Hee et al. 2018): irony in a/, and its kind in b/."""

from pathlib import Path

from common import read_column, run, tidy, write_table

LABELS = {"A": ["literal", "ironic"], "B": ["literal", "contrast", "situational", "other"]}


def main(raw: Path, out: Path) -> None:
    for task, labels in LABELS.items():
        for split, name in ("train", "-train-"), ("test", "_gold_test_"):
            path = raw / "semeval2018-task3" / f"SemEval2018-T3{name}task{task}_emoji.txt"
            cells = list(zip(read_column(path, 2), read_column(path, 1), strict=True))[1:]
            rows = [(text, labels[int(label)]) for text, label in cells]
            write_table(out / task.lower() / f"{split}.tsv", ((tidy(text), label) for text, label in rows))
            if split == "test":  # as distributed: each ironic tweet ends in a hashtag that gives it away
                write_table(out / task.lower() / "test_hashtags.tsv", rows)


if __name__ == "__main__":
    run(main)
