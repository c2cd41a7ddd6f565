"""A pretrained encoder and its tokenizer: from Hugging Face, a folder, or the files in a checkpoint."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from torch import nn

from fairseq_irony.errors import InputError

_ADVICE = "give its folder with --backbone; `fairseq-irony detect --model small` needs no download"


def load_pretrained(name: str, auto_class: str = "AutoModel", advice: str = _ADVICE) -> tuple[nn.Module, Any]:
    """The model and its `tokenizers.Tokenizer`. The network is used only if they are not on this machine."""
    try:
        with _quiet(progress=False):
            return _from_pretrained(name, auto_class, local_files_only=True)
    except (OSError, ValueError) as error:
        if Path(name).exists() or name.startswith(("/", ".")):
            cause = str(error).split("\n")[0] if Path(name).exists() else "no such folder"
            raise InputError(f"{name}: not a backbone that transformers can load: {cause}") from None
    print(f"Downloading {name} from Hugging Face. This happens once.", file=sys.stderr)
    try:
        with _quiet(progress=sys.stderr.isatty()):
            return _from_pretrained(name, auto_class, local_files_only=False)
    except Exception:  # each HTTP client has errors of its own
        raise InputError(f"could not download {name}: check the network and the name, or {advice}") from None


def special_tokens(tokenizer: Any) -> tuple[list[int], list[int]]:
    """Those that stand before a text, and those after it."""
    sample = tokenizer.encode("a")
    text = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
    return sample.ids[: text[0]], sample.ids[text[-1] + 1 :]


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
    encoder = getattr(transformers, auto_class).from_pretrained(name, adapter_kwargs=adapters, **options)
    tokenizer = getattr(transformers.AutoTokenizer.from_pretrained(name, **options), "backend_tokenizer", None)
    # Without its files, transformers makes a tokenizer of special symbols alone.
    if tokenizer is None or tokenizer.get_vocab_size() <= len(tokenizer.get_added_tokens_decoder()):
        raise ValueError("it has no tokenizer.json")
    return _prepared(encoder, tokenizer)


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
