"""`train --from`: the text and the settings with which a rewriter learns a few pairs and keeps the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fairseq_irony.checkpoints import files
from fairseq_irony.checkpoints.loading import check_task
from fairseq_irony.data.binarize import find_parts, read_rows
from fairseq_irony.data.folder import Split
from fairseq_irony.text import taste, words
from fairseq_irony.text.edits import diff
from fairseq_irony.text.settings import Settings
from fairseq_irony.training.run_folder import write_lines

_FEW_PAIRS = 400  # of so few, none is held out: the user wants each of them learned
_ONE_IN = 20  # of the unpaired lines, to see how much has changed


def settings_of(checkpoint: Path) -> Settings:
    saved = files.load(checkpoint)
    check_task(str(checkpoint), saved, "dual_style")
    settings = saved["task_state"]["settings"]
    return Settings(**settings | {"styles": tuple(settings["styles"])})


@contextmanager
def adapting_text(folder: Path, start: Settings) -> Iterator[Path]:
    """A copy of the folder, with the lines to rehearse on and the validation files that it lacks."""
    parts = find_parts(folder, start.styles)
    texts = {
        f"{split}.{suffix}": [row[side] for row in read_rows(folder, split, part)]
        for split in ("train", "valid")
        for part in parts[split]
        for side, suffix in enumerate(part)
    }
    paired = [suffix for part in parts["train"] if len(part) == 2 for suffix in part]
    if paired and start.guarded:  # text for literal and ironic comes with the package
        for style in start.styles:
            own = Path(__file__).with_name(f"rehearsal.{style}.txt").read_text("utf-8")
            texts.setdefault(f"train.{style}", own.splitlines())

    pairs = sum(len(texts[f"train.{suffix}"]) for suffix in paired) // 2
    is_few = 0 < pairs < _FEW_PAIRS and not parts["valid"]
    if is_few:
        texts |= {f"valid.{suffix}": texts[f"train.{suffix}"] for suffix in paired}
    if is_few or parts["valid"]:  # so `binarize` holds out nothing
        for style in start.styles:
            if len(lines := texts.get(f"train.{style}", [])) > 1 and f"valid.{style}" not in texts:
                texts[f"valid.{style}"] = lines[::_ONE_IN]
                del lines[::_ONE_IN]

    if not paired or not all(texts.values()):  # nothing to add, or an empty file for `binarize` to name
        yield folder
        return
    with TemporaryDirectory() as staged:
        for name, lines in texts.items():
            write_lines(Path(staged, name), lines)
        yield Path(staged)


def writable_words(start: Settings, train: Split) -> list[str]:
    """The words that the model may write already, and those that the pairs bring in."""
    brought = set(start.writable.split())
    for first, second in _pairs_in_words(start, train):
        brought.update(word for edit in [*diff(first, second), *diff(second, first)] for word in edit.words)
    return sorted(filter(words.is_plain, brought))


def with_taste(settings: Settings, train: Split) -> Settings:
    """Such that a referee lets through what the pairs teach."""
    if not settings.refereed:
        return settings
    return replace(settings, taste=taste.with_pairs(settings.taste, _pairs_in_words(settings, train)))


def _pairs_in_words(settings: Settings, train: Split) -> Iterator[tuple[list[str], list[str]]]:
    for pair in zip(*train.pairs, strict=True):
        first, second = (words.forms(words.split(text, settings.english)) for text in pair)
        yield first, second
