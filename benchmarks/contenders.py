"""One contender on one file, timed once it is loaded and warm: contenders.py NAME FILE PEER_FOLDER"""

import io
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import plain_transformer as plain

Work = Callable[[list[str]], Any]


def fairseq_generator(peer: Path) -> Work:
    from fairseq import checkpoint_utils
    from fairseq.data.data_utils import collate_tokens
    from fairseq.sequence_generator import SequenceGenerator

    models, _, task = checkpoint_utils.load_model_ensemble_and_task([str(peer / "checkpoint_last.pt")])
    models[0].make_generation_fast_(beamable_mm_beam_size=plain.BEAM)
    symbols, generator = task.source_dictionary, SequenceGenerator(models, task.source_dictionary, plain.BEAM)

    def work(lines: list[str]) -> None:
        for batch, length in plain.batches(peer, lines):
            rows = [symbols.encode_line(" ".join(row), add_if_not_exist=False).long() for row in batch]
            tokens = collate_tokens(rows, symbols.pad(), left_pad=True)
            generator.min_len = generator.max_len_b = length
            generator.generate(models, {"net_input": {"src_tokens": tokens, "src_lengths": tokens.ne(1).sum(dim=1)}})

    return work


def ctranslate2_int8(peer: Path) -> Work:
    from ctranslate2 import Translator

    translate = partial(Translator(str(peer / "ct2"), intra_threads=1).translate_batch, beam_size=plain.BEAM)
    return lambda lines: [
        translate(batch, min_decoding_length=n, max_decoding_length=n) for batch, n in plain.batches(peer, lines)
    ]


def rewriter(_: Path, one_by_one: bool = False) -> Work:
    from fairseq_irony import Rewriter

    rewrite = Rewriter.load(device="cpu").rewrite
    return (lambda lines: [rewrite([line]) for line in lines]) if one_by_one else rewrite


def detector(_: Path, name: str | None = None, method: str = "probability") -> Work:
    from fairseq_irony import Detector

    work: Work = getattr(Detector.load(name, device="cpu"), method)
    return work


def pipeline(_: Path) -> Work:
    import transformers

    return partial(transformers.pipeline("text-classification", "FacebookAI/roberta-base", device="cpu"))


def interactive(peer: Path, lines: list[str], ours: bool) -> float:
    """The seconds from fairseq-interactive's asking for its second line to its asking for one past the last."""
    from fairseq_cli import interactive as command

    times = []

    def typed(*_: Any) -> Iterator[list[str]]:
        for line in [lines[0], *lines]:
            times.append(time.process_time())
            yield [line]
        times.append(time.process_time())

    if ours:
        from fairseq_irony import pretrained

        options = ["--user-dir", pretrained.PLUGIN, "--task", "dual_style", "--path", pretrained.REWRITER]
    else:
        length = round(sum(map(len, plain.tokenizer(peer).encode(lines))) / len(lines))
        options = [peer / "bin", "--path", peer / "checkpoint_last.pt", "--min-len", length, "--max-len-b", length]
        options += ["--bpe", "sentencepiece", "--sentencepiece-model", peer / "spm.model"]
    command.buffered_read, sys.argv[1:] = typed, [*map(str, options), "--cpu"]
    with redirect_stdout(io.StringIO()):
        command.cli_main()
    return times[-1] - times[1]


CONTENDERS: dict[str, Callable[[Path], Work]] = {
    "fairseq's generator": fairseq_generator,
    "CTranslate2": ctranslate2_int8,
    "rewrite": rewriter,
    "Rewriter": partial(rewriter, one_by_one=True),
    "pipeline": pipeline,
    "detect": detector,
    "detect large": partial(detector, name="large"),
    "detect --sentences": partial(detector, method="sentences"),
}


def main(name: str, file: Path, peer: Path) -> None:
    lines = file.read_text("utf-8").split("\n")[:-1]
    if name in CONTENDERS:
        work = CONTENDERS[name](peer)
        work(["One line to warm up.", "Et une ligne qui réveille la détection des langues."])
        start = time.process_time()
        work(lines)
        seconds = time.process_time() - start
    else:
        seconds = interactive(peer, lines, ours=name == "interactive, ours")
    print(f"\nrate {len(lines) / seconds}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
