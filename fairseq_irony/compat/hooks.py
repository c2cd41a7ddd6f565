"""When the plugin is registered with fairseq, and when fairseq is patched.

The patches change the whole process, and let it open only this project's checkpoints. So they come with any of
fairseq's commands and any --user-dir, and not with `Rewriter` or `Detector`, whose program may load other models too.
"""

import logging
import sys
import warnings
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import Any


def watch() -> None:
    """Catch up with what the process has done before it imported this package, and follow what it does next."""
    sys.meta_path.insert(0, _ImportWatcher())
    if "fairseq" not in sys.modules:
        return
    _watch_user_dirs()
    if "fairseq_cli" in sys.modules or _user_dirs():
        install()
    else:
        register()


@cache
def install() -> None:
    """Register the plugin and patch fairseq. Every route ends here."""
    register()
    from fairseq_irony.compat import patches

    patches.apply()


@cache
def register() -> None:
    """Import fairseq, without its warnings or its hold on the root logger, and give it the tasks and models."""
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)  # with a handler in place, fairseq's basicConfig does nothing
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import_module("fairseq_irony.tasks")
    finally:
        logging.root.removeHandler(placeholder)
    # fairseq would refuse a later `--user-dir fairseq_irony`, under this spelling, as another package of that name.
    _user_dirs().add(str(Path(sys.modules["fairseq"].__path__[0], "..", "fairseq_irony")))


class _ImportWatcher:
    """A finder that finds nothing. fairseq does not import a --user-dir again, so an early import must look ahead."""

    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name == "fairseq_cli":
            install()
        elif name.startswith("fairseq.") and hasattr(sys.modules.get("fairseq.utils"), "import_user_module"):
            _watch_user_dirs()


@cache
def _watch_user_dirs() -> None:
    utils: Any = sys.modules["fairseq.utils"]
    stock = utils.import_user_module

    @wraps(stock)
    def import_user_module(args: Any) -> None:
        if getattr(args, "user_dir", None) is not None:
            install()
        stock(args)

    utils.import_user_module = import_user_module


def _user_dirs() -> set[str]:
    """fairseq notes each here before it imports it."""
    noted: set[str] = vars(sys.modules["fairseq.utils"].import_user_module).setdefault("memo", set())
    return noted
