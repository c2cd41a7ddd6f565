"""What the large referee takes over from an RCNN-RoBERTa detector: ask_detector.py RUN DETECTOR

RUN/backbone is its encoder, to start from. RUN/detected.jsonl has its P(ironic) for each line of the pool.
"""

import sys
from itertools import chain
from pathlib import Path
from typing import Any

from make_lessons import write_rows
from pool import gather_pool
from public_text import Corpora
from transformers import AutoTokenizer

from fairseq_irony import Detector


def main(run: Path, name: str) -> None:
    detector = Detector.load(name, full_precision=True)
    model: Any = detector.model  # with its adapters merged
    weights = {key: value for key, value in model.backbone.state_dict().items() if ".adapter_" not in key}
    model.backbone.save_pretrained(run / "backbone", state_dict=weights)
    AutoTokenizer.from_pretrained(model.cfg.backbone).save_pretrained(run / "backbone")

    if not (path := run / "detected.jsonl").exists():
        texts = list(chain.from_iterable(gather_pool(Corpora(run / "corpora")).values()))
        rows = zip(texts, detector.probability(texts), strict=True)
        write_rows(path, ({"text": text, "ironic": round(p, 3)} for text, p in rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
