"""A pretrained encoder and its tokenizer: from Hugging Face, a folder, or the files in a checkpoint."""

import errno
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from torch import nn

from fairseq_irony.checkpoints.paths import is_folder
from fairseq_irony.checkpoints.sanity import first_not_finite
from fairseq_irony.errors import InputError

_ADVICE = "give its folder with --backbone; the default detector needs no download"


class _Incomplete(Exception):
    """A file is not there, which a download may mend."""


class _NoTokenizer(_Incomplete):
    """A download may not have reached it, or the model may have none."""


def load_pretrained(name: str, auto_class: str = "AutoModel", advice: str = _ADVICE) -> tuple[nn.Module, Any]:
    """The model and its `tokenizers.Tokenizer`. The network is used only if they are not on this machine."""
    if not name:
        raise InputError(f"this model was trained on a backbone from a folder: {advice}")
    if is_folder(name) and not Path(name).is_dir():
        raise InputError(f"{name}: no such folder; {advice}")
    try:
        with _quiet(progress=False):
            return _from_pretrained(name, auto_class, local_files_only=True)
    except _Incomplete as error:
        if is_folder(name):
            raise InputError(f"{name}: {error}") from None
    owner, slash, _ = name.partition("/")
    if slash and Path(owner).is_dir():  # a mistyped models/bert must not fetch a stranger's model of that name
        raise InputError(f"{name}: no such folder in {Path(owner).absolute()}; to download it, run from elsewhere")
    return _download(name, auto_class, advice)


def _download(name: str, auto_class: str, advice: str) -> tuple[nn.Module, Any]:
    print(f"Downloading {name} from Hugging Face. This happens once.", file=sys.stderr)
    try:
        with _quiet(progress=sys.stderr.isatty()):
            return _from_pretrained(name, auto_class, local_files_only=False)
    except _NoTokenizer as error:
        raise InputError(f"{name}: {error}") from None
    except _Incomplete as error:
        if getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS):
            raise InputError(f"could not store {name} in Hugging Face's cache: {error.__cause__}") from None
        raise InputError(f"could not download {name}: check the network and the name, or {advice}") from None


def to_files(encoder: Any, tokenizer: Any) -> dict[str, str]:
    """What rebuilds both, given the encoder's weights."""
    return {"config": encoder.config.to_json_string(), "tokenizer": tokenizer.to_str()}


def from_files(files: dict[str, str]) -> tuple[nn.Module, Any]:
    from tokenizers import Tokenizer
    from transformers import AutoConfig, AutoModel

    # These keys can name code to download and run.
    unsafe = ("_", "auto_map", "attn_implementation", "experts_implementation", "quantization_config")
    config = {key: value for key, value in json.loads(files["config"]).items() if not key.startswith(unsafe)}
    with _quiet(progress=False):
        encoder = AutoModel.from_config(AutoConfig.for_model(**config), trust_remote_code=False)
    return _prepared(encoder, Tokenizer.from_str(files["tokenizer"]))


def _from_pretrained(name: str, auto_class: str, local_files_only: bool) -> tuple[nn.Module, Any]:
    import transformers

    options = {"local_files_only": local_files_only, "trust_remote_code": False}
    # Where peft is installed, transformers would ask the hub for its adapters even so.
    adapters = {"local_files_only": local_files_only}
    try:
        model, loading = getattr(transformers, auto_class).from_pretrained(
            name, adapter_kwargs=adapters, output_loading_info=True, ignore_mismatched_sizes=True, **options
        )
    except Exception as error:  # each file format and HTTP client has errors of its own
        raise _explained(error, name, local_files_only) from error
    # transformers draws missing weights at random.
    if missing := sorted(filter(_is_used, loading["missing_keys"])):
        raise InputError(
            f"{name}: lacks {len(missing)} of the weights of a {type(model).__name__}, such as {missing[0]}"
        )
    if loading["mismatched_keys"]:
        raise _damaged(name, "its weights are not of the sizes in config.json")
    if key := first_not_finite({key: weight for key, weight in model.state_dict().items() if _is_used(key)}):
        raise _damaged(name, f"the weights of {key} are not finite")
    return _prepared(model, _fast_tokenizer(name, options))


def _is_used(weight: str) -> bool:
    """Most files lack the pooler. While a checkpoint loads, no weights are drawn, so it may hold anything."""
    return "pooler" not in weight.split(".")


def _fast_tokenizer(name: str, options: dict[str, bool]) -> Any:
    from transformers import AutoTokenizer

    try:
        tokenizer = getattr(AutoTokenizer.from_pretrained(name, **options), "backend_tokenizer", None)
    except Exception as error:
        if _is_garbled(error):
            raise _damaged(name, f"its tokenizer: {_first_line(error)}") from None
        if isinstance(error, OSError) and not options["local_files_only"]:
            raise _Incomplete from error
        tokenizer = None
    # Without its files, transformers makes a tokenizer of special symbols alone.
    if tokenizer is None or tokenizer.get_vocab_size() <= len(tokenizer.get_added_tokens_decoder()):
        raise _NoTokenizer("it has no fast tokenizer (tokenizer.json), which this program needs")
    return tokenizer


def _explained(error: Exception, name: str, local_files_only: bool) -> Exception:
    """What a failure to load the weights or their config means."""
    if _is_garbled(error):
        return _damaged(name, _first_line(error))
    unloadable = f"not a backbone that transformers can load: {_first_line(error)}"
    if isinstance(error, ValueError):  # an unknown architecture, or one of another kind
        return InputError(f"{name}: {unloadable}")
    if local_files_only and not isinstance(error, OSError):
        return _damaged(name, _first_line(error))
    return _Incomplete(unloadable)


def _is_garbled(error: BaseException | None) -> bool:
    """Whether a file could not be parsed. transformers wraps some of these errors in the one for a missing file."""
    from safetensors import SafetensorError

    while error and not isinstance(error, json.JSONDecodeError | UnicodeDecodeError | SafetensorError):
        error = error.__cause__ or (error.__context__ if isinstance(error, OSError) else None)
    return error is not None


def _damaged(name: str, cause: str) -> InputError:
    if is_folder(name):
        return InputError(f"{name}: damaged: {cause}")
    from huggingface_hub.constants import HF_HUB_CACHE

    cached = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    return InputError(f"{cached}: this copy of {name} is damaged ({cause}); delete the folder to download it again")


def _first_line(error: Exception) -> str:
    return str(error).strip().split("\n")[0].split(". ")[0]


def _prepared(encoder: Any, tokenizer: Any) -> tuple[nn.Module, Any]:
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # a typed </s> is text
    return encoder.float(), tokenizer


@contextmanager
def _quiet(progress: bool) -> Iterator[None]:
    """transformers would list the language-model weights that an encoder does not use."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if bars and not progress:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
