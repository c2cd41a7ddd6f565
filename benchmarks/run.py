"""Speed and memory beside the peers, as Markdown tables. `make bench` runs this."""

import argparse
import re
import shutil
import sys
from pathlib import Path
from random import Random
from typing import Any

import plain_transformer as plain
from timing import hide_avx512, measure, use_gpu

from fairseq_irony import pretrained
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.edits import diff
from fairseq_irony.tokens.batching import available_cores

HERE = Path(__file__).parent
OURS = ["--user-dir", pretrained.PLUGIN, "--task", "dual_style", "--arch", "dual_editor"]
TRAINING = ["--optimizer", "adam", "--lr", 0.001, "--no-save", "--disable-validation"]
NO_LOSS = {name: [f"--{name}-weight", 0] for name in ("denoise", "backtranslate", "style-noise", "keep")}


class Bench:
    def __init__(self, folder: Path, mirrors: list[str], on_gpu: bool) -> None:
        self.folder, self.peer, self.on_gpu = folder, folder / "peer", on_gpu
        self.batch = 1024 if on_gpu else 32  # in training
        where = ["--num-workers", 8] if on_gpu else ["--num-workers", 0, "--cpu"]
        self.training_options = [*TRAINING, "--batch-size", self.batch, *where]
        if not (self.peer / "ct2").exists():
            measure("fairseq-irony", "fetch", "ghosh2016", "sign", "--out", folder / "raw", *mirrors)
            for name in "ghosh2016", "sign":
                measure(sys.executable, HERE.parent / "preprocess" / f"{name}.py", folder / "raw", folder / name)
        # No bundled model learned from these tweets.
        self.tweets = sorted(set(read_lines(folder / "ghosh2016" / "train.literal")))
        Random(1).shuffle(self.tweets)
        if not (self.peer / "ct2").exists():
            plain.build(self.peer, self.tweets)

    def file(self, name: str, lines: list[str]) -> Path:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return self.folder / name

    def many(self, count: int) -> list[str]:
        """Distinct lines, each the halves of two tweets."""
        rng, rows = Random(2), [tweet.split() for tweet in self.tweets]
        halves = (rng.sample(rows, 2) for _ in range(count))
        return [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in halves]

    def race(self, lines: list[str], what: str, ours: list[str], peers: list[str], cores: int = 1) -> None:
        path = self.file("lines.txt", lines)
        for command in "rewrite", "detect":  # their first use fills the cache, and takes more memory
            measure("fairseq-irony", command, self.file("line.txt", lines[:1]))
        found = {name: rate(HERE / "contenders.py", name, path, self.peer, cores=cores) for name in ours + peers}
        for name in ours:
            for peer in peers:
                row(f"{name}, {what}", found[name], peer, found[peer])

    def rewriting(self) -> None:
        if self.on_gpu:
            peers = ["fairseq's generator", "fairseq's generator, in batches of 1,024"]
            return self.race(self.many(20_000), "20,000 lines", ["rewrite"], peers)
        short, long = ([t for t in self.tweets if (len(t.split()) > 15) == over] for over in (False, True))
        for lines, what in (short[:1000], "1,000 short lines"), (long[:400], "400 long lines"):
            self.race(lines, what, ["rewrite", "rewrite --to literal"], ["fairseq's generator", "CTranslate2"])
        self.race(self.tweets[:80], "a line at a time", ["Rewriter", "interactive, ours"], ["interactive, plain"])

    def scaling(self) -> None:
        cores = available_cores()
        self.race(self.tweets[:2000], f"{cores} cores", ["rewrite"], ["CTranslate2"], cores)
        self.race(self.tweets[:2000], f"{cores} cores", ["detect"], ["MiniLM"], cores)

    def detecting(self) -> None:
        self.race(self.tweets[:1000], "1,000 lines", ["detect", "detect --sentences"], ["MiniLM"])

    def large(self) -> None:
        self.race(self.tweets[:200], "200 lines", ["detect large"], ["pipeline"])

    def training(self) -> None:
        """In sentences a second. An update of ours trains both directions, and one of the peers' trains one."""

        def sentences(count: int, updates: int, *options: Any) -> tuple[float, float]:
            per_second, memory = rate(
                HERE / "training_rate.py", *options, *self.training_options, "--max-update", updates
            )
            return count * per_second, memory

        sides = (read_lines(self.folder / "sign" / f"train.literal-ironic.{style}") for style in ("literal", "ironic"))
        pairs = [(a, b) for a, b in zip(*sides, strict=True) if len(diff(a.split(), b.split())) <= 2]
        for side, style in enumerate(("literal", "ironic")):
            self.file(f"pairs/train.literal-ironic.{style}", [pair[side] for pair in pairs])
            self.file(f"unpaired/train.{style}", self.tweets[side::2])
        for name in "pairs", "unpaired":
            measure("fairseq-irony", "binarize", self.folder / name, "--out", self.folder / f"{name}.bin")
        ours = [*OURS, "--criterion", "denoise_backtranslate", *NO_LOSS["style-noise"], *NO_LOSS["keep"]]

        data = plain.binarize(self.peer, "pairs", {"a": [a for a, _ in pairs], "b": [b for _, b in pairs]})
        theirs = sentences(self.batch, 63, data, "--arch", "transformer", *plain.SIZE)
        mine = sentences(
            2 * self.batch, 63, self.folder / "pairs.bin", *ours, *NO_LOSS["denoise"], *NO_LOSS["backtranslate"]
        )
        row("dual_editor, pairs", mine, "fairseq-train", theirs)

        data = plain.monolingual(self.peer, self.tweets[0::2], self.tweets[1::2])
        task = ["--task", "online_backtranslation", "--mono-langs", "a,b", "--valid-lang-pairs", "a-b"]
        theirs = sentences(2 * self.batch, 9, data, *task, "--arch", "transformer", *plain.SIZE)
        mine = sentences(2 * self.batch, 23, self.folder / "unpaired.bin", *ours, "--backtranslate-after", 0)
        row("dual_editor, denoising and back-translation", mine, "online_backtranslation", theirs)

    def starting(self) -> None:
        line = self.file("line.txt", self.tweets[:1])
        commands: dict[str, list[Any]] = {"import fairseq": [sys.executable, "-c", "import fairseq"]}
        commands |= {f"{word}, one line": ["fairseq-irony", word, line] for word in ("rewrite", "detect")}
        commands |= {"--help": ["fairseq-irony", "--help"]}
        runs = [
            min((measure(*command) for _ in range(3)), key=lambda run: run.seconds) for command in commands.values()
        ]
        print("\n| Start | Seconds | Beside `import fairseq` | MB |\n|---|---|---|---|")
        for name, run in zip(commands, runs, strict=True):
            print(f"| {name} | {run.seconds:.2f} | {run.seconds / runs[0].seconds:.2f} | {run.megabytes:.0f} |")

    def growing(self) -> None:
        print("\n| Whole command | 10,000 lines | 100,000 lines | Growth in time |\n|---|---|---|---|")
        runs: dict[str, list[Any]] = {}
        for count in 10_000, 100_000:
            lines, data = self.many(count), self.folder / "many.bin"
            path = self.file("many.txt", lines)
            for side, style in enumerate(("literal", "ironic")):
                self.file(f"many/train.{style}", lines[side::2])
            shutil.rmtree(data, ignore_errors=True)
            training = ["fairseq-train", data, *OURS, "--criterion", "denoise_backtranslate", *self.training_options]
            for name, command in {
                "rewrite --to literal": ["fairseq-irony", "rewrite", "--to", "literal", path],
                "detect": ["fairseq-irony", "detect", path],
                "binarize": ["fairseq-irony", "binarize", self.folder / "many", "--out", data],
                "fairseq-train, 10 updates": [*training, "--max-update", 10],
            }.items():
                runs.setdefault(name, []).append(measure(*command))
        for name, (small, large) in runs.items():
            cells = [f"{run.seconds:.1f} s, {run.megabytes:.0f} MB" for run in (small, large)]
            print(f"| {name} | {cells[0]} | {cells[1]} | {large.seconds / small.seconds:.1f} |")


def rate(*script: Any, cores: int = 1) -> tuple[float, float]:
    run = measure(sys.executable, *script, cores=cores)
    return float(re.findall(r"^rate (\S+)$", run.output, re.MULTILINE)[-1]), run.megabytes


def row(name: str, ours: tuple[float, float], peer: str, theirs: tuple[float, float]) -> None:
    cells = [name, f"{ours[0]:,.0f}", f"{ours[1]:.0f}", peer, f"{theirs[0]:,.1f}", f"{theirs[1]:.0f}"]
    print(f"| {' | '.join(cells)} | {ours[0] / theirs[0]:.1f} |", flush=True)


def main() -> None:
    parts = ["rewriting", "detecting", "large", "scaling", "training", "starting", "growing"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--mirror", action="append", default=[], help="passed on to `fairseq-irony fetch`")
    parser.add_argument("--folder", type=Path, default=Path("runs/bench"))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--avx2", action="store_true", help="hide AVX-512 and VNNI from every contender")
    options = parser.parse_args()
    bench = Bench(
        options.folder.absolute(), [f"--mirror={mirror}" for mirror in options.mirror], options.device == "cuda"
    )
    if options.avx2:
        hide_avx512(bench.folder)
    if bench.on_gpu:
        use_gpu()
    print("| Ours | Lines/s | MB | Peer | Lines/s | MB | Ratio |\n|---|---|---|---|---|---|---|")
    for part in options.only or parts:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
