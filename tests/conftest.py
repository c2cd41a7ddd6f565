import opinions
import pytest
import torch
import toys
from hypothesis import settings

from fairseq_irony import Rewriter
from fairseq_irony.data.binarize import binarize

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")
torch.set_num_threads(1)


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
