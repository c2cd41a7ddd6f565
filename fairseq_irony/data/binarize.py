"""Plain text to a sentencepiece model, a dictionary and fairseq's memory-mapped files."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, compress, islice, zip_longest
from pathlib import Path

import torch
from fairseq.data.indexed_dataset import make_builder
from tqdm import tqdm

from fairseq_irony.atomic import holds_files, replacing_files
from fairseq_irony.checkpoints import files
from fairseq_irony.corpus.held_out import assign_splits
from fairseq_irony.data import vocabulary
from fairseq_irony.data.folder import FORMAT, MANIFEST, SENTENCEPIECE, read_manifest
from fairseq_irony.errors import InputError
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text import words

SPLITS = ("train", "valid", "test")
_TOKENIZER_LINES = 200_000  # from each file
_ONE_IN, _MOST = 20, 500  # the lines of each training file to hold out, if there is no validation split

Part = tuple[str, ...]  # the suffix of one unpaired file, or those of two aligned files


def binarize(
    folder: Path, out: Path, styles: tuple[str, str], english: bool, vocab_size: int, like: Path | None = None
) -> None:
    """Write `out` from the text in `folder`, in the vocabulary of any checkpoint `like`. On error, `out` stays."""
    if holds_files(out) and not read_manifest(out):
        raise InputError(f"{out}: not empty, and not an earlier output of binarize; choose another --out")
    parts = find_parts(folder, styles)
    counts = {part: sum(1 for _ in read_rows(folder, "train", part)) for part in parts["train"]}
    for part, count in counts.items():
        if not count:
            raise InputError(f"{folder / f'train.{part[0]}'}: the corpus is empty")
    assigned = {} if parts["valid"] else _hold_out(folder, parts["train"], styles)
    parts["valid"] += [part for part, splits in assigned.items() if "valid" in splits]

    def rows(split: str, part: Part) -> Iterator[tuple[str, ...]]:
        if assigned and split != "test":
            return compress(read_rows(folder, "train", part), (its == split for its in assigned[part]))
        return read_rows(folder, split, part)

    sample = chain.from_iterable(
        chain.from_iterable(islice(rows("train", part), 0, None, count // _TOKENIZER_LINES + 1))
        for part, count in counts.items()
    )
    spelling = _vocabulary_of(like) if like else _learn_vocabulary(sample, english, vocab_size, folder)

    with replacing_files(out, [MANIFEST, *read_manifest(out).get("files", [])]) as scratch:
        for split in SPLITS:
            for part in parts[split]:
                _write(rows(split, part), scratch, split, part, spelling)
        (scratch / SENTENCEPIECE).write_bytes(spelling.sentencepiece_model)
        for style in styles:
            (scratch / f"dict.{style}.txt").write_text("".join(f"{piece} 1\n" for piece in spelling.pieces), "utf-8")
        manifest = {
            "format": FORMAT,
            "styles": styles,
            "english": english,
            "text": fingerprint(folder, styles),
            "files": sorted(path.name for path in scratch.iterdir()),
        }
        (scratch / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")


def fingerprint(folder: Path, styles: tuple[str, str]) -> str:
    """A hash of the text that `binarize` would read."""
    digest = hashlib.sha256()
    for split, parts in find_parts(folder, styles).items():
        for part in parts:
            for row in chain([(split, *part)], read_rows(folder, split, part)):
                digest.update("\0".join([*row, "\n"]).encode())
    return digest.hexdigest()


def find_parts(folder: Path, styles: tuple[str, str]) -> dict[str, list[Part]]:
    """The files that each split has."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    a, b = styles
    known: list[Part] = [(a,), (b,), (f"{a}-{b}.{a}", f"{a}-{b}.{b}"), (f"{b}-{a}.{a}", f"{b}-{a}.{b}")]
    parts = {split: [p for p in known if any((folder / f"{split}.{s}").exists() for s in p)] for split in SPLITS}
    for split in ("train", "valid") if parts["valid"] else ("train",):
        if style := _lacking_style(parts[split], styles):
            raise InputError(f"{folder / f'{split}.{style}'}: no such file; the styles are {a},{b} (see --styles)")
    return parts


def _lacking_style(parts: list[Part], styles: tuple[str, str]) -> str | None:
    """A style of which none of the parts holds text."""
    if any(len(part) == 2 for part in parts):
        return None
    return next((style for style in styles if (style,) not in parts), None)


def _hold_out(folder: Path, parts: list[Part], styles: tuple[str, str]) -> dict[Part, list[str]]:
    """For each row of the training files, "train" or "valid"."""
    found = assign_splits((read_rows(folder, "train", part) for part in parts), _ONE_IN, _MOST)
    assigned = dict(zip(parts, found, strict=True))
    if style := _lacking_style([part for part in parts if "valid" in assigned[part]], styles):
        raise InputError(f"{folder}: too few different {style} lines to hold some out; add lines, or valid.* files")
    return assigned


def read_rows(folder: Path, split: str, part: Part) -> Iterator[tuple[str, ...]]:
    """A file's lines, or two files' pairs of lines, without blanks."""
    paths = [folder / f"{split}.{suffix}" for suffix in part]
    for number, row in enumerate(zip_longest(*map(read_lines, paths), fillvalue=""), 1):
        filled = [bool(line.strip()) for line in row]
        if all(filled):
            yield row
        elif any(filled):
            lacking, other = paths[filled.index(False)], paths[filled.index(True)]
            raise InputError(f"{lacking}, line {number}: blank or missing, but {other.name} has a line to pair with it")


def _vocabulary_of(checkpoint: Path) -> vocabulary.Vocabulary:
    saved = files.read(checkpoint)
    if saved["cfg"]["task"]["_name"] != "dual_style":
        raise InputError(f"{checkpoint}: not a rewriter")
    return vocabulary.filled(saved["task_state"]["pieces"].split("\n"), saved["task_state"]["sentencepiece"])


def _learn_vocabulary(lines: Iterator[str], english: bool, size: int, folder: Path) -> vocabulary.Vocabulary:
    """Pieces for the model's view of the text. Bytes spell whatever else was typed."""
    counts: dict[str, int] = {}
    for line in tqdm(lines, "counting words", unit=" lines", disable=None, leave=False):
        for word in words.split(line, english):
            if word.form not in words.PLACEHOLDERS:
                counts[word.form] = counts.get(word.form, 0) + 1
    if not counts:
        raise InputError(f"{folder}: no words to learn from" + (" in Latin letters; see --text-rules" * english))
    return vocabulary.filled(*vocabulary.learn_pieces(counts, size))


def _write(rows: Iterator[tuple[str, ...]], out: Path, split: str, part: Part, spelling: vocabulary.Vocabulary) -> None:
    with ExitStack() as stack:
        builders = [make_builder(f"{out / split}.{suffix}.bin", "mmap", len(spelling)) for suffix in part]
        for builder, suffix in zip(builders, part, strict=True):
            stack.callback(builder.finalize, f"{out / split}.{suffix}.idx")
        for row in tqdm(rows, f"{split}.{part[0]}", unit=" lines", disable=None, leave=False):
            for builder, line in zip(builders, row, strict=True):
                builder.add_item(torch.tensor(spelling.encode_text(line)))
