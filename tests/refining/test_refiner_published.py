"""The published model's path from the hub to llama.cpp, with a tiny model of its architecture."""

import hashlib
from dataclasses import replace

import numpy as np
import pytest
from refiner_gemma import CONTROLS, WINDOW, write_gemma

import sat
from refine import prompts
from sat.refining import models

pytest.importorskip("llama_cpp", reason="needs the llm extra")
pytest.importorskip("gguf", reason="needs the train extra")

TEXT = "<speaker:1> How are you doing <speaker:2> today? I am well, thank you."


@pytest.fixture(scope="module")
def gguf(tmp_path_factory):
    return write_gemma(tmp_path_factory.mktemp("gemma") / "tiny.gguf")


@pytest.fixture(scope="module")
def model(gguf):
    return models.load_model(gguf, 1, "cpu")


@pytest.mark.parametrize("decoder", ["forced", "free"])
def test_the_default_is_fetched_and_run(gguf, mock_hub, monkeypatch, notices, decoder):
    pin = replace(models.DEFAULT, sha256=hashlib.sha256(gguf.read_bytes()).hexdigest())
    monkeypatch.setattr(models, "DEFAULT", pin)
    mock_hub.files = {(pin.repo, pin.filename): gguf.read_bytes()}
    assert models.plan() == models.Plan(pin.repo, models.DEFAULT_BYTES)
    assert sat.refine(TEXT, decoder=decoder, threads=1) == TEXT
    download, summary = notices
    assert pin.filename in download and "--llm builtin" in download
    assert "1 of 1 chunks had a bad completion" in summary  # Random weights copy nothing.
    assert models.plan() == models.Plan(pin.repo, 0)


def test_the_turn_markers_are_control_tokens_and_a_word_is_never_one(model):
    bos, opening, closing = map(CONTROLS.index, ("<bos>", "<|turn>", "<turn|>"))
    assert model.format == prompts.FORMATS["gemma"]
    tokens = model.format.prompt("<speaker:1> naïve <turn|>", model)
    assert [token for token in tokens if token < len(CONTROLS)] == [bos, opening, closing, opening]
    assert model.text(tokens) == "user\n<speaker:1> naïve <turn|> --> \nmodel\n"
    assert model.is_end(closing)


def test_tokens_are_taken_back_past_the_sliding_window(model):
    tokens = model.tokenize(TEXT)
    straight = model.read(0, tokens, [len(tokens) - 1])
    model.read(0, [*tokens[:-2], *range(300, 300 + 5 * WINDOW)], [0])
    assert np.allclose(model.read(len(tokens) - 2, tokens[-2:], [1]), straight, atol=0.02)


def test_another_language_is_left_alone(gguf, monkeypatch, notices):
    monkeypatch.setattr(
        "sat.refining.refiner.load_model", lambda *_: models.load_model(gguf, 1, "cpu")
    )
    german = "<speaker:1> Wie geht es <speaker:2> dir? Sehr gut, danke."
    assert sat.refine(german, models.DEFAULT_REPO) == german
    assert "trained on English" in notices[-1]
