"""What users stored with a release opens whole, and works, in every later one.

The files in 0.1.0/ were written by commit d8d515f from the example, and are never made again:

    sat transcribe conversation.opus --model tiny --embedder campplus -f json
    sat rename conversation.json 1=Host 2=Guest
    sat enroll NAME --from conversation.json --embedder NETWORK --voices voices-NETWORK.json
    sat train backend labelled/ -o bundle-NETWORK --embedder NETWORK

`labelled/` held the example in four parts. The bundles' reports are left out.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

import sat
from kaldi_stage.adaptation.bundle import read_bundle


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "stored"))


@pytest.fixture(params=["builtin", "campplus"])
def network(request):
    """Its name, and what to pass as `embedder`."""
    name = request.param
    return name, name if name == "builtin" else request.getfixturevalue("campplus")


def holds(new, old):
    """Whether `new` has everything that `old` has. It may have more fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], old[key]) for key in old if key != "version")
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def speakers_at_each_line(transcript, example):
    """Pairs of the true speaker and ours, at the middle of each line of over 2 s."""
    rows = [line.split() for line in example.with_suffix(".rttm").read_text().splitlines()]
    middles = [(row[7], float(row[3]) + float(row[4]) / 2) for row in rows if float(row[4]) > 2]
    return {
        (name, tuple(turn.speaker for turn in transcript.turns if turn.start <= time <= turn.end))
        for name, time in middles
    }


def test_a_transcript_opens_whole_and_exports(stored):
    path = stored / "conversation.json"
    transcript = sat.load(path)
    assert holds(json.loads(transcript.render("json")), json.loads(path.read_bytes()))
    assert b"Guest" in transcript.render("srt") and "keeping bees" in transcript.text


def test_enrolled_voices_still_name_their_people(stored, network, example):
    name, embedder = network
    voices = stored / f"voices-{name}.json"
    found = sat.diarize(example, embedder=embedder, voices=voices)
    assert speakers_at_each_line(found, example) == {("Host", ("Host",)), ("Guest", ("Guest",))}


def test_a_file_of_voices_takes_another_and_loses_none(stored, network, clip):
    name, embedder = network
    voices = stored / f"voices-{name}.json"
    before = json.loads(voices.read_bytes())["voices"]
    sat.enroll("Visitor", clip("visitor.wav", 13.7, 19.4), embedder=embedder, voices=voices)
    after = json.loads(voices.read_bytes())["voices"]
    assert holds(after, before) and "Visitor" in after


def test_a_bundle_keeps_its_settings_and_diarizes(stored, network, example):
    name, embedder = network
    folder = stored / f"bundle-{name}"
    tuning = json.loads((folder / "bundle.json").read_bytes())["tuning"]
    assert holds(asdict(read_bundle(folder).backend.tuning), tuning)
    found = sat.diarize(example, embedder=embedder, backend=folder)
    assert speakers_at_each_line(found, example) == {("Host", ("1",)), ("Guest", ("2",))}
