"""Pairs, and the training steps on a very small Llama with SmolLM2's tokenizer."""

import json
import random
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from refiner_models import RIGHT, WRONG, need_training, utterance

from refine import tagged
from refine.prompts import PromptFormat
from refine.training.pairs import Conversation, Pairs, make_pairs
from refine.training.simulation import shift_boundaries
from sat.errors import SatError
from sat.refining import models as language_models
from sat.training import refiner as refiner_training
from sat.training.refiner import DEFAULT_BASE, train_refiner

FORMAT = PromptFormat("", " --> ", 400)


def test_each_flavour_keeps_its_own_words():
    reference = ["how", "are", "you", "fine", "thanks"], list("AAABB")
    hypothesis = ["how", "are", "ewe", "fine", "tanks"], list("77333")
    both = [Conversation(reference, hypothesis)]
    hyp2ora = (
        "<speaker:1> how are <speaker:2> ewe fine tanks",
        "<speaker:1> how are ewe <speaker:2> fine tanks",
    )
    deg2ref = (
        "<speaker:1> how are <speaker:2> you fine thanks",
        "<speaker:1> how are you <speaker:2> fine thanks",
    )
    assert make_pairs(both, FORMAT, "hyp2ora").bodies == [hyp2ora]
    assert make_pairs(both, FORMAT, "deg2ref").bodies == [deg2ref]
    assert make_pairs(both, FORMAT, "both").bodies == [hyp2ora, deg2ref]


@pytest.mark.parametrize(
    ("third", "local", "first_turn"), [("3", True, 10), ("3", False, 16), ("1", True, 16)]
)
def test_the_locality_oracle_leaves_long_errors_among_three_speakers(third, local, first_turn):
    words = [f"w{at}" for at in range(40)]
    right, wrong = "1" * 16 + "2" * 18 + third * 6, "1" * 10 + "2" * 26 + third * 4
    conversation = Conversation((words, list(right)), (words, list(wrong)))
    ((_, completion),) = make_pairs([conversation], FORMAT, "hyp2ora", local).bodies
    assert "".join(tagged.decode(completion)[1]) == ("1" * first_turn).ljust(34, "2") + third * 6


@given(st.lists(st.sampled_from("aaab"), max_size=80), st.integers())
def test_shifts_keep_every_turn(speakers, seed):
    shifted = shift_boundaries(speakers, random.Random(seed), 0.5, 2)
    assert len(shifted) == len(speakers)
    assert [who for who, _ in groupby(shifted)] == [who for who, _ in groupby(speakers)]


def test_a_reference_alone_gives_shifted_prompts_that_survive_their_file():
    reference = [f"w{at}" for at in range(400)], [str(at // 8 % 2) for at in range(400)]
    pairs = make_pairs([Conversation(reference)], FORMAT)
    assert all(FORMAT.holds(prompt) for prompt, _ in pairs.bodies)
    assert sum(prompt != completion for prompt, completion in pairs.bodies) > 3
    assert Pairs.from_jsonl(pairs.to_jsonl()) == pairs


@pytest.fixture(scope="module")
def tokenizer():
    need_training()
    from refine.hf import HfTokenizer

    return HfTokenizer(language_models.find_folder(DEFAULT_BASE)).inner


def small_model(folder, tokenizer, family, **extra):
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "head_dim": 16}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), **sizes, **heads, **extra
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def base(tokenizer, tmp_path_factory):
    return small_model(tmp_path_factory.mktemp("llama"), tokenizer, "llama")


@pytest.fixture
def data(tmp_path):
    other = utterance() | {"hyp_spk": " ".join("11122222211")}
    (tmp_path / "u.json").write_text(json.dumps({"utterances": [utterance(), other]}))
    return tmp_path / "u.json"


def test_the_loss_is_that_of_the_completions_alone(base):
    import torch

    from refine.training.lora import Recipe, Trainer

    batch = [(WRONG, RIGHT), ("<speaker:1> A <speaker:2> b", "<speaker:1> A b")]
    trainer = Trainer(base, Pairs(FORMAT, batch), Recipe(1))
    trainer.model.get_output_embeddings().weight.data *= 30  # So that tokens differ in their loss.
    total = count = 0
    for body, answer in batch:
        prompt = FORMAT.prompt(body, trainer.tokenizer)
        completion = FORMAT.completion(answer, trainer.tokenizer)
        assert trainer.tokenizer.inner.decode(prompt + completion) == f"{body} --> {answer} [eod]"
        labels = torch.tensor([[-100] * len(prompt) + completion])
        loss = trainer.model(torch.tensor([prompt + completion]), labels=labels).loss.item()
        total, count = total + loss * len(completion), count + len(completion)
    assert trainer.loss(batch).item() == pytest.approx(total / count, rel=2e-3)


def test_an_interrupted_run_resumes_to_the_same_checkpoint(base, data, tmp_path, monkeypatch):
    def train(name, step, **changes):
        options = {"base": base, "steps": 5, "batch": 1, "threads": 1} | changes
        return train_refiner(data, tmp_path / name, step, **options)

    def save_then_stop(*arguments, **keywords):
        save(*arguments, **keywords)
        raise KeyboardInterrupt

    data.chmod(0o600)
    for name in ("straight", "stopped"):
        train(name, "pairs")
    save = refiner_training.write_atomic
    with monkeypatch.context() as patch:
        patch.setattr(refiner_training, "SAVE_EVERY", -1)
        patch.setattr(refiner_training, "write_atomic", save_then_stop)
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt):
                train("stopped", "lora")
    assert not (tmp_path / "stopped/checkpoint.safetensors").stat().st_mode & 0o077
    partial = (tmp_path / "stopped/checkpoint.safetensors").read_bytes()
    assert (
        train("stopped", "lora").read_bytes() == train("straight", "lora").read_bytes() != partial
    )
    with pytest.raises(SatError, match="other settings"):
        train("stopped", "lora", rank=4)
    with pytest.raises(SatError, match="other pairs"):
        train("stopped", "pairs", flavour="hyp2ora")


def test_each_quantisation_loads_in_llama_cpp(base, data, tmp_path):
    pytest.importorskip("llama_cpp", reason="needs the llm extra")
    sizes = []
    for step, kind in [(None, "f16"), ("export", "q5_0"), ("export", "q4_0")]:
        gguf = train_refiner(data, tmp_path, step, base=base, steps=1, quantise=kind, threads=1)
        logits = language_models.load_model(gguf, 1, "cpu").read(0, [50, 60, 70], [2])
        if kind == "f16":
            exact = logits
        assert np.corrcoef(logits, exact)[0, 1] > 0.95
        sizes.append(gguf.stat().st_size)
    assert sizes[0] > sizes[1] > sizes[2]


def test_gemma_trains_and_takes_tokens_back_past_its_sliding_window(tokenizer, data, tmp_path):
    layers = {"layer_types": ["sliding_attention", "full_attention"], "sliding_window": 4}
    inputs = {"vocab_size_per_layer_input": len(tokenizer), "hidden_size_per_layer_input": 4}
    gemma = small_model(tmp_path / "gemma", tokenizer, "gemma4_text", **layers, **inputs)
    with pytest.raises(SatError, match="convert_hf_to_gguf"):
        train_refiner(data, tmp_path / "run", base=gemma, steps=1, threads=1)
    model, tokens = language_models.load_model(tmp_path / "run/merged", 1, "cpu"), range(50, 70)
    straight = model.read(0, list(tokens), [19])
    model.read(0, [*tokens[:12], *range(100, 110)], [0])
    assert np.corrcoef(model.read(12, list(tokens[12:]), [7]), straight)[0, 1] > 0.999


@pytest.mark.parametrize(
    ("step", "first"), [("lora", "pairs"), ("merge", "lora"), ("export", "merge")]
)
def test_a_step_names_the_one_that_it_needs(tmp_path, step, first):
    need_training()
    with pytest.raises(SatError, match=f"run --step {first} first"):
        train_refiner([], tmp_path, step)
