"""Real audio through the tiny model.

french.opus is synthetic: two sentences read by eSpeak NG's French voice.
"""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from kaldi_stage.types import RATE
from metrics.alignment import distance
from metrics.normalise import normalise_word
from sat import SatError, Turn
from sat.audio import open_recording
from sat.formats.stm import read_stm
from sat.options import Setup
from sat.runtime.workers import Workers
from sat.transcript import Transcript
from sat.words.choice import Recognisers
from sat.words.transcription import transcribe_speech


def read(path):
    with open_recording(path) as recording:
        return recording.samples[:]


def error_rate(lines, words):
    said = [normalise_word(word) for line in lines for word in line.text.split()]
    return distance(said, [normalise_word(word.text.strip()) for word in words]) / len(said)


def spans(lines):
    return np.array([(line.start, line.end) for line in lines])


class Faulty:
    """The real engine, with its first decode spoilt."""

    def __init__(self, engine, spoil):
        self.engine, self.spoil = engine, spoil

    def __getattr__(self, name):
        return getattr(self.engine, name)

    def generate(self, batch, search):
        spoil, self.spoil = self.spoil, list
        return [replace(d, tokens=spoil(d.tokens)) for d in self.engine.generate(batch, search)]


@pytest.fixture(scope="module")
def samples(example):
    return read(example)


@pytest.fixture(scope="module")
def lines(example):
    return read_stm(example.with_suffix(".stm"))["conversation"]


@pytest.fixture(scope="module")
def heard(samples, lines, tiny):
    return transcribe_speech(samples, spans(lines), tiny)


def test_the_example_is_heard_in_its_language(heard, lines):
    assert heard.language == "en"
    assert error_rate(lines, heard.words) < 0.06
    assert "".join(word.text for word in heard.words).startswith(" Welcome back. Today")


def test_words_are_ordered_and_timed_inside_their_own_lines(heard, lines):
    assert all(a.start <= a.end <= b.start for a, b in pairwise(heard.words))
    assert all(0 <= word.confidence <= 1 for word in heard.words)
    for line in lines:
        inside = [w for w in heard.words if line.start <= w.start and w.end <= line.end]
        assert abs(len(inside) - len(line.text.split())) <= 1
        assert inside[0].start - line.start < 0.25
        assert line.end - inside[-1].end < 0.35


def test_two_threads_give_the_same_words(heard, samples, lines, tiny):
    with Workers(2) as run:
        assert transcribe_speech(samples, spans(lines), tiny, run, language="en") == heard


def test_the_openai_engine_agrees(heard, samples, lines):
    pytest.importorskip("whisper", reason="needs the whisper extra")
    theirs = transcribe_speech(
        samples, spans(lines[:3]), Recognisers(Setup(model="tiny", engine="openai-whisper"), 1)
    )
    assert theirs.language == "en"
    assert error_rate(lines[:3], theirs.words) < 0.1
    for ours, word in zip(heard.words[:17], theirs.words, strict=False):
        assert (word.start, word.end) == pytest.approx((ours.start, ours.end), abs=0.2)


@pytest.mark.parametrize(
    "spoil",
    [lambda tokens: [], lambda tokens: tokens[:3], lambda tokens: tokens[:3] * 40],
    ids=["nothing", "stops early", "loops"],
)
def test_speech_that_the_first_decode_lost_is_recovered(samples, lines, tiny, spoil, monkeypatch):
    monkeypatch.setattr(tiny.identifier, "_engine", Faulty(tiny.identifier._engine, spoil))
    words = transcribe_speech(samples, spans(lines[:3]), tiny).words
    assert error_rate(lines[:3], words) < 0.15


def test_minutes_of_silence_move_words_and_stretch_none(samples, lines, tiny):
    gap = np.zeros(300 * RATE, np.float32)
    cut = round(4.6 * RATE)
    audio = np.concatenate([samples[:cut], gap, samples[cut : 7 * RATE]])
    speech = spans(lines[:2]) + np.array([[0], [300]])
    words = transcribe_speech(audio, speech, tiny).words
    assert "".join(w.text for w in words if w.start > 300) == " How did you get started?"
    assert max(word.end - word.start for word in words) < 1


@pytest.mark.parametrize("level", [0, 0.05], ids=["silence", "noise"])
def test_no_words_are_invented_where_speech_was_wrongly_found(tiny, level):
    audio = np.random.default_rng(0).normal(0, level, 9 * RATE).astype(np.float32)
    assert transcribe_speech(audio, np.array([[1, 1.5], [3, 8]]), tiny).words == ()


def test_no_speech_gives_no_words(samples, tiny):
    assert transcribe_speech(samples, np.zeros((0, 2)), tiny) == Transcript()


def test_the_vocabulary_decides_a_spelling(samples, lines, tiny):
    hint = "neighbour, colour, favourite"
    words = transcribe_speech(samples, spans(lines[2:3]), tiny, vocabulary=hint).words
    assert " neighbour" in [word.text for word in words]


def test_multi_gives_each_turn_its_own_language(samples, tiny):
    french = read(Path(__file__).with_name("french.opus"))
    audio = np.concatenate([samples[: 6 * RATE], french])
    end = len(audio) / RATE
    turns = [Turn(0.4, 6, "1"), Turn(6, end, "2")]
    heard = transcribe_speech(
        audio, np.array([[0.4, end]]), tiny, language="multi", turns=lambda: turns
    )
    text = {c: "".join(w.text for w in heard.words if w.language == c) for c in ("en", "fr")}
    assert "keeping bees" in text["en"]
    assert " je travaille " in text["fr"]
    assert all((word.language == "fr") == (word.start >= 6) for word in heard.words)


def test_a_language_that_the_model_lacks_is_refused(samples, tiny):
    with pytest.raises(SatError, match="can't transcribe the language yue"):
        transcribe_speech(samples, np.array([[0, 1]]), tiny, language="yue")
