"""iSarcasmEval (Abu Farha et al. 2022): tweets labelled and rephrased by their own authors."""

from pathlib import Path

from common import read_csv, run, tidy, write_lines, write_pairs, write_table

from fairseq_irony.text.settings import IRONY


def main(raw: Path, out: Path) -> None:
    folder = raw / "isarcasmeval"
    train = read_csv(folder / "train.En.csv")
    write_pairs(out, "train", ((row["rephrase"], row["tweet"]) for row in train if row["sarcastic"] == "1"))
    write_lines(out / "train.literal", (row["tweet"] for row in train if row["sarcastic"] == "0"))

    test = read_csv(folder / "task_A_En_test.csv")
    for style, label in ("literal", "0"), ("ironic", "1"):
        write_lines(out / f"test.{style}", (row["text"] for row in test if row["sarcastic"] == label))
    for split, rows, column in ("train", train, "tweet"), ("test", test, "text"):
        write_table(out / f"{split}.tsv", ((tidy(row[column]), IRONY[int(row["sarcastic"])]) for row in rows))
    pairs = [(row, int(row["sarcastic_id"])) for row in read_csv(folder / "task_C_En_test.csv")]
    write_pairs(out, "test", ((row[f"text_{1 - ironic}"], row[f"text_{ironic}"]) for row, ironic in pairs))


if __name__ == "__main__":
    run(main)
