"""`fairseq-irony prepare`: each step, and the whole command."""

import csv
import json
import signal
import subprocess
import time
from functools import partial
from itertools import product

import pytest
from commands import ENV, assert_refused, irony
from toys import write_lines

from fairseq_irony import InputError
from fairseq_irony.corpus.ledger import Ledger
from fairseq_irony.corpus.paper_form import ABBREVIATIONS, read_abbreviations
from fairseq_irony.corpus.prepare import prepare
from fairseq_irony.corpus.screening import Screen, polar_words
from fairseq_irony.corpus.steps import Steps
from fairseq_irony.data.binarize import binarize
from fairseq_irony.io.dumps import Tweet

SLOTS = [
    ["this morning", "last night", "on Monday", "after work", "at lunch"],
    ["bus", "train", "doctor", "plumber", "courier", "manager"],
]
IRONIC = [f"I just love waiting two hours in the rain for the {who} {when}" for when, who in product(*SLOTS)]
LITERAL = [f"I am sad and angry because the {who} was terrible {when}" for when, who in product(*SLOTS)]
POLAR = polar_words(Steps.polarity)


def screened(text, *skip):
    steps = Steps(frozenset(skip), abbreviations=read_abbreviations(ABBREVIATIONS))
    return Screen(steps, POLAR)(Tweet(text, None, "here"))


def test_a_line_stays_as_typed_and_is_judged_in_the_papers_form():
    typed = "@Sam IDK why u paid $4.50 at 6 pm for #BadCoffee, it’s SOOOO goooood!!! #whatatreat 🙃"
    line = screened(typed.replace("🙃", r"\ud83d\ude43") + " http://t.example/x #mondays")
    assert (line.dropped_by, line.text) == (None, typed)
    assert line.normalised == (
        "<user> i don't know why you paid <number> at <number> for bad coffee , it's so good ! what a treat 🙃"
    )


@pytest.mark.parametrize(
    ("step", "kept"),
    [
        ("mentions", "@Sam"),
        ("inner-hashtags", "#BadCoffee"),
        ("elongated", "soooo"),
        ("repeated", "!!!"),
        ("capitals", "HATE"),
        ("numbers", "$4"),
        ("abbreviations", "tbh"),
        ("urls", "http://t.example/x"),
        ("trailing-hashtags", "mondays"),
    ],
)
def test_each_change_can_be_switched_off(step, kept):
    text = "@Sam tbh I HATE to pay $4 for #BadCoffee at http://t.example/x soooo much!!! #mondays"
    assert kept not in screened(text).normalised.split()
    assert kept in screened(text, step).normalised.split()


@pytest.mark.parametrize(
    ("text", "step"),
    [
        (f"RT @sam: {LITERAL[0]}", "retweets"),
        ("I hate this so much , really ! ! ! #one #two #three #four", "length"),
        ("this is bad " * 14, "length"),
        ("Hoy el autobús ha llegado muy tarde y estoy bastante triste por eso", "english"),
        ("1 2 3 4 5 6 7 8 9 10 11", "english"),
        ("Why is the bus always so terrible when I need to be on time?", "questions"),
        ("The bus leaves from the corner of the street at the same time", "polarity"),
    ],
)
def test_each_filter_drops_its_line_unless_switched_off(text, step):
    def verdict(line):
        return line.dropped_by or line.unfit_if_literal

    assert verdict(screened(text)) == step
    assert verdict(screened(text, step)) != step


def test_a_label_hashtag_labels_the_line_and_never_reaches_the_corpus():
    for text in f"{IRONIC[0]} #Not", f"#sarcasm {IRONIC[0]}", f"{IRONIC[0]} #irony http://t.example/x #bus":
        assert screened(text)[1:4] == (IRONIC[0], None, True)
        assert screened(text, "hashtag-labels")[1:4] == (IRONIC[0], None, None)
    assert screened(f"{LITERAL[0]} and #not fair").ironic is None


@pytest.mark.parametrize("unit", ["a", "aaabbb", "7", "1.", "#hashtag", "#ab ", "🙃", "!?", "@", "<a", "&#", "\\u0000"])
def test_a_monstrous_line_is_dropped_without_a_crash(unit):
    assert screened(unit * (10_000 // len(unit))).dropped_by


def contents(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


def test_the_command_writes_a_corpus_that_binarize_accepts(tmp_path):
    extra = {
        "duplicates": f"@sam {IRONIC[3].upper()}!! #again",
        "excluded": "I am sad and angry because the doctor was terrible at work",
        "rare": "I am sad and angry because the aardvark ate my mandolin and gazebo",
        "length": "=1+1 #sad",
    }
    write_lines(tmp_path / "raw.txt", [*IRONIC, *LITERAL, *extra.values()] + ["too short"] * 1500)
    write_lines(tmp_path / "test.txt", [f"{extra['excluded']} . #not"])
    command = ["prepare", tmp_path / "raw.txt", "--exclude", tmp_path / "test.txt", "--out", tmp_path / "text"]
    result = irony(*command, "--rejected", tmp_path / "rejected.tsv", "--workers", 1)
    written = contents(tmp_path / "text")
    for style, lines in ("ironic", IRONIC), ("literal", LITERAL):
        splits = [written[f"{split}.{style}"].splitlines() for split in ("train", "valid", "test")]
        assert all(splits)
        assert sorted(line for split in splits for line in split) == sorted(lines)
    summary = json.loads(written["prepare.json"])
    assert summary["read"] == 1564
    assert {step: n for step, n in summary["dropped"].items() if n} == dict.fromkeys(extra, 1) | {"length": 1501}
    assert "1,501" in result.stdout
    with (tmp_path / "rejected.tsv").open(newline="") as file:
        rows = {row["where"].split()[-1]: (row["step"], row["text"]) for row in csv.DictReader(file, delimiter="\t")}
    assert [rows[str(number)][0] for number in range(61, 65)] == list(extra)
    assert rows["64"][1] == "'=1+1 #sad"
    binarize(tmp_path / "text", tmp_path / "bin", ("literal", "ironic"), english=True, vocab_size=100)

    assert_refused(irony(*command, check=False), "--overwrite")
    (tmp_path / "text" / "notes.txt").write_text("mine")
    irony(*command, "--overwrite", "--workers", 2)
    assert contents(tmp_path / "text") == written | {"notes.txt": "mine"}


def test_copies_that_are_kept_fall_in_one_split(tmp_path):
    tweets = [Tweet(text + end, ironic, "here") for text in LITERAL for end, ironic in [("", False), ("!", True)] * 2]
    prepare(tweets[::-1], tmp_path / "text", Steps(frozenset(["duplicates"])), None, Ledger(None), [], workers=1)
    written = contents(tmp_path / "text")
    splits = [
        set((written[f"{split}.literal"] + written[f"{split}.ironic"]).replace("!", "").splitlines())
        for split in ("train", "valid", "test")
    ]
    assert sorted(line for split in splits for line in split) == sorted(LITERAL)


def test_a_failed_run_leaves_the_old_corpus_whole(tmp_path):
    def fail(texts):
        raise InputError("no classifier")

    (tmp_path / "train.ironic").write_text("old\n")
    with pytest.raises(InputError, match="no classifier"):
        prepare([Tweet(text, None, "here") for text in IRONIC], tmp_path, Steps(), fail, Ledger(None), [], workers=1)
    assert contents(tmp_path) == {"train.ironic": "old\n"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_corpus(tmp_path, stop):
    command = ["fairseq-irony", "prepare", "/dev/stdin", "--out", tmp_path / "text"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores Ctrl-C
    with subprocess.Popen(command, env=ENV, preexec_fn=interruptible, **pipes) as process:
        print(*IRONIC * 40, sep="\n", file=process.stdin, flush=True)
        while not any(tmp_path.iterdir()):
            assert process.poll() is None
            time.sleep(0.05)
        time.sleep(1)
        process.send_signal(stop)
        # The pipe closes only when the workers have gone too.
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode
    assert not (tmp_path / "text").exists()


def test_mistakes_are_named_before_any_work(tmp_path):
    write_lines(tmp_path / "raw.txt", ["too short", "RT @sam: hello", "also short"])
    command = ["prepare", tmp_path / "raw.txt", "--out", tmp_path / "text"]
    assert_refused(irony(*command, tmp_path / "lost.txt", check=False), "lost.txt")
    assert_refused(irony(*command, "--skip", "englsh", check=False), "'englsh'", "english")
    assert_refused(irony(*command, "--rejected", tmp_path / "raw.txt", check=False), "overwrite an input")
    assert_refused(irony(*command, check=False), "no line is left", "length dropped 2, retweets dropped 1")
    assert [path.name for path in tmp_path.iterdir()] == ["raw.txt"]
