"""The two kinds of noise, and the criterion that applies them."""

import pickle
from collections import Counter
from random import Random

import pytest
import torch

from fairseq_irony.criterions.denoise_backtranslate import (
    DenoiseBacktranslate,
    DenoiseBacktranslateConfig,
    backtranslate,
)
from fairseq_irony.data.noise import word_noise
from fairseq_irony.data.style_noise import StyleNoise
from fairseq_irony.text.words import BLANK
from fairseq_irony.tokens.pieces import PAD


def test_the_default_noise_has_the_papers_rates():
    config, size = DenoiseBacktranslateConfig(), 100_000
    noisy = word_noise(range(size), Random(0), config.word_delete, config.word_duplicate, config.word_swap)
    copies = Counter(Counter(noisy).values())
    assert 1 - copies.total() / size == pytest.approx(0.1, abs=0.005)
    assert copies[2] / size == pytest.approx(0.1, abs=0.005)
    # A swap puts the next word ahead of an earlier one, which shows unless that word was deleted.
    ahead = {word for i, word in enumerate(noisy) if word > min(noisy[i : i + 4])}
    assert len(ahead) / size == pytest.approx(0.1 * 0.9, abs=0.005)


def noise_for(first, second):
    things = ["cats", "dogs", "rain", "maths"] * 10
    return StyleNoise([[frame.format(thing).split() for thing in things] for frame in (first, second)], ratio=3.5)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("i hate {} .", "i love {} ."),
        ("i do not like {} .", "i like {} ."),
        ("we saw {}", "we saw {} lol"),
        ("wow {} again", "WOW {} AGAIN"),
    ],
)
def test_style_noise_replaces_drops_inserts_and_recases(first, second):
    noise, lines = noise_for(first, second), [frame.format("rain").split() for frame in (first, second)]
    for style in 0, 1:
        assert {tuple(noise(lines[style], style, Random(seed))) for seed in range(20)} == {tuple(lines[1 - style])}


def dataset_for(task, criterion):
    task.lessons = criterion.lessons
    task.load_dataset("train", epoch=1)
    return task.dataset("train")


def batch_of(criterion, lines, pairs, training=True):
    size = len(lines[0])
    return {"size": size, "lessons": criterion.lessons.of(lines, pairs, range(3, 3 + size), training)}


def test_noise_is_fresh_in_every_epoch_and_repeatable_within_one(build):
    task, _ = build("dual_editor")
    dataset = dataset_for(task, DenoiseBacktranslate(DenoiseBacktranslateConfig(), task))

    def noise_of(epoch, dataset=dataset):
        dataset.set_epoch(epoch)
        batch = dataset.collater([dataset[i] for i in range(len(dataset))])
        noisy = batch["lessons"][0]["own"]["source"]["src_tokens"]
        return {text: row[row != PAD].tolist() for text, row in zip(batch["texts"][0], noisy, strict=True)}

    first, second = noise_of(1), noise_of(2)
    assert first == noise_of(1, pickle.loads(pickle.dumps(dataset)))  # as a spawned worker gets it
    assert first.keys() == second.keys()
    assert sum(first[x] != second[x] for x in first) > 0.9 * len(first)


@pytest.mark.parametrize("arch", ["dual_editor", "dual_transformer"])
def test_the_loss_is_the_weighted_sum_of_the_logged_ones(build, arch):
    task, model = build(arch, dropout=0.0)
    weights = {"denoise": 0.5, "backtranslate": 2.0, "style_noise": 3.0, "pair": 0.25, "keep": 1.5}
    options = {f"{name}_weight": weight for name, weight in weights.items()}
    criterion = DenoiseBacktranslate(DenoiseBacktranslateConfig(label_smoothing=0, **options), task)
    lines = [["we", "hate", "the", "car"], ["we", "love", "the", "car"]]
    sample = batch_of(criterion, [[line] for line in lines], [[lines[::-1]], [lines]])
    model.train()
    assert criterion(model, sample)[2]["backtranslate_count"] == 0

    model.set_num_updates(criterion.cfg.backtranslate_after)
    loss, _, log = criterion(model, sample)
    assert log["backtranslate_count"] == 2
    assert all(log[f"{name}_loss"] > 0 for name in weights)
    assert torch.isclose(loss, sum(weight * log[f"{name}_loss"] for name, weight in weights.items()))
    assert all(module.training for module in model.modules())


def test_a_weight_below_1_takes_that_share_of_the_batch(build):
    task, model = build("dual_editor", dropout=0.0)
    off = dict.fromkeys(["denoise_weight", "backtranslate_weight", "style_noise_weight"], 0)
    criterion = DenoiseBacktranslate(DenoiseBacktranslateConfig(keep_weight=0.3, **off), task)
    lines = [[["we", "hate", "it"]] * 8] * 2
    whole, _, log = criterion(model, batch_of(criterion, lines, [[], []], training=False))
    assert log["keep_count"] == 16
    share, _, log = criterion(model.train(), batch_of(criterion, lines, [[], []]))
    assert log["keep_count"] == 6
    assert torch.isclose(share, whole)


def test_filling_in_and_refilling_teach_the_change_of_style(build):
    task, model = build("dual_editor", encoder_embed_dim=32, encoder_layers=1, encoder_shared_layers=0, dropout=0.0)
    unused = {f"{name}_weight": 0 for name in ("denoise", "backtranslate", "style_noise", "keep")}
    config = DenoiseBacktranslateConfig(**unused, refill_weight=1, fill_in_weight=0.25, backtranslate_after=25)
    criterion, optimizer = DenoiseBacktranslate(config, task), torch.optim.Adam(model.parameters(), 0.005)
    assert criterion.lessons.style_noise.blanked(["i", "hate", "hate", "it"], 0) == ["i", BLANK, "it"]
    dataset, rng = dataset_for(task, criterion), Random(0)
    for update in range(50):
        model.train().set_num_updates(update)
        optimizer.zero_grad()
        criterion(model, dataset.collater([dataset[i] for i in rng.sample(range(len(dataset)), 8)]))[0].backward()
        optimizer.step()
    lines = [f"we {verb} fixing the car today .".split() for verb in ("hate", "love")]
    assert [backtranslate(model, [lines[1 - to]], to)[0] for to in (0, 1)] == lines
