"""The scores of rewrites that need no model, and the statistics over them."""

import json
import sys
from random import Random

import numpy as np
import pytest
import toys
from commands import assert_refused, irony, run

from fairseq_irony.evaluation import failures
from fairseq_irony.evaluation.baselines import typical_words
from fairseq_irony.evaluation.cases import Cases
from fairseq_irony.evaluation.compare import compare
from fairseq_irony.evaluation.edit_score import bag_for, edit_score, english_bag
from fairseq_irony.evaluation.fluency import MARGIN, Surprisal, strain
from fairseq_irony.evaluation.measures import Judges, Measures, Shared
from fairseq_irony.evaluation.metrics import g2, h2
from fairseq_irony.evaluation.word_swap import learn_swaps, word_swap

# Sentiment accuracy, BLEU, G2 and H2 in tables 2 and 6 of Zhu et al.
PUBLISHED = [
    *[(48.83, 1.80, 9.38, 3.47), (49.26, 18.78, 30.41, 27.19), (49.56, 2.77, 11.72, 5.25)],
    *[(49.43, 0.26, 3.58, 0.52), (49.73, 76.38, 61.63, 60.24), (49.68, 61.78, 55.40, 55.07)],
    *[(40.87, 1.98, 9.00, 3.78), (49.64, 9.28, 21.46, 15.64), (46.77, 4.85, 15.06, 8.79)],
    *[(48.94, 0.49, 4.90, 0.97), (47.82, 74.31, 59.61, 58.19)],
    (49.09, 62.92, 55.58, 55.15),  # printed as 57.33 and 56.64, which do not follow from the first two
]


@pytest.mark.parametrize(("accuracy", "bleu", "geometric", "harmonic"), PUBLISHED)
def test_g2_and_h2_follow_the_papers_tables(accuracy, bleu, geometric, harmonic):
    assert (g2(accuracy, bleu), h2(accuracy, bleu)) == pytest.approx((geometric, harmonic), abs=0.011)


@pytest.mark.parametrize(
    ("rewrite", "wanted"),
    [
        ("I love the rain", 1),
        ("I hate the rain", 0),
        ("I adore the rain", 0.5),  # it removed the right word, and added another
        ("I love the", (2 / 3 + 1) / 2 * (2 / 3) ** 2),
    ],
)
def test_the_edit_score_on_worked_values(rewrite, wanted):
    source, reference = english_bag("I hate the rain"), english_bag("I love the rain")
    assert edit_score(source, english_bag(rewrite), [reference, source]) == pytest.approx(wanted)
    assert edit_score(source, english_bag(rewrite), [source]) is None


def test_the_edit_scores_words():
    assert english_bag("@al Can’t, won't, didnt; it's http://a.b/c") == {"can", "will", "did", "not", "its"}
    assert bag_for(["Это плохо", "ok"])("Это хорошо") == {"это", "хорошо"}


def test_failures_are_told_from_rewrites():
    def failed(source, rewrite):
        line = failures.spoken(source), failures.spoken(rewrite)
        return failures.is_unchanged(*line), failures.has_new_repetition(*line)

    assert failed("It did n't work .", "it didn’t work!") == (True, False)
    assert failed("so so bad", "so so good") == (False, False)
    assert failed("bad food and bad staff", "good food and good staff") == (False, False)
    assert failed("bad food", "good good food") == (False, True)
    assert failed("get data from tabs by path", "able data able tabs able path") == (False, True)


@pytest.fixture
def files(tmp_path):
    rng = Random(0)
    sources, references = zip(*toys.ENGLISH.shuffled()[:120], strict=True)
    texts = {
        "source": sources,
        "good": [rng.choice([a, b, b, b]) for a, b in zip(sources, references, strict=True)],
        "poor": [text.replace("hate", "like").replace("the", "a") for text in sources],
        "ref0": references,
        "ref1": [text.replace("love", "just adore") for text in references],
    }
    for name, lines in texts.items():
        toys.write_lines(tmp_path / name, lines)
    return tmp_path


def evaluate(files, *options, **keywords):
    outputs, references = [files / "good", files / "poor"], [files / "ref0", files / "ref1"]
    return irony(
        "evaluate", "--source", files / "source", "--output", *outputs, "--reference", *references, *options, **keywords
    )


def test_bleu_and_chrf_equal_sacrebleus_command(files):
    systems = json.loads(evaluate(files, "--metrics", "bleu,chrf,self_bleu", "--json").stdout)["systems"]
    assert list(systems) == ["good", "poor", "(copy)", "(append)", "(word swap)"]
    for name in "good", "poor":
        theirs = run(
            "sacrebleu", files / "ref0", files / "ref1", "-i", files / name, "-m", "bleu", "chrf", "-b", "-w", 4
        )
        assert [systems[name][m]["value"] for m in ("bleu", "chrf")] == pytest.approx(
            json.loads(theirs.stdout), abs=1e-4
        )
    assert systems["(copy)"]["self_bleu"]["value"] == pytest.approx(100)


def test_the_table_marks_real_differences_and_repeats_itself(files):
    text = evaluate(files, "--metrics", "edit,unchanged").stdout
    rows = {line.split()[0]: line for line in text.split("\n\n")[0].split("\n")}
    assert "*" not in rows["good"]
    assert rows["(copy)"].split()[1:] == ["0.0", "±0.0*"]
    assert "append.ironic:love+great+thanks" in text
    assert text == evaluate(files, "--metrics", "edit,unchanged").stdout


def test_metrics_without_a_model_import_no_torch(files):
    arguments = ["evaluate", "--source", "source", "--output", "good", "--reference", "ref0", "--metrics", "bleu,edit"]
    check = (
        f"import os, sys; os.chdir({str(files)!r}); from fairseq_irony.cli.main import app;"
        f"app({arguments}, standalone_mode=False); print('torch' in sys.modules)"
    )
    assert run(sys.executable, "-c", check).stdout.endswith("False\n")


def test_mistakes_are_named(files):
    assert_refused(evaluate(files, "--metrics", "blue", check=False), "'blue'", "bleu")
    assert_refused(evaluate(files, "--to", "polite", check=False), "--judge")
    assert_refused(evaluate(files, "--report", files / "good", check=False), "overwrite an input")
    for name in "ref0", "ref1":
        toys.write_lines(files / name, [""] * 120)
    assert_refused(evaluate(files, check=False), "ref0", "every line is blank")
    toys.write_lines(files / "poor", ["a"] * 7)
    assert_refused(evaluate(files, check=False), "poor has 7 lines", "source has 120")


def test_a_table_gives_the_same_scores_as_its_columns(files):
    columns = [(files / name).read_text().splitlines() for name in ("source", "good", "ref0")]
    rows = ["Text;Rewrite;Reference", *map(";".join, zip(*columns, strict=True)), ";;"]
    (files / "all.csv").write_text("\r\n".join(rows), encoding="utf-16")

    def scores(source, output, reference):
        paths = ["--source", files / source, "--output", f"ours={files / output}", "--reference", files / reference]
        return irony("evaluate", *paths, "--metrics", "edit,bleu", "--json").stdout

    assert scores("all.csv", "all.csv", "all.csv") == scores("source", "good", "ref0")


def test_the_appended_words_are_those_that_people_bring_in():
    sources, references = map(list, zip(*toys.GERMAN.unseen, strict=True))
    cases = Cases(sources, ["förmlich"] * len(sources), [references, [""] * len(sources)])
    assert typical_words(cases, [sources]) == {"förmlich": "Sie können"}


def test_j_is_the_mean_of_a_product_for_each_line():
    vectors = {"a b": [1, 0], "yes b": [0.6, 0.8], "yes b b": [0.8, 0.6], "no b": [1, 0], "": [1, 0]}
    nats = {"a b": [10, 10], "yes b": [16, 10], "yes b b": [16, 10, 5], "no b": [1, 1], "": []}
    judges = Judges(
        in_style=lambda texts, _: ["no" not in text for text in texts],
        sentiment=lambda texts, styles: [
            0.3 if "yes" in t else -0.2 if s == "literal" else -0.1 for t, s in zip(texts, styles, strict=True)
        ],
        vectors=lambda texts: np.array([vectors[text] for text in texts]),
        surprisal=lambda texts: [Surprisal(list(map(hash, text.split())), nats[text]) for text in texts],
    )
    measures = Measures(Shared(Cases(["a b"] * 4, ["ironic"] * 4, []), judges), ["yes b", "yes b b", "no b", ""])
    wanted = {"j": 15, "style": 50, "similarity": 60, "fluency": 50, "senti_acc": 25, "senti_delta": 2.1 / 4}
    scores = compare({"ours": measures}, list(wanted))["ours"]
    assert {name: score.value for name, score in scores.items()} == pytest.approx(wanted)


def test_a_hole_strains_a_line_though_it_makes_it_likelier():
    source = Surprisal([1, 2, 3, 4], [5, 12, 1, 1])
    holed, replaced = Surprisal([1, 3, 4], [5, 12, 1]), Surprisal([1, 9, 3, 4], [5, 14, 1, 1])
    assert sum(holed.nats) < sum(source.nats) < sum(replaced.nats)
    assert strain(source, source) == 0 < strain(source, replaced) < MARGIN < strain(source, holed)


def test_intervals_have_the_binomial_width_and_the_test_is_paired():
    shared = Shared(Cases(["a"] * 400, ["ironic"] * 400, []), None)
    outputs = {"half": ["a", "b"] * 200, "other half": ["b", "a"] * 200, "a few more": ["a"] * 24 + ["a", "b"] * 188}
    scores = compare({name: Measures(shared, lines) for name, lines in outputs.items()}, ["unchanged"])
    first, other, more = (row["unchanged"] for row in scores.values())
    assert (first.high - first.low) / 2 == pytest.approx(196 * 0.5 / 20, abs=0.5)
    assert first.p is None
    assert other.p > 0.9
    assert more.value < first.high
    assert more.p < 0.01


@pytest.mark.parametrize("blank", ["", " \t"])
def test_a_blank_is_no_reference(blank):
    outputs = ["we all just love the long queue", "Super", "nobody rewrote this line"]
    first, second = ["we all just love the long queue", "Super , the train is late once more"], "we all love queues"

    def scores(count, references):
        shared = Shared(Cases(["we hate it"] * count, ["ironic"] * count, references), None)
        row = compare({"ours": Measures(shared, outputs[:count])}, ["bleu", "chrf", "edit"])["ours"]
        return {name: score.value for name, score in row.items()}

    padded = scores(3, [[*first, blank], [second, blank, blank], [blank] * 3])
    assert padded["bleu"] == pytest.approx(100 * np.exp(1 - 15 / 8))  # all matches, in 8 words of 15
    assert padded["chrf"] == pytest.approx(scores(2, [first])["chrf"])
    assert scores(3, [[*first, blank], [blank] * 3]) == pytest.approx(scores(2, [first]))


@pytest.mark.parametrize(
    ("text", "to", "expected"),
    [
        ("I don’t like queues", "ironic", "i like queues"),
        ("I hate queues", "ironic", "i love queues"),
        ("I love queues", "literal", "i hate queues"),
        ("Zebras graze", "literal", "zebras graze"),
    ],
)
def test_the_word_swap_drops_a_negation_or_swaps_one_word(text, to, expected):
    assert word_swap(text, to) == expected


def test_a_swap_is_learned_only_where_it_was_twice_the_only_change():
    pairs = [
        ("bad tea", "fine tea"),
        ("bad day", "fine day"),
        ("bad luck", "what a luck"),
        ("cold tea", "hot tea"),
    ]
    assert learn_swaps(pairs) == {"bad": (2 / 8, "fine")}
