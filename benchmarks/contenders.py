"""One contender on one file, timed once it is loaded and warm: contenders.py NAME FILE PEER_FOLDER"""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import plain_transformer as plain
from timing import DEVICE, clock

Work = Callable[[list[str]], Any]


def fairseq_generator(peer: Path, batch_size: int = plain.BATCH) -> Work:
    from fairseq import checkpoint_utils
    from fairseq.data.data_utils import collate_tokens
    from fairseq.sequence_generator import SequenceGenerator

    models, _, task = checkpoint_utils.load_model_ensemble_and_task([str(peer / "checkpoint_last.pt")])
    models[0].to(DEVICE).make_generation_fast_(beamable_mm_beam_size=plain.BEAM)
    symbols, generator = task.source_dictionary, SequenceGenerator(models, task.source_dictionary, plain.BEAM)

    def work(lines: list[str]) -> None:
        for batch, length in plain.batches(peer, lines, batch_size):
            rows = [symbols.encode_line(" ".join(row), add_if_not_exist=False).long() for row in batch]
            tokens = collate_tokens(rows, symbols.pad(), left_pad=True).to(DEVICE)
            generator.min_len = generator.max_len_b = length
            generator.generate(models, {"net_input": {"src_tokens": tokens, "src_lengths": tokens.ne(1).sum(dim=1)}})

    return work


def ctranslate2_int8(peer: Path) -> Work:
    from ctranslate2 import Translator

    translator = Translator(str(peer / "ct2"), DEVICE, intra_threads=int(os.environ["OMP_NUM_THREADS"]))
    translate = partial(translator.translate_batch, beam_size=plain.BEAM)
    return lambda lines: [
        translate(batch, min_decoding_length=n, max_decoding_length=n) for batch, n in plain.batches(peer, lines)
    ]


def rewriter(_: Path, one_by_one: bool = False, name: str | None = None, to: str = "ironic") -> Work:
    from fairseq_irony import Rewriter

    rewrite = partial(Rewriter.load(name, DEVICE).rewrite, to=to)
    return (lambda lines: [rewrite([line]) for line in lines]) if one_by_one else rewrite


def detector(_: Path, name: str | None = None, method: str = "probability") -> Work:
    from fairseq_irony import Detector

    work: Work = getattr(Detector.load(name, device=DEVICE), method)
    return work


def pipeline(_: Path) -> Work:
    import transformers

    return partial(transformers.pipeline("text-classification", "FacebookAI/roberta-base", device=DEVICE))


def minilm(_: Path) -> Work:
    """The default detector's encoder with a plain head, in float32, in sorted batches of 32."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = AutoModelForSequenceClassification.from_pretrained(name).to(DEVICE).eval()
    tokenizer = AutoTokenizer.from_pretrained(name)

    @torch.inference_mode()
    def work(lines: list[str]) -> None:
        rows = sorted(tokenizer(lines)["input_ids"], key=len)
        for start in range(0, len(rows), 32):
            inputs = tokenizer.pad({"input_ids": rows[start : start + 32]}, return_tensors="pt").to(DEVICE)
            model(**inputs).logits.softmax(dim=1).tolist()

    return work


def interactive(peer: Path, lines: list[str], ours: bool) -> float:
    """The seconds from fairseq-interactive's asking for its second line to its asking for one past the last."""
    from fairseq_cli import interactive as command

    times = []

    def typed(*_: Any) -> Iterator[list[str]]:
        for line in [lines[0], *lines]:
            times.append(clock())
            yield [line]
        times.append(clock())

    if ours:
        from fairseq_irony import pretrained

        options = ["--user-dir", pretrained.PLUGIN, "--task", "dual_style", "--path", pretrained.REWRITER]
    else:
        length = round(sum(map(len, plain.tokenizer(peer).encode(lines))) / len(lines))
        options = [peer / "bin", "--path", peer / "checkpoint_last.pt", "--min-len", length, "--max-len-b", length]
        options += ["--bpe", "sentencepiece", "--sentencepiece-model", peer / "spm.model"]
    command.buffered_read, sys.argv[1:] = typed, [*map(str, options), *["--cpu"] * (DEVICE == "cpu")]
    with redirect_stdout(io.StringIO()):
        command.cli_main()
    return times[-1] - times[1]


CONTENDERS: dict[str, Callable[[Path], Work]] = {
    "fairseq's generator": fairseq_generator,
    "fairseq's generator, in batches of 1,024": partial(fairseq_generator, batch_size=1024),
    "CTranslate2": ctranslate2_int8,
    "rewrite": rewriter,
    "rewrite --to literal": partial(rewriter, to="literal"),
    "Rewriter": partial(rewriter, one_by_one=True),
    "pipeline": pipeline,
    "MiniLM": minilm,
    "detect": detector,
    "detect large": partial(detector, name="large"),
    "detect --sentences": partial(detector, method="sentences"),
}


def main(name: str, file: Path, peer: Path) -> None:
    lines = file.read_text("utf-8").split("\n")[:-1]
    if name in CONTENDERS:
        work = CONTENDERS[name](peer)
        work(["I hate warming up.", "Oh great, I love it.", "Et une ligne qui réveille la détection des langues."])
        start = clock()
        work(lines)
        seconds = clock() - start
    else:
        seconds = interactive(peer, lines, ours=name == "interactive, ours")
    print(f"\nrate {len(lines) / seconds}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
