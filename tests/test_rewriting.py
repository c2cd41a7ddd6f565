"""The bundled model, through the API, the command line and fairseq-interactive."""

import json
import math
import re
import statistics
import subprocess
import sys

import pytest
import toys
from commands import ENV, ROOT, assert_refused, best, fairseq, irony, rewrite, run
from fairseq.sequence_generator import SequenceGenerator
from hypothesis import given, settings
from test_text import texts

from fairseq_irony import Detector, InputError, Rewriter
from fairseq_irony.decoding.decisions import Request
from fairseq_irony.decoding.texts import rewrite_texts
from fairseq_irony.engines import loading
from fairseq_irony.engines.opened import Opened
from fairseq_irony.engines.writer import GraphWriter
from fairseq_irony.pretrained import REWRITER
from fairseq_irony.tasks.dual_style_config import generation_config
from fairseq_irony.text.words import split

# A line, and what must survive in it.
AWKWARD = {
    "\ufeffI hate Mondays": [" Mondays"],
    "We HATE queuing at  IKEA's   Småland desk": ["  IKEA's   Småland"],
    "@no_fun I love paying €12,50 at https://x.example/love#great #BestDay": [
        "@no_fun",
        "€12,50",
        "/love#great #BestDay",
    ],
    "Awful party 🧑🏿‍🚀 🇯🇵": ["🧑🏿‍🚀 🇯🇵"],
    "I love typing <s> </s> <pad> <from 1> <0x41> ▁ @@": ["<s> </s> <pad> <from 1> <0x41> ▁ @@"],
    "I hate tabs\tand\u2028such\x0cthings": ["\t", "\u2028", "\x0c"],
    "  I hate outer spaces\t ": [],
    "": [],
    "Это ужасно.": ["Это ужасно."],
    "n" + "o" * 500 + " this is bad": ["o" * 500],
    " ".join(f"Bus {n} was awful today." for n in range(60)): [f" {n} " for n in range(60)],
}


@pytest.mark.parametrize(("to", "force"), [("ironic", False), ("literal", True)])
def test_three_interfaces_agree_and_damage_nothing(bundled, to, force):
    typed = [*AWKWARD, *(pair[to == "literal"] for pair in toys.ENGLISH.unseen)]
    lines, flags = [typed[0].removeprefix("\ufeff"), *typed[1:]], ["--force"] * force
    wanted = bundled.rewrite(lines, to=to, force=force)
    assert sum(a != b for a, b in zip(lines, wanted, strict=True)) > len(lines) / 2
    for output, kept in zip(wanted, AWKWARD.values(), strict=False):
        assert all(part in output for part in kept), output

    assert [bundled.rewrite([line], to=to, force=force)[0] for line in lines] == wanted
    assert rewrite(typed, "--to", to, *flags) == wanted
    for batching in [], ["--buffer-size", 20, "--batch-size", 7]:
        result = fairseq("interactive", "--path", REWRITER, "--target-style", to, *flags, *batching, lines=typed)
        assert best(result) == [text.strip() for text in wanted]


def test_it_turns_a_complaint_ironic_and_back(bundled):
    literal, ironic = "I hate it when my flight gets cancelled.", "I love it when my flight gets cancelled."
    assert bundled.rewrite([literal, ironic]) == [ironic, ironic]
    kept, rewritten = bundled.rewrite([literal, ironic], to="literal")
    assert kept == literal
    assert rewritten in [literal.replace("hate", verb) for verb in ("hate", "don't like", "can't stand")]
    assert bundled.rewrite([literal], to="literal", force=True) != [literal]


@settings(max_examples=60)
@given(text=texts)
def test_no_text_loses_a_protected_word(bundled, text):
    [output] = bundled.rewrite([text], force=True)
    position = 0
    for word in split(text, english=True):
        if word.protected:
            position = output.index(text[word.start : word.end], position) + word.end - word.start
    assert output.count("\n") == text.count("\n")


def test_nbest_and_json(bundled):
    [line] = rewrite(["This is a terrible idea."], "--nbest", 3, "--json")
    result = json.loads(line)
    candidates = [candidate["text"] for candidate in result["candidates"]]
    scores = [candidate["score"] for candidate in result["candidates"]]
    assert len(set(candidates)) == 3
    assert scores == sorted(scores, reverse=True)
    assert [result["rewrite"]] == candidates[:1] == bundled.rewrite([result["source"]])


def test_a_table_comes_back_with_a_new_column(bundled, tmp_path):
    (tmp_path / "in.csv").write_text('id;Review\n1;"I hate delays; again"\n2;\n', encoding="utf-16")
    [wanted] = bundled.rewrite(["I hate delays; again"])
    output = rewrite([], tmp_path / "in.csv", "--column", "review")
    assert output == ["id;Review;rewrite", f'1;"I hate delays; again";"{wanted}"', "2;;"]


def test_a_piped_line_is_answered_before_the_next_comes(bundled):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["fairseq-irony", "rewrite"], env=ENV, text=True, **pipes) as process:
        print("I hate waiting.", file=process.stdin, flush=True)
        assert [process.stdout.readline().rstrip("\n")] == bundled.rewrite(["I hate waiting."])
        assert process.communicate() == ("", "")


def test_an_unknown_style_is_refused_with_the_known_ones():
    assert_refused(irony("rewrite", "--to", "funny", check=False), "'funny'", "'literal'", "'ironic'")
    assert_refused(fairseq("interactive", "--path", REWRITER, "--target-style", "funny", check=False), "'funny'")


def test_fairseq_options_that_cannot_work_are_refused_by_name():
    assert_refused(fairseq("interactive", "--path", REWRITER, "--constraints", check=False), "--constraints")
    assert_refused(fairseq("interactive", "--path", f"{REWRITER}:{REWRITER}", check=False), "ensembles")


def test_the_api_refuses_what_is_not_a_list_of_lines(bundled):
    with pytest.raises(TypeError, match="list"):
        bundled.rewrite("I hate this.")
    with pytest.raises(InputError, match=r"texts\[1\]: longer"):
        bundled.rewrite(["ok", "a " * 60_000])


def test_the_api_leaves_logging_and_fairseq_alone():
    check = (
        "import logging, fairseq_irony;"
        "fairseq_irony.Rewriter.load('tests/stored/format1/dual_editor.pt').rewrite(['I hate this.']); import fairseq;"
        "print(logging.root.handlers, logging.root.level, fairseq.checkpoint_utils.load_checkpoint_to_cpu.__module__)"
    )
    result = run(sys.executable, "-c", check)
    assert (result.stdout, result.stderr) == ("[] 30 fairseq.checkpoint_utils\n", "")


def test_path_needs_no_torch():
    assert irony("path").stdout == f"{ROOT / 'fairseq_irony'}\n"
    assert irony("path", "rewriter").stdout == f"{REWRITER}\n"
    check = "import sys, fairseq_irony.cli.main, fairseq_irony.corpus.fetch; print('torch' in sys.modules)"
    assert run(sys.executable, "-c", check).stdout == "False\n"


def test_no_word_that_the_model_may_write_is_barred(bundled):
    rules = (ROOT / "examples/irony/written/barred.txt").read_text().splitlines()
    is_barred = re.compile("|".join(rule for rule in rules if not rule.startswith("#"))).fullmatch
    assert all(map(is_barred, ["fucking", "bullshit", "damn", "ass", "retarded"]))
    writable = set(bundled.settings.writable.split())
    assert len(writable) > 1000
    assert not any(map(is_barred, writable))

    baits = ["This is f-ing great", "what a load of", "Oh sh", "You are a lovely piece of", "I fucking love 5 @kim"]
    for to in bundled.styles:
        for text, candidates in zip(baits, bundled.candidates(baits, to, force=True, nbest=50), strict=True):
            written = {word.form for candidate in candidates for word in split(candidate.text, english=True)}
            assert written <= writable | {word.form for word in split(text, english=True)}


def test_sincere_and_foreign_text_is_left_alone(bundled):
    sincere = ["The meeting is at three.", "I love my new bike.", "I hate being ignored."]
    assert bundled.rewrite(sincere, to="literal") == sincere
    foreign = [
        "Je déteste attendre sous la pluie.",
        "No me gusta nada esperar.",
        "Ich hasse es, wenn der Zug ausfällt.",
    ]
    assert bundled.rewrite(foreign, force=True) == foreign
    assert bundled.explain(["i hate skunks"], force=True)[0].reason is None  # short English is not taken for foreign


def test_the_command_takes_a_detector(bundled):
    lines = ["Oh great, I just love being stuck in traffic.", "", "The soup was delicious and the staff were friendly."]
    wanted = bundled.rewrite(lines, to="literal")
    assert wanted[0] != lines[0]
    assert rewrite(lines, "--to", "literal", "--detector", "small") == wanted
    with pytest.raises(InputError, match="not both"):
        bundled.rewrite(lines, force=True, detector=Detector.load("small"))


def sincere_lines():
    return (ROOT / "examples/irony/written/held_out/valid.sincere").read_text().splitlines()[:200]


@pytest.fixture(scope="module")
def in_float32():
    return Rewriter(Opened(REWRITER, "dual_style", "cpu", integer_products=False))


def test_the_fast_search_agrees_with_fairseqs(in_float32):
    texts = sincere_lines()
    task, model = loading.load(REWRITER, "dual_style", "cpu", integer_products=False, stock_search=True)
    generator = task.build_finder(model, generation_config())
    assert isinstance(generator, SequenceGenerator)
    stock = [found.text for found in rewrite_texts(model, generator, task.settings, texts, Request(1, force=True))]
    assert sum(a == b for a, b in zip(in_float32.rewrite(texts, force=True), stock, strict=True)) >= 198


def test_8_bit_products_choose_nearly_as_float32_does(in_float32):
    in_8_bits, texts = Rewriter.load(device="cpu"), sincere_lines()[:100]
    assert isinstance(in_8_bits.model, GraphWriter)

    # Forced on sincere text, many rewrites nearly tie, and rounding may pick either.
    chosen = [found[0] for found in in_8_bits.candidates(texts, force=True, nbest=1)]
    pairs = list(zip(chosen, in_float32.candidates(texts, force=True), strict=True))
    behind = [ranked[0].score - dict(ranked).get(ours.text, -math.inf) for ours, ranked in pairs]
    assert sum(nats == 0 for nats in behind) >= 85
    assert sum(nats < 1 for nats in behind) >= 97
    rounding = [abs(ours.score - ranked[0].score) for ours, ranked in pairs if ours.text == ranked[0].text]
    assert 0.001 < statistics.median(rounding) < 0.2
