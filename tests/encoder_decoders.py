"""Tiny encoder-decoders with random weights, which know the words of the German toy."""

import string

import torch
import toys

_TEXT = [line for pair in toys.GERMAN.pairs[::7] for line in pair]


def write_t5(folder, seed=0):
    """Like the real one, it normalises its text, and has <unk> for a letter outside its alphabet."""
    from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
    from transformers import T5Config, T5ForConditionalGeneration

    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()])
    tokenizer.decoder = decoders.Metaspace()
    alphabet = list(string.ascii_letters + string.digits + ".,!?:()@#&_-")
    trainer = trainers.BpeTrainer(special_tokens=["<pad>", "</s>", "<unk>"], initial_alphabet=alphabet)
    tokenizer.train_from_iterator(_TEXT, trainer)
    tokenizer.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    sizes = {"d_model": 48, "d_kv": 12, "num_heads": 4, "d_ff": 48, "num_layers": 1}
    config = T5Config(vocab_size=tokenizer.get_vocab_size() + 3, decoder_start_token_id=0, **sizes)
    return _save(folder, tokenizer, T5ForConditionalGeneration, config, seed)


def write_bart(folder):
    """It spells in bytes, has learned positions, and its decoder starts with two tokens."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import BartConfig, BartForConditionalGeneration

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=["<s>", "<pad>", "</s>", "<unk>"], initial_alphabet=alphabet)
    tokenizer.train_from_iterator(_TEXT, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    parts = {"layers": 2, "attention_heads": 2, "ffn_dim": 16}
    sizes = {f"{side}_{part}": size for side in ("encoder", "decoder") for part, size in parts.items()}
    config = BartConfig(vocab_size=tokenizer.get_vocab_size(), d_model=16, init_std=0.3, **sizes)
    return _save(folder, tokenizer, BartForConditionalGeneration, config, 0)


def _save(folder, tokenizer, model_class, config, seed):
    from transformers import PreTrainedTokenizerFast

    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(seed)
    model_class(config).save_pretrained(folder)
    return folder
