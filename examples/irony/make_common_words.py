"""Print fairseq_irony/text/common_words.txt, the words that are seldom names: make_common_words.py CORPORA"""

import re
import sys
from collections import Counter
from pathlib import Path

import written_text as written

from fairseq_irony.io.tables import read_texts

_inside_sentences = re.compile(r"(?<=[a-z,] )[A-Za-z][a-z]*(?=[ ,.!?])").findall
_is_careful = re.compile(r"[A-Z][a-z ].*[.!?]").fullmatch  # elsewhere, people leave names in lower case too


def main(corpora: Path) -> None:
    names = "goemotions/train.*", "complaints/train.*", "iac/train.tsv", "figlang/train.tsv", "cliche2014/train.*"
    paths = [path for name in names for path in sorted(corpora.glob(name))]
    lines = [line for path in paths for line in read_texts(path, None, "text", "")]
    lines += [line for folder in ("pairs", "polish", "sincere") for line in written.lines(f"{folder}/*.txt")]
    counts = Counter(word for line in lines if _is_careful(line) for word in _inside_sentences(line))
    common = (word for word, count in counts.items() if count >= max(2, 1.5 * counts[word.capitalize()]))
    print("\n".join(sorted(word for word in common if word.islower())))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
