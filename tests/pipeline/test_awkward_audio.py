"""Awkward files and separate channels, through the real models."""

import re
from difflib import SequenceMatcher

import numpy as np
import pytest
from audio_inputs import RATE, across_a_room, damage, tune, unfinish, write

import sat


@pytest.fixture(scope="module")
def pipeline():
    return sat.Pipeline(model="tiny", embedder="builtin", language="en", threads=1)


def said(transcript, speaker=None):
    words = [word for word in transcript.words if speaker in (None, word.speaker)]
    return [re.sub(r"\W", "", word.text.lower()) for word in words]


def likeness(words, text):
    return SequenceMatcher(None, words, text.split() if isinstance(text, str) else text).ratio()


def start_of(transcript, word):
    return transcript.words[said(transcript).index(word)].start


@pytest.fixture(scope="module")
def clean(pipeline, speech):
    return pipeline.transcribe(speech)


AWKWARD = {
    "inverted.wav": lambda path, x: write(path, np.array([x, -x])),
    "surround.flac": lambda path, x: write(path, np.outer([0, 0, 1, 0, 0, 0], x)),
    "one-sided telephone.wav": lambda path, x: write(
        path, np.array([0 * x, x]), rate=8000, codec="pcm_mulaw"
    ),
    "quiet unfinished.wav": lambda path, x: unfinish(write(path, x / 1000, codec="pcm_s24le"), 0),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_file_gives_the_clean_files_words(tmp_path, pipeline, speech, clean, name):
    found = pipeline.transcribe(AWKWARD[name](tmp_path / name, speech))
    assert len(clean.words) > 30
    assert likeness(said(found), said(clean)) > 0.9
    assert start_of(found, "roof") == pytest.approx(start_of(clean, "roof"), abs=0.1)


def test_words_are_on_the_players_timeline(tmp_path, pipeline, speech, clean):
    path = write(tmp_path / "a.mp4", speech, retime=lambda t: 4 + 5 * (t > 6.2), video=True)
    found = pipeline.transcribe(damage(path, 0.33, 100))
    assert start_of(found, "talking") == pytest.approx(start_of(clean, "talking") + 4, abs=0.15)
    assert start_of(found, "roof") == pytest.approx(start_of(clean, "roof") + 9, abs=0.15)
    assert any("damaged audio was skipped at 0:00:08" in notice for notice in found.run.notices)


def test_overlapping_words_survive_and_bleed_gives_none(pipeline, parties):
    host, guest = (
        parties[0, : round(12.2 * RATE)],
        np.roll(parties[1, : round(12.2 * RATE)], -4 * RATE),
    )
    found = pipeline.transcribe(
        np.array([a + across_a_room(b, -18) for a, b in ((host, guest), (guest, host))])
    )
    assert found.speakers == ("1", "2")
    first = (
        "welcome back today we are talking about keeping bees in the city how did you get started"
    )
    second = "by accident really a neighbor moved away and left two hives on our roof"
    assert likeness(said(found, "1"), first) > 0.85
    assert likeness(said(found, "2"), second) > 0.85
    assert start_of(found, "accident") < start_of(found, "city")


@pytest.mark.parametrize("other", ["copy", "panned", "music"])
def test_two_people_on_one_channel_are_still_two(pipeline, conversation, other):
    second = {"copy": conversation, "panned": 0.3 * conversation, "music": tune(len(conversation))}
    found = pipeline.diarize(np.array([conversation, second[other]]))
    speaker_at = {
        t: [u.speaker for u in found.turns if u.start < t < u.end] for t in (2, 9, 21, 36)
    }
    assert found.speakers == ("1", "2")
    assert speaker_at == {2: ["1"], 9: ["2"], 21: ["1"], 36: ["2"]}


def test_each_party_to_a_call_has_its_own_words(pipeline, shared):
    call = shared / "data" / "stereo" / "bank_call_8k.wav"
    found = pipeline.transcribe(call)
    lines = [line.split() for line in call.with_suffix(".stm").read_text().splitlines()]
    assert found.speakers == ("1", "2")
    for speaker, party in (("1", "agent"), ("2", "caller")):
        expected = [word for line in lines if line[2] == party for word in line[5:]]
        assert likeness(said(found, speaker), expected) > 0.75
