"""Labelled tables, and the metrics of a validation."""

from itertools import product

import pytest
import torch
from sklearn import metrics

from fairseq_irony import InputError
from fairseq_irony.classifying import tallies
from fairseq_irony.classifying.splits import read_split
from fairseq_irony.corpus.copies import key
from fairseq_irony.io import labelled
from fairseq_irony.text.view import view


@pytest.fixture
def read(tmp_path):
    def examples(content):
        (tmp_path / "t.csv").write_text(content, encoding="utf-8")
        return labelled.read_examples(tmp_path / "t.csv", "text", "label")

    return examples


@pytest.mark.parametrize(
    "content",
    [
        "text,label\nb,1\n,\n\na,0\n",
        "Tweets\nLabel; Text\n1.0;b\n0;a\n",
        '{"text": "b", "label": 1}\n{"text": "a", "label": "0"}\n',
    ],
)
def test_any_kind_of_table_gives_the_same_examples(read, content):
    examples = read(content)
    assert [example.text for example in examples] == ["b", "a"]
    assert labelled.class_indices(examples, labelled.find_classes(examples)) == [1, 0]


@pytest.mark.parametrize(
    "classes", ["literal ironic", "regular irony", "not_spam junk", "non-ironic ironic", "no yes", "false true"]
)
def test_the_positive_class_comes_second(read, classes):
    negative, positive = classes.split()
    examples = read(f"text,label\na,{positive}\nb,{negative}\nc,{positive.upper()}\n")
    assert labelled.find_classes(examples) == [negative, positive]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,label\na,1\n,0\n", "line 3: the 'text' cell is empty"),
        ('text,label\n"a\nb",1\nc, \n', "line 4: the 'label' cell is empty"),
        ('{"text": "a", "label": null}', "line 1: the 'label' cell is empty"),
        ("text,class\na,1\n", "no column 'label'.*--label-column"),
        ("tweet,label\na,1\n", "no column 'text'.*--text-column"),
        ('{"text": "a", "label": 1}\n{"text": "b"}', "line 2: no field 'label'"),
        ("text,label\na,1\nb,maybe\n", "line 3: unknown label 'maybe'"),
        ("text,label\n", "no rows"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(read, content, cause):
    with pytest.raises(InputError, match=rf"t\.csv.*{cause}"):
        labelled.class_indices(read(content), ["0", "1"])


def test_scores_take_a_decimal_comma_unless_it_is_ambiguous(read):
    *clear, thousands, infinite = read("text;label\na;-2,5\na;−3\na;1,250\na;inf\n")
    assert list(map(labelled.score, clear)) == [-2.5, -3]
    for example in thousands, infinite:
        with pytest.raises(InputError, match="not a number"):
            labelled.score(example)


def test_validation_rows_are_held_out_with_their_copies(read, tmp_path):
    names = ["".join(letters) for letters in product("abcdefgh", repeat=3)]
    examples = read("text,label\n" + "".join(f"line {name},0\nLINE  {name} !,1\n" for name in names))
    train, valid = (read_split(tmp_path / "t.csv", split, lambda _: examples) for split in ("train", "valid"))
    assert sorted(train + valid) == sorted(examples)
    assert 60 < len(valid) < 140
    assert not {e.text.split()[1] for e in train} & {e.text.split()[1] for e in valid}


def test_the_view_hides_who_and_what_is_linked_and_keeps_the_rest():
    text = "@Sam  I’m SO glad &amp; calm\n🙃 #Mondays, 3.5h https://t.example/Ab"
    assert "".join(view(text)) == "@user i'm so glad & calm 🙃 #mondays, 3.5h http"


def test_copies_have_one_key_however_they_were_cleaned():
    assert key("@sam I don't LIKE it!! #not http://t.example/a") == key("i do n't like it .") != key("I like it")
    assert key("🙃") != key("😊")


@pytest.mark.parametrize("classes", [2, 4])
def test_summed_tallies_give_scikit_learns_metrics(classes):
    torch.manual_seed(0)
    targets = torch.randint(classes + 1, (999,)).clamp(max=classes - 1)
    logits = 3 * (torch.randn(999, classes) + torch.nn.functional.one_hot(targets))
    parts = list(map(tallies.tally_classes, logits.split(50), targets.split(50)))
    found = tallies.class_metrics(*(sum(part[name] for part in parts) for name in ("confusion", "histogram")))
    predicted, probabilities = logits.argmax(dim=1), logits.double().softmax(dim=1)
    wanted = [
        metrics.accuracy_score(targets, predicted),
        *metrics.precision_recall_fscore_support(targets, predicted, average="macro")[:3],
        metrics.f1_score(targets, predicted, average=None)[-1],
        metrics.roc_auc_score(targets, probabilities[:, 1] if classes == 2 else probabilities, multi_class="ovr"),
    ]
    assert list(found.values()) == pytest.approx(wanted, abs=2e-4)


def test_cosine_and_mse_on_worked_values():
    tally = tallies.tally_scores(torch.tensor([3.0, 4.0]), torch.tensor([4.0, 3.0]))
    assert tallies.score_metrics(**tally) == pytest.approx({"cosine": 24 / 25, "mse": 1})
