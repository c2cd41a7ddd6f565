"""The models that were named at the start. A request chooses among them by name, and can reach no other."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from fairseq_irony.answers.job import Job
from fairseq_irony.answers.rewrites import rewriting
from fairseq_irony.answers.verdicts import detecting
from fairseq_irony.api.detector import Detector
from fairseq_irony.api.rewriter import Rewriter
from fairseq_irony.errors import InputError
from fairseq_irony.serving.schemas import DetectOptions, Options

Model = TypeVar("Model")
_DEFAULT = "default"
# A rewriter loads its referee and its test of languages when a text first needs them.
_WARM_UP = ["I hate waiting in line.", "Ich warte wirklich nicht gerne stundenlang auf verspätete Züge."]


class Models:
    def __init__(self, rewriters: Mapping[str, Rewriter], detectors: Mapping[str, Detector]) -> None:
        self.rewriters, self.detectors = rewriters, detectors
        # Equal options get the very same job, which is how the batcher knows that their texts can go together.
        self.job = lru_cache(maxsize=256)(self._new_job)

    @classmethod
    def load(
        cls, rewriters: Sequence[str], detectors: Sequence[str], device: str | None, backbones: Sequence[str] = ()
    ) -> "Models":
        """Each is MODEL or NAME=MODEL. With none at all, the bundled one of each kind. A backbone is NAME=DIR."""
        if not rewriters and not detectors:
            rewriters = detectors = [_DEFAULT]
        rewriter_paths, detector_paths = _by_name(rewriters, "--rewriter"), _by_name(detectors, "--detector")
        folders = {name: folder for name, _, folder in (backbone.partition("=") for backbone in backbones)}
        if not all(folder and name in rewriter_paths | detector_paths for name, folder in folders.items()):
            raise InputError("--backbone takes NAME=DIR, where NAME is that of a --rewriter or a --detector")
        models = cls(
            {name: Rewriter.load(path, device, folders.get(name)) for name, path in rewriter_paths.items()},
            {name: Detector.load(path, device, folders.get(name)) for name, path in detector_paths.items()},
        )
        for rewriter in models.rewriters.values():
            rewriter.rewrite(_WARM_UP)
        return models

    def describe(self) -> dict[str, Any]:
        return {
            "rewriters": [{"name": name, "styles": model.styles} for name, model in self.rewriters.items()],
            "detectors": [{"name": name, "labels": model.labels} for name, model in self.detectors.items()],
        }

    def _new_job(self, options: Options) -> Job:
        if isinstance(options, DetectOptions):
            job = detecting(_choose(self.detectors, options.model, "detector"), options.threshold, options.sentences)
        else:
            rewriter = _choose(self.rewriters, options.model, "rewriter")
            detector = None if options.detector is None else _choose(self.detectors, options.detector, "detector")
            job = rewriting(rewriter, options.to, options.force, options.nbest, detector, options.threshold)
        job.answer([])  # refuse bad options now, and not after a wait in the queue
        return job


def _by_name(given: Sequence[str], option: str) -> dict[str, str | None]:
    """A model with no NAME goes by its file's stem, so that clients never see a path. None is the bundled one."""
    paths: dict[str, str | None] = {}
    for model in given:
        named = re.fullmatch(r"([\w-]+)=(.+)", model)
        name, path = named.groups() if named else (Path(model).stem, model)
        if not name:
            raise InputError(f"{option} takes a checkpoint or a bundled model's name, not {model!r}")
        if name in paths:
            raise InputError(f"two models are named {name!r}; name them, as in {option} NAME={path}")
        paths[name] = None if path == _DEFAULT else path
    return paths


def _choose(models: Mapping[str, Model], name: str | None, kind: str) -> Model:
    if not models:
        raise InputError(f"this server was started with no {kind}")
    if name is None:
        return next(iter(models.values()))
    if name not in models:
        raise InputError(f"unknown {kind} {name!r}: this server has {', '.join(map(repr, models))}")
    return models[name]
