"""Set `evaluate`'s J and fluency beside the verdicts on the same lines: agreement.py JUDGE SOURCE TO OUTPUT...

TO names the style asked of each line. An output is left out unless the 100 lines that read.py draws all have a verdict.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from read import BROKEN, READ, RIGHT, VERDICTS, drawn, line_hash, read_verdicts

from fairseq_irony.errors import InputError
from fairseq_irony.evaluation.cases import Cases
from fairseq_irony.evaluation.judges import Models
from fairseq_irony.evaluation.measures import Measures, Shared
from fairseq_irony.io.aligned import aligned_table
from fairseq_irony.io.lines import read_lines


def main(judge: Path, source: Path, to: Path, *outputs: Path) -> None:
    verdicts, asked = read_verdicts(VERDICTS), dict(zip(read_lines(source), read_lines(to), strict=True))
    judges = Models(judge).judges(lambda: torch.device("cpu"))
    rows = [["System", "Read: right", "J", "Read: grammatical", "Fluency", "Lines on which those two agree"]]
    for output in outputs:
        pairs = drawn(source, output, READ)
        if all(line_hash(*pair) in verdicts for pair in pairs):
            read = np.array([verdicts[line_hash(*pair)] for pair in pairs])
            sources, rewrites = map(list, zip(*pairs, strict=True))
            measures = Measures(Shared(Cases(sources, [asked[line] for line in sources], []), judges), rewrites)
            grammatical = read != BROKEN
            columns = read == RIGHT, measures.j, grammatical, measures.fluency, measures.fluency == grammatical
            rows.append([output.name, *(f"{100 * column.mean():.0f}" for column in columns)])
    print(aligned_table(rows))


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit("usage: agreement.py JUDGE SOURCE TO OUTPUT...")
    try:
        main(*map(Path, sys.argv[1:]))
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
