"""`Rewriter` and `Detector` among Python's other tools."""

import copy
import math
import pickle
import shutil

import numpy as np
import pytest
import toys
from commands import ROOT
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer

from fairseq_irony import Detector, InputError, Rewriter

STORED = ROOT / "tests/stored/format1"
LITERAL, IRONIC = map(list, zip(*toys.ENGLISH.unseen[:3], strict=True))


@pytest.fixture(scope="module")
def rewriter():
    return Rewriter.load(STORED / "dual_editor.pt")


def test_a_pickle_needs_no_file_and_can_be_copied_again(tmp_path):
    path = shutil.copy(STORED / "dual_editor.pt", tmp_path / "model.pt")
    original = Rewriter.load(path)
    pickled = pickle.dumps(original)
    path.unlink()
    assert copy.deepcopy(pickle.loads(pickled)).rewrite(LITERAL) == IRONIC
    with pytest.raises(InputError, match="changed or removed"):
        pickle.dumps(original)


def test_a_bundled_model_is_pickled_by_name(bundled):
    pickled = pickle.dumps(bundled)
    assert len(pickled) < 1000
    twin = pickle.loads(pickled)
    assert twin.candidates(LITERAL) == bundled.candidates(LITERAL)
    assert len(pickle.dumps(twin)) < 1000


def test_it_works_in_a_function_transformer(rewriter):
    step = clone(FunctionTransformer(rewriter.rewrite, kw_args={"to": "literal"}))
    assert step.fit_transform(np.array(IRONIC)) == LITERAL


class NAType:
    """Like pandas' NA, it has no truth value."""

    def __ne__(self, other):
        return self

    def __bool__(self):
        raise TypeError


def test_a_missing_value_comes_back_missing(rewriter):
    column = [None, LITERAL[0], math.nan, np.float32("nan"), NAType(), ""]
    assert rewriter.rewrite(column) == [None, IRONIC[0], None, None, None, ""]
    assert rewriter.candidates([None]) == [None]
    with pytest.raises(TypeError, match=r"texts\[1\] is 5.0"):
        rewriter.rewrite([None, 5.0])


def test_a_detector_is_copied_and_leaves_a_missing_value_missing(capsys):
    detector = Detector.load(STORED / "text_cnn.pt")
    twin = copy.deepcopy(detector)
    missing, *found = twin.probability([None, *IRONIC], progress=True)
    assert math.isnan(missing)
    assert found == detector.probability(IRONIC)
    assert twin.detect([math.nan]) == [None]
    assert "3/3" in capsys.readouterr().err


class Frame:
    """Like a DataFrame, it iterates over its columns' names."""

    columns = ("text",)

    def __iter__(self):
        return iter(self.columns)


@pytest.mark.parametrize("table", [Frame(), {"text": LITERAL}, np.array([LITERAL])])
def test_a_whole_table_is_refused(rewriter, table):
    with pytest.raises(TypeError, match="one column"):
        rewriter.rewrite(table)


def test_progress_is_shown_only_when_asked_for(rewriter, capsys):
    rewriter.rewrite(LITERAL)
    assert not capsys.readouterr().err
    assert rewriter.rewrite([*LITERAL, None] * 100, progress=True) == [*IRONIC, None] * 100
    assert "300/300" in capsys.readouterr().err
