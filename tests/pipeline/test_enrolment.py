import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from audio_inputs import RATE, Notices, across_a_room, write
from typer.testing import CliRunner

import sat
from sat import SatError, Transcript, Turn, Word, progress
from sat.audio import open_recording
from sat.cli import app
from sat.formats.rttm import read_rttm
from sat.options import Setup
from sat.pipeline.enrolment import recognise
from sat.pipeline.models import Models
from sat.pipeline.voiceprints import solo_spans
from sat.speakers.voices.store import list_voices, remove_voices

SETUP = {"embedder": "builtin", "threads": 1}
FLAGS = ["--embedder", "builtin", "--threads", "1"]
HALF = 22.7  # seconds: a pause in the example


@pytest.fixture(scope="module")
def reference(example):
    source = replace(open_recording(example).source, path=example)
    return Transcript(turns=tuple(*read_rttm(example.with_suffix(".rttm")).values()), source=source)


@pytest.fixture(scope="module")
def samples(example):
    return open_recording(example).samples[:]


@pytest.fixture(scope="module")
def clips(reference, samples):
    """Each person alone, from the first half of the example."""
    return {
        name: np.concatenate(
            [
                samples[round((turn.start - 0.1) * RATE) : round((turn.end + 0.1) * RATE)]
                for turn in reference.turns
                if turn.speaker == name and turn.end < HALF
            ]
        )
        for name in reference.speakers
    }


@pytest.fixture(scope="module")
def later(samples):
    """The second half, quieter and with some echo. The Guest speaks first."""
    half = samples[round(HALF * RATE) :]
    return 0.3 * (half + across_a_room(half, -20))


@pytest.fixture(scope="module")
def enrolled(tmp_path_factory, clips):
    path = tmp_path_factory.mktemp("voices") / "voices.json"
    for name, clip in clips.items():
        sat.enroll(name, clip, voices=path, **SETUP)
    return path


@pytest.fixture
def voices(tmp_path, enrolled):
    return shutil.copy(enrolled, tmp_path / "voices.json")


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_known_people_are_named_and_a_stranger_is_not(voices, later):
    pipeline = sat.Pipeline(**SETUP, speakers=2, voices=voices)
    assert pipeline.diarize(later).speakers == ("Guest", "Host")
    remove_voices("guest", voices=voices)
    assert pipeline.diarize(later).speakers == ("1", "Host")


def test_no_output_holds_a_voiceprint(enrolled, later):
    named = sat.diarize(later, **SETUP, speakers=2, voices=enrolled)
    plain = sat.diarize(later, **SETUP, speakers=2).rename({"1": "Guest", "2": "Host"})
    assert named.run.settings == plain.run.settings | {"voices": "voices.json"}
    assert replace(named, run=plain.run) == plain
    number = str(json.loads(enrolled.read_text())["voices"]["Host"][0]["vector"][0])
    assert all(number.encode() not in named.render(format) for format in ("json", "html"))


def test_a_speaker_is_enrolled_from_a_transcript(tmp_path, example, reference, later):
    path = reference.rename({"Host": "1"}).write(tmp_path / "talk.json")
    flags = ["--from", path, "--voices", tmp_path / "v.json", *FLAGS]
    with pytest.raises(SatError, match="was not found"):
        run("enroll", "Guest", *flags)
    run("enroll", "Guest", example, *flags)
    shutil.copy(example, tmp_path)
    run("enroll", "Dr. Host", "--speaker", "1", *flags)
    assert run("voices", "list", *flags[2:4]) == "Guest\t22 s\nDr. Host\t14 s\n"
    found = sat.diarize(later, **SETUP, speakers=2, voices=tmp_path / "v.json")
    assert found.speakers == ("Guest", "Dr. Host")


def test_the_file_is_private_and_removal_erases(tmp_path, clips, monkeypatch):
    monkeypatch.setattr(
        "sat.speakers.voices.store.default_path", lambda: tmp_path / "new" / "voices.json"
    )
    run("enroll", "Host", write(tmp_path / "host.wav", clips["Host"]), *FLAGS)
    path = tmp_path / "new" / "voices.json"
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(SatError, match="no voice named 'Guest'"):
        run("voices", "remove", "Host", "Guest")
    assert list(list_voices()) == ["Host"]
    run("voices", "remove", "Host")
    assert json.loads(path.read_text())["voices"] == {}


def test_more_speech_adds_to_a_voice_but_the_same_clip_counts_once(voices, clips):
    before = list_voices(voices)
    sat.enroll(" host", clips["Host"], voices=voices, **SETUP)
    assert list_voices(voices) == before
    with progress.watching(notices := Notices()):
        sat.enroll("Host", clips["Guest"], voices=voices, **SETUP)
    assert list_voices(voices)["Host"] == pytest.approx(sum(before.values()))
    assert "doesn't sound like the Host" in notices[0]
    assert "Host sounds like Guest" in notices[1]


def test_what_cannot_be_enrolled_changes_nothing(voices, samples, clips, reference):
    before = voices.read_bytes()
    for name, audio, options, cause in [
        ("Both", [samples], {}, "more than one voice"),
        ("Nobody", [np.zeros(RATE)], {}, "holds no speech"),
        ("Brief", [clips["Host"][: 2 * RATE]], {}, "give about 30 s"),
        ("2", [clips["Host"]], {}, "unnamed speakers are numbers"),
        (" ", [clips["Host"]], {}, "can't be a name"),
        ("Host", [], {}, "give a name and clips"),
        ("Doctor", [], {"transcript": reference}, "one of: Host, Guest"),
        ("Host", [samples[::-1]], {"transcript": reference}, "not the recording"),
    ]:
        with pytest.raises(SatError, match=cause):
            sat.enroll(name, *audio, voices=voices, **options, **SETUP)
    assert voices.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: {"fingerprint": d["fingerprint"][::-1]}, r"another speaker network \(builtin\)"),
        (lambda d: {"version": 2}, "newer than this release"),
        (lambda d: {"format": "sat-transcript"}, "not a file of voices"),
        (lambda d: {"voices": {"Host": []}}, "not a valid file"),
        (lambda d: {"fingerprint": [1.0]}, "wrong length"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_and_kept(voices, clips, change, cause):
    document = json.loads(voices.read_text())
    voices.write_text(text := json.dumps(document | change(document)))
    with pytest.raises(SatError, match=cause):
        sat.diarize(clips["Host"], **SETUP, voices=voices)
    with pytest.raises(SatError, match=cause):
        sat.enroll("Host", clips["Host"], voices=voices, **SETUP)
    assert voices.read_text() == text


def test_only_speech_that_is_nobody_elses_is_used():
    turns = Turn(0, 10, "1"), Turn(4, 6, "2")
    corrected = Transcript(words=(Word(" no", 8, 9.9, "2"),), turns=turns)
    assert solo_spans(corrected, "1").tolist() == [[0, 2], [2, 4], [6, 8]]
    assert len(solo_spans(corrected, "1", most=5)) == 2
    assert len(solo_spans(corrected, "2")) == 0


def test_a_finished_transcript_is_recognised_from_its_recording(reference, enrolled, tmp_path):
    numbered, models = reference.rename({"Host": "1", "Guest": "2"}), Models(Setup(**SETUP))
    assert recognise(numbered, enrolled, models) == {"1": "Host", "2": "Guest"}
    moved = replace(numbered, source=replace(numbered.source, path=tmp_path / "gone.opus"))
    with pytest.raises(SatError, match=r"conversation\.opus was not found"):
        recognise(moved, enrolled, models)
