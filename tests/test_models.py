from random import Random

import pytest
import torch

from fairseq_irony import InputError
from fairseq_irony.decoding.decisions import Request
from fairseq_irony.decoding.generator import PenalisedSearch
from fairseq_irony.decoding.texts import rewrite_texts
from fairseq_irony.models.stack import MASKED
from fairseq_irony.tasks.dual_style_config import generation_config
from fairseq_irony.text.edits import apply

ARCHS = ["dual_editor", "dual_transformer"]
WORDS = ["i", "hate", "love", "the", "car", "zebra", ",", "today"]


def storages(layer):
    return {parameter.data_ptr() for parameter in layer.parameters()}


def teacher_force(model, source, tokens):
    """Log-probabilities (T, V) of the symbol after each prefix of `tokens`."""
    previous = torch.tensor([[model.vocabulary.eos(), *tokens[:-1]]])
    return model(previous, **model.net_input([source], 0, 1))[0][0].log_softmax(dim=-1)


@pytest.mark.parametrize(
    ("arch", "encoder", "decoder"),
    [
        ("dual_transformer", [False, False, True, True], [True, True, False, False]),
        ("dual_editor", [False, False, True, True], [True, False]),
    ],
)
def test_shared_layers_are_the_same_tensors_and_the_others_are_not(build, arch, encoder, decoder):
    _, model = build(arch)
    for side, shared in (model.encoder, encoder), (model.decoder, decoder):
        for first, second, same in zip(side.layers.of(0), side.layers.of(1), shared, strict=True):
            assert storages(first) == storages(second) if same else not storages(first) & storages(second)
    assert model.encoder.embed.table.weight.size(1) == 128


@pytest.mark.parametrize("arch", ARCHS)
def test_a_direction_trains_its_own_layers_and_the_shared_ones(build, arch):
    _, model = build(arch)
    source = ["i", "hate", "the", "car"]
    tokens = model.notation.target_tokens(source, ["i", "love", "the", "car"])
    teacher_force(model, source, tokens)[range(len(tokens)), tokens].sum().backward()
    for side, used in (model.encoder, 0), (model.decoder, 1):
        assert all(layer.fc1.weight.grad.any() for layer in side.layers.of(used))
        assert all(parameter.grad is None for parameter in side.layers.own[1 - used].parameters())


@pytest.mark.parametrize("arch", ARCHS)
def test_any_rewrite_is_legal_and_reads_back(build, arch):
    _, model = build(arch)
    rng = Random(0)
    for _ in range(60):
        source, rewrite = (rng.choices(WORDS, k=rng.randint(0, 7)) for _ in range(2))
        tokens = model.notation.target_tokens(source, rewrite)
        assert apply(source, model.notation.read_tokens(source, tokens)) == rewrite
        assert teacher_force(model, source, tokens)[range(len(tokens)), tokens].min() > MASKED / 2


def test_the_editor_can_write_only_well_formed_edits(build):
    _, model = build("dual_editor")
    vocabulary = model.vocabulary

    def legal(*symbols):
        tokens = [vocabulary.index(symbol) for symbol in (*symbols, "</s>")]
        lprobs = teacher_force(model, ["i", "hate", "<url>", "today"], tokens)[-1]
        return {vocabulary[i] for i in (lprobs > MASKED / 2).nonzero().flatten()}

    assert legal() == {"</s>", *(f"<from {gap}>" for gap in range(5))}
    assert legal("<from 1>") == {"<to 1>", "<to 2>"}
    assert legal("<from 3>") == {"<to 3>", "<to 4>"}
    assert all(s.startswith(("▁", "<0x20>")) for s in legal("<from 1>", "<to 1>"))
    after_edit = legal("<from 1>", "<to 2>", "▁love")
    assert {s for s in after_edit if " " in s} == {"<from 3>", "<from 4>"}
    assert "</s>" in after_edit
    assert not after_edit & {"<url>", "<unk>", "<pad>", "<s>"}


@pytest.mark.parametrize("arch", ARCHS)
def test_incremental_scores_in_a_padded_batch_equal_teacher_forcing(build, arch):
    task, model = build(arch)
    sources = [["i", "hate", "the", "car", "today"], ["zebra"], ["love", "the", "zebra"]]
    generator = super(type(task), task).build_generator([model], generation_config(beam=3, max_len_b=6))
    outputs = generator.generate([model], {"net_input": model.net_input(sources, 0, 1)})
    for source, hypotheses in zip(sources, outputs, strict=True):
        tokens = hypotheses[0]["tokens"].tolist()
        forced = teacher_force(model, source, tokens)[range(len(tokens)), tokens]
        assert torch.allclose(forced, hypotheses[0]["positional_scores"], atol=1e-2)


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("options", [{}, {"sampling": True}, {"sampling": True, "sampling_topp": 0.5}])
def test_even_an_untrained_model_keeps_protected_text(build, arch, options):
    task, model = build(arch)
    finder = task.build_finder(model, generation_config(**options))
    texts = ["I hate @the_car at 5:30\tand https://example.org/the/car 👍🏽", "car"]
    results = rewrite_texts(model, finder, task.settings, texts, Request(1, force=True, nbest=5))
    for candidate in results[0].candidates:
        assert all(kept in candidate.text for kept in ("@the_car", "5:30", "\t", "https://example.org/the/car", "👍🏽"))
    assert all(candidate.text.strip() and "\n" not in candidate.text for candidate in results[1].candidates)


def test_the_repetition_penalty_spares_what_the_source_repeats(build):
    task, _ = build("dual_transformer")
    the, car, bus = (task.vocabulary.index(piece) for piece in ("▁the", "▁car", "▁bus"))

    class Echo:
        def step(self, step, lprobs, *_):
            return lprobs

    search = PenalisedSearch(Echo(), task.vocabulary, repetition_penalty=1.5)
    search.begin(torch.tensor([[the, car, the]]))
    prefix = torch.tensor([[search.eos, the, car, bus, bus]])
    lprobs = search.step(4, torch.zeros(1, 1, len(task.vocabulary)), None, prefix, torch.tensor([0]))[0, 0]
    assert lprobs[[the, car, bus]].tolist() == [0, -1.5, -1.5]
    assert lprobs.count_nonzero() == 2


@pytest.mark.parametrize("stock", [False, True])
def test_a_long_sure_rewrite_is_not_crowded_out_by_short_unlikely_ones(build, monkeypatch, stock):
    task, model = build("dual_transformer", {"stock_search": stock})
    sure = model.notation.target_tokens([], "we love fixing the car and the bike and the bus today".split())

    def logits(prefix, *_):
        scores = torch.full((len(prefix), 1, len(task.vocabulary)), -20.0)
        scores[:, 0, task.vocabulary.eos()] = -5  # the runner-up at every step
        scores[:, 0, sure[min(prefix.size(1), len(sure)) - 1]] = 0
        return scores[..., model.decoder.symbols]

    monkeypatch.setattr(model.decoder, "logits", logits)
    finder, text = (
        task.build_finder(model, generation_config()),
        "we hate fixing the car and the bike and the bus today",
    )
    [found] = rewrite_texts(model, finder, task.settings, [text], Request(1))
    assert found.text == "we love fixing the car and the bike and the bus today"


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("options", [{}, {"sampling": True}])
def test_even_an_untrained_model_brings_in_only_writable_words(build, tmp_path, arch, options):
    (tmp_path / "words").write_text("Love\nzebra\n")  # pieces of the second could spell other words
    task, model = build(arch, {"writable_words": str(tmp_path / "words")})
    finder, texts = task.build_finder(model, generation_config(beam=20, **options)), ["we hate the car today", "bus"]
    results = rewrite_texts(model, finder, task.settings, texts, Request(1, force=True, nbest=20))
    for text, (*_, candidates) in zip(texts, results, strict=True):
        assert {word for c in candidates for word in c.text.split()} <= {*text.split(), "love", "zebra"}


def test_a_bert_start_gives_berts_own_states(build, tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizerFast

    names = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "we", "hate", "the", "car"]
    (tmp_path / "vocab.txt").write_text("\n".join(names))
    BertTokenizerFast.from_pretrained(tmp_path).save_pretrained(tmp_path)
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4, "initializer_range": 0.3}
    bert = BertModel(BertConfig(vocab_size=len(names), num_hidden_layers=3, **sizes)).eval()
    bert.save_pretrained(tmp_path)
    with pytest.raises(InputError, match=r"--encoder-embed-dim is 32 in .*, not 64"):
        build("dual_editor", bert_path=str(tmp_path), encoder_embed_dim=64)
    assert len(build("dual_editor", bert_path=str(tmp_path))[1].encoder.layers.of(0)) == 3
    _, model = build("dual_editor", bert_path=str(tmp_path), encoder_layers=2, encoder_shared_layers=1)
    wanted = bert(torch.tensor([[2, 5, 6, 7, 8, 3]]), output_hidden_states=True).hidden_states[2]
    for style in 0, 1:
        assert torch.allclose(model.encode(model.net_input([names[5:]], style, 1 - style))["states"], wanted, atol=1e-3)
