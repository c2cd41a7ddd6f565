"""However the plugin comes to be loaded, fairseq is patched. Each route needs a fresh process."""

import shutil
import sys

import pytest
import torch
from commands import ROOT, assert_refused, run, train_arguments

from fairseq_irony.compat.patches import PATCHES


@pytest.fixture
def user_dir(tmp_path):
    """A user's own, which imports the plugin and then probes fairseq with a checkpoint of a stock architecture."""
    state = torch.load(ROOT / "tests" / "stored" / "format1" / "dual_editor.pt", weights_only=True)
    state["cfg"]["model"]["_name"] = "transformer"
    torch.save(state, tmp_path / "foreign.pt")
    folder = tmp_path / "mine"
    folder.mkdir()
    shutil.copy(ROOT / "tests" / "route_probe.py", folder)
    code = f"import fairseq_irony\nfrom . import route_probe\nroute_probe.report({str(tmp_path)!r})\n"
    (folder / "__init__.py").write_text(code)
    return folder


def verdicts(result):
    return [line for line in result.stdout.splitlines() if line.startswith(("guarded", "exposed"))]


@pytest.mark.parametrize("imports", ["fairseq", "fairseq_irony, fairseq"])
def test_a_user_dir_without_argparse(user_dir, imports):
    code = f"""
import types, {imports}
fairseq.utils.import_user_module(types.SimpleNamespace(user_dir={str(user_dir)!r}))
assert "dual_style" in fairseq.tasks.TASK_REGISTRY
"""
    assert verdicts(run(sys.executable, "-c", code)) == ["guarded"]


def test_hydra(user_dir, english_bin, tmp_path):
    result = run(
        *("fairseq-hydra-train", "--config-dir", ROOT / "examples" / "quickstart", "--config-name", "editor"),
        *(f"common.user_dir={user_dir}", f"task.data={english_bin}", f"hydra.run.dir={tmp_path}"),
        f"checkpoint.restore_file={tmp_path / 'foreign.pt'}",
        check=False,
    )
    assert verdicts(result) == ["guarded"]
    assert_refused(result, "model 'transformer'")


def test_a_spawned_worker(user_dir, english_bin, tmp_path):
    """As fairseq starts one for each GPU: it gets the parsed config, and parses nothing."""
    arguments = train_arguments(english_bin, tmp_path, "dual_editor", 1, "--user-dir", user_dir, "--disable-validation")
    code = """
import multiprocessing, sys
from fairseq import options
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq_cli import train

cfg = convert_namespace_to_omegaconf(options.parse_args_and_arch(options.get_training_parser()))
worker = multiprocessing.get_context("spawn").Process(target=train.main, args=(cfg,))
worker.start()
worker.join()
sys.exit(worker.exitcode)
"""
    assert verdicts(run(sys.executable, "-c", code, *arguments)) == ["guarded"] * 2  # the parent, and the worker
    assert (tmp_path / "checkpoint_last.pt").exists()


def test_the_architecture_page_lists_every_patch():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    assert not [name for _, name, _ in PATCHES if f".{name}`" not in page]
