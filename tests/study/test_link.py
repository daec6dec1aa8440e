import wave
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import sat
from kaldi_stage.types import RATE
from sat import SatError, Transcript, Turn, progress
from sat.audio import open_recording
from sat.cli import app
from sat.formats.rttm import read_rttm

SETUP = {"embedder": "builtin", "threads": 1}
FLAGS = ["--embedder", "builtin", "--threads", "1"]
HALF = 22.7  # seconds: a pause in the example


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch, example):
    """The example's halves as two recordings, in which the two people have opposite numbers."""
    monkeypatch.chdir(tmp_path)
    samples = open_recording(example).samples[:]
    [turns] = read_rttm(example.with_suffix(".rttm")).values()
    Path("study").mkdir()
    for name, start, end, host in ("a", 0, HALF, "1"), ("b", HALF, len(samples) / RATE, "2"):
        with wave.open(f"study/{name}.wav", "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(np.int16(samples[int(start * RATE) : int(end * RATE)] * 32_000))
        labels = {"Host": host, "Guest": "2" if host == "1" else "1"}
        own = [
            Turn(t.start - start, t.end - start, labels[t.speaker])
            for t in turns
            if start <= t.start < end
        ]
        source = open_recording(f"study/{name}.wav").source
        Transcript(turns=tuple(own), source=source).write(f"study/{name}.json")


def speakers():
    """Of a, the host's label and the guest's; of b, the guest's and the host's."""
    return [sat.load(f"study/{name}.json").speakers for name in "ab"]


def test_one_rename_names_a_linked_voice_everywhere_and_nothing_else_is_stored():
    result = CliRunner().invoke(app, ["link", "study", "--dry-run", *FLAGS])
    assert f"Speaker 101, in 2 transcripts:\n  {Path('study/a.json')}: Speaker 1" in result.stdout
    assert speakers() == [("1", "2"), ("1", "2")]
    size = Path("study/a.json").stat().st_size
    sat.link("study", **SETUP)
    assert speakers() == [("101", "102"), ("102", "101")]
    assert Path("study/a.json").stat().st_size < size + 100
    assert sat.link("study", **SETUP).files == ()
    sat.rename("study", {101: "Ann"})
    assert speakers() == [("Ann", "102"), ("102", "Ann")]


def test_a_name_spreads_but_never_replaces_a_name_or_merges_two_people():
    sat.rename("study/a.json", {1: "Ann", 2: "Bob"})
    sat.link("study", **SETUP)
    assert speakers() == [("Ann", "Bob"), ("Bob", "Ann")]
    sat.rename("study/b.json", {"Bob": "Ann", "Ann": "2"})
    assert sat.link("study", **SETUP).files == ()


def test_a_transcript_whose_recording_is_gone_is_named():
    Path("study/b.wav").unlink()
    with pytest.raises(SatError, match=r"b\.json: its recording b\.wav was not found"):
        sat.link("study", **SETUP)


def test_everyone_who_is_named_is_enrolled_unless_the_name_is_a_role():
    sat.rename("study/a.json", {1: "Ann"})
    sat.rename("study/b.json", {2: "Ann", 1: "Bob"})
    result = CliRunner().invoke(app, ["enroll", "--from", "study", "--voices", "v.json", *FLAGS])
    assert "Enrolled Ann, Bob." in result.stderr and set(sat.list_voices("v.json")) == {
        "Ann",
        "Bob",
    }
    sat.rename("study/b.json", {"Ann": "Eve", "Bob": "Ann"})
    with progress.recording() as notices:
        sat.enroll(transcript="study", voices="w.json", **SETUP)
    assert set(sat.list_voices("w.json")) == {"Eve"}
    assert any("Ann is not one voice" in notice for notice in notices)
