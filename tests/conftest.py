import inspect
import os
import re
import shutil
from functools import cache

import opinions
import pytest
import torch
import toys
from commands import ROOT
from hypothesis import settings
from selenium import webdriver

from fairseq_irony import Rewriter
from fairseq_irony.data.binarize import binarize

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")
torch.set_num_threads(1)

# A command that trains, as the tests spell it: a program, or "train" or "distill" as the first of its arguments.
TRAINING_COMMAND = re.compile(
    r"""
    "(fairseq-train | fairseq-hydra-train | torchrun | examples/quickstart/run.sh)"
    | from[ ]fairseq_cli[ ]import[ ]train
    | (irony\( | fairseq\( | \*\( | \[ | "fairseq-irony",) \s* "(train | distill)",
    """,
    re.VERBOSE,
)


@cache
def starts_training(function):
    """Whether a function of the tests names such a command, or uses a helper that does."""
    if not inspect.getfile(function).startswith(str(ROOT / "tests")):
        return False
    names = function.__code__.co_names
    used = [function.__globals__.get(name) for name in names]
    used += [vars(module).get(name) for module in used if inspect.ismodule(module) for name in names]
    helpers = [helper for helper in used if inspect.isfunction(helper) and helper is not function]
    return bool(TRAINING_COMMAND.search(inspect.getsource(function))) or any(map(starts_training, helpers))


@pytest.hookimpl(tryfirst=True)  # before -m selects by marker
def pytest_collection_modifyitems(items):
    """Mark each test that trains, by itself or in a fixture. `make quick` leaves those out."""
    for item in items:
        fixtures = [definitions[-1].func for definitions in item._fixtureinfo.name2fixturedefs.values()]
        if any(map(starts_training, [item.function, *fixtures])):
            item.add_marker(pytest.mark.trains)


@pytest.fixture(scope="session")
def bundled():
    return Rewriter.load()


@pytest.fixture(scope="session")
def english_bin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("english")
    binarize(toys.ENGLISH.write(folder / "text"), folder / "bin", toys.ENGLISH.styles, english=True, vocab_size=300)
    return folder / "bin"


@pytest.fixture(scope="session")
def toy_classifier(english_bin):
    """It learns from the two styles' own files."""
    folder = english_bin.with_name("classifier")
    small = ["--embed-dim", 16, "--filters", 8, "--max-epoch", 3]
    opinions.train(english_bin.with_name("text"), folder, "text_cnn", "--labels", "literal,ironic", *small)
    return folder / "checkpoint_last.pt"


@pytest.fixture
def build(english_bin):
    """Makes a task on the English toy, and an untrained model."""
    from fairseq.models import MODEL_DATACLASS_REGISTRY
    from omegaconf import OmegaConf

    from fairseq_irony.tasks.dual_style import DualStyleTask
    from fairseq_irony.tasks.dual_style_config import DualStyleConfig

    def make(arch, task_options=(), **sizes):
        torch.manual_seed(0)
        resolved = {"best_metric": "loss", "maximize_best_metric": False, "start_from": None, "save_dir": None}
        options = resolved | dict(task_options)
        task = DualStyleTask(DualStyleConfig(data=str(english_bin), seed=1, tensorboard_logdir=None, **options))
        config = MODEL_DATACLASS_REGISTRY[arch](_name=arch, **sizes)
        return task, task.build_model(OmegaConf.structured(config)).eval()

    return make


@pytest.fixture
def browser(tmp_path):
    programs = [shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")]
    if not all(programs) and not os.environ.get("CI"):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    quiet = [
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
    ]
    as_root = ["no-sandbox"] * (os.geteuid() == 0)
    for flag in ["headless", "disable-gpu", "disable-dev-shm-usage", f"user-data-dir={tmp_path}", *quiet, *as_root]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(programs[1])) as driver:
        yield driver
