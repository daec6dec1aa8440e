"""The builtin network's recipe, on the example's two voices."""

import numpy as np
import pytest

import sat
from kaldi_stage.embedding import BUILTIN, Embedder, same_network
from kaldi_stage.types import RATE, ModelError
from kaldi_stage.xvector.simulate import simulate
from sat.audio import open_recording
from sat.formats.rttm import read_rttm


@pytest.fixture(scope="module")
def voices(example):
    (turns,) = read_rttm(example.with_suffix(".rttm")).values()
    parts = {}
    with open_recording(example) as recording:
        for turn in turns:
            said = recording.samples[round(turn.start * RATE) : round(turn.end * RATE)]
            parts.setdefault(turn.speaker, []).append(said)
    return {name: np.concatenate(said) for name, said in parts.items()}


@pytest.fixture
def training(monkeypatch):
    pytest.importorskip("torch", reason="needs the train extra")
    pytest.importorskip("onnx", reason="needs the train extra")
    from kaldi_stage.xvector import training

    monkeypatch.setattr(training, "BATCH", 8)
    monkeypatch.setattr(training, "CHECKPOINT_STEPS", 2)
    return training


def test_a_simulated_conversation_is_loud_where_its_turns_say(voices):
    talk = simulate(np.random.default_rng(0), voices, 30, room=False)
    speech = np.zeros(len(talk.samples), bool)
    for start, end, _ in talk.turns:
        speech[round(start * RATE) : round(end * RATE)] = True
    assert {name for _, _, name in talk.turns} == set(voices)
    assert talk.samples[speech].std() > 4 * talk.samples[~speech].std()


def test_an_interrupted_run_resumes_to_the_same_losses(training, voices, tmp_path):
    whole = list(training.train(voices, [], tmp_path / "whole", 5))
    for step, _ in training.train(voices, [], tmp_path / "cut", 5):
        if step == 3:
            break
    assert list(training.train(voices, [], tmp_path / "cut", 5)) == whole[2:]
    with pytest.raises(ModelError, match="trained on other speakers"):
        next(training.train({**voices, "third": voices["Host"]}, [], tmp_path / "cut", 9))


def test_a_folder_of_voices_becomes_a_network_that_diarizes(training, voices, example, tmp_path):
    from scipy.io import wavfile

    from sat.training.xvector import train_xvector

    for index, voice in enumerate([*voices.values()] * 3):
        (folder := tmp_path / "voices" / f"voice{index}").mkdir(parents=True)
        wavfile.write(folder / "take.wav", RATE - 500 * index, np.tile(voice, 2))
    train_xvector(tmp_path / "voices", tmp_path / "out", None, steps=3, threads=1)
    network = tmp_path / "out" / "network.onnx"
    assert not same_network(Embedder(network).fingerprint, Embedder(BUILTIN).fingerprint)
    found = sat.diarize(example, embedder=network, backend=tmp_path / "out" / "backend", speakers=2)
    assert found.speakers == ("1", "2")


def test_too_few_voices_are_refused(training, tmp_path):
    from sat.training.xvector import train_xvector

    with pytest.raises(sat.SatError, match="a subfolder of audio for each speaker"):
        train_xvector(tmp_path, tmp_path / "out", None, steps=1)
