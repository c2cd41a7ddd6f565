"""A rewriter's stored settings: changing them for one run, storing new ones, and handing them on."""

from dataclasses import replace

import pytest
import toys
from commands import PLUGIN, ROOT, best, fairseq, irony, run
from fairseq.tasks import setup_task
from omegaconf import OmegaConf

from fairseq_irony import InputError, Rewriter
from fairseq_irony.checkpoints.loading import load_models
from fairseq_irony.data.binarize import binarize
from fairseq_irony.tasks.dual_style_config import generation_config

EDITOR, TRANSFORMER = (ROOT / f"tests/stored/format1/dual_{name}.pt" for name in ("editor", "transformer"))
LINE, IRONIC = toys.ENGLISH.unseen[0]


def generate(path=EDITOR, overrides=None, search=(), **options):
    """The steps of fairseq-interactive."""
    task = setup_task(OmegaConf.create({"_name": "dual_style", **options}))
    models, _, _ = load_models([str(path)], overrides, task)
    return task, task.build_generator(models, generation_config(**dict(search))).answer([LINE])[0][0].text


def test_each_setting_acts_when_generating(tmp_path):
    assert generate()[1] == IRONIC
    assert generate(keep_thresholds="0.5,0")[1] == LINE
    (tmp_path / "words").write_text("zebra")
    assert "love" not in generate(writable_words=str(tmp_path / "words"))[1]
    assert generate(max_words=2)[0].vocabulary.gaps == 3
    task, _ = generate(search_margin=0.5)
    assert task.build_finder(Rewriter.load(EDITOR).model, generation_config()).margin == 0.5


def test_the_command_takes_a_setting():
    assert best(fairseq("interactive", "--path", EDITOR, "--keep-thresholds", "0.5,0", lines=[LINE])) == [LINE]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text_rules": "none"}, "--text-rules cannot change"),
        ({"styles": "a,b"}, "--styles literal,ironic"),
        ({"keep_thresholds": "0.5,2"}, "two probabilities"),
        ({"path": TRANSFORMER, "keep_thresholds": "0.9,0.9"}, "--keep-thresholds needs a dual_editor"),
        ({"path": TRANSFORMER, "threshold": 0.9}, "--threshold needs a dual_editor"),
        ({"search_margin": 1, "stock_search": True}, "--search-margin acts only"),
        ({"valid_lines": 5}, "--valid-lines is an option of training"),
        ({"search": {"unkpen": 1}}, "--unkpen"),
        ({"overrides": {"keep_thresholds": "0,0"}}, "give --keep-thresholds instead"),
        ({"overrides": {"beam": 2}}, "give --beam instead"),
        ({"overrides": {"colour": 2}}, "no option 'colour'"),
    ],
)
def test_an_option_that_cannot_act_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        generate(**options)


def test_stored_settings_and_the_vocabulary_survive_fine_tuning(tmp_path):
    start, words = tmp_path / "start.pt", tmp_path / "words"
    words.write_text("love hate")
    settings = ["--keep-thresholds", "0.7,0.6", "--search-margin", 1, "--writable-words", words, "--max-words", 20]
    irony("export", EDITOR, "--out", start, *settings)
    before = Rewriter.load(start)
    assert before.settings == replace(
        Rewriter.load(EDITOR).settings,
        keep_thresholds=(0.7, 0.6),
        search_margin=1,
        writable="hate love",
        max_words=20,
    )

    text = toys.ENGLISH.write(tmp_path / "text")
    binarize(text, tmp_path / "bin", toys.ENGLISH.styles, english=True, vocab_size=60)  # another vocabulary
    command = [
        *("fairseq-train", tmp_path / "bin", *PLUGIN[:2], "--finetune-from-model", start, "--search-margin", 2),
        *("--criterion", "denoise_backtranslate", "--optimizer", "adam", "--lr", 1e-5, "--batch-size", 8),
        *("--save-dir", tmp_path / "run", "--disable-validation"),
    ]
    run(*command, "--max-update", 1)
    start.unlink()
    run(*command, "--max-update", 2)  # it resumes without the file
    after = Rewriter.load(tmp_path / "run/checkpoint_last.pt")
    assert after.settings == replace(before.settings, search_margin=2)
    assert after.model.vocabulary.pieces == before.model.vocabulary.pieces
    assert (after.model.updates, after.rewrite([LINE])) == (2, [IRONIC])


def test_fine_tuning_refuses_other_sizes(build):
    start = {"start_from": str(EDITOR), "save_dir": "nowhere"}
    with pytest.raises(InputError, match=r"--encoder-embed-dim is 16 in .*, not 64"):
        build("dual_editor", start, encoder_embed_dim=64)
    with pytest.raises(InputError, match="is a dual_editor"):
        build("dual_transformer", start)
