import json
from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony.cli import options
from fairseq_irony.io.aligned import aligned_table
from fairseq_irony.io.labelled import read_examples


def score(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A classifier's checkpoint, `default` or `large`.")],
    tables: Annotated[list[Path], typer.Argument(metavar="TABLE...", help="Texts and their right labels or scores.")],
    text_column: Annotated[str, typer.Option(help="The column that holds the text.")] = "text",
    label_column: Annotated[str, typer.Option(help="The one that holds its label or score.")] = "label",
    threshold: options.Threshold = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object for each table.")] = False,
    encoding: options.Encoding = options.ENCODING,
    device: options.Device = None,
    backbone: options.Backbone = None,
) -> None:
    """Score a classifier on labelled tables, with 95% bootstrap intervals."""
    labelled = [read_examples(table, text_column, label_column) for table in tables]
    from fairseq_irony.api.detector import Detector
    from fairseq_irony.classifying.scores import right_answers, score_verdicts

    detector = Detector.load(model, device, backbone)
    truths = [right_answers(examples, detector.labels) for examples in labelled]  # refuse a bad label before the work
    for table, examples, truth in zip(tables, labelled, truths, strict=True):
        verdicts = detector.detect([example.text for example in examples], threshold)
        scores = score_verdicts(verdicts, truth, detector.labels)
        if as_json:
            metrics = {name: interval._asdict() for name, interval in scores.items()}
            print(json.dumps({"table": str(table), "rows": len(examples), **metrics}, ensure_ascii=False), flush=True)
        else:
            rows = [[f"  {name}", str(interval)] for name, interval in scores.items()]
            print(f"{table}: {len(examples):,} rows", aligned_table(rows), sep="\n", flush=True)
