"""Which files of a folder are its transcripts."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from transcripts import spoken

import sat
from sat import SatError
from sat.store.folders import PSEUDONYMISED
from sat.study.folders import find
from sat.transcript import Run

pytestmark = pytest.mark.usefixtures("here")
CAPTIONS = "WEBVTT\n\n00:01.000 --> 00:03.000\n<v Ann Lee>Good morning.\n"
WHISPERX = '{"segments": [{"start": 0, "end": 1, "text": "Hello.", "speaker": "A"}]}'


def found(folder, **how):
    return [stored.path.relative_to(folder).as_posix() for stored in find(folder, **how)]


def test_marked_copies_are_passed_over_unless_they_are_named():
    spoken(("1", "Hello.")).write("study/a.json")
    copy = replace(spoken(("1", "Hello.")), run=Run(settings={PSEUDONYMISED: True}))
    for name in ("study/share/wave/p1.json", "study/share/p2.json", "study/stray.json"):
        copy.write(name)
    assert found("study") == found("study", read_only=True) == ["a.json"]
    assert found("study/share") == ["p2.json", "wave/p1.json"]
    for name in ("a.json", "stray.json"):
        Path("study", name).unlink()
    assert len(found("study", read_only=True)) == 2
    with pytest.raises(SatError, match="no transcripts"):
        sat.rename("study", {1: "Anna"})


@pytest.mark.parametrize("left", [b"", b"\r\n", b"\xef\xbb\xbf", b"\0" * 100])
def test_an_emptied_transcript_is_an_error(left):
    spoken(("1", "Hello.")).write("in/a.json")
    Path("in/b.json").write_bytes(left)
    with pytest.raises(SatError, match=r"b\.json: "):
        sat.rename("in", {1: "Anna"})
    assert sat.load("in/a.json").speakers == ("1",)


def test_other_tools_files_count_once_and_our_exports_never():
    spoken(("1", "Hello.")).write("in/ours.json")
    sat.export("in", "srt,vtt,whisperx")
    sat.export("in/ours.json", "srt", "in/exported")
    Path("in/zoom.transcript.vtt").write_text(CAPTIONS)
    spoken(("1", "Hello.")).write("in/zoom.srt")
    Path("in/other.json").write_text(WHISPERX)
    Path("in/settings.json").write_text("{}")
    shutil.copy("in/zoom.srt", "in/exported/p1.srt")
    top = ["other.json", "ours.json", "zoom.transcript.vtt"]
    assert (found("in"), found("in", read_only=True)) == (top, ["exported/p1.srt", *top])


def test_another_tools_file_is_never_written_over():
    Path("zoom.transcript.vtt").write_text(CAPTIONS)
    Path("other.json").write_text(WHISPERX)
    assert sat.export("zoom.transcript.vtt", "txt") == [Path("zoom.txt")]
    with pytest.raises(SatError, match="is the transcript itself"):
        sat.export("other.json", "json")
    sat.rename(".", {"Ann Lee": "P1", "A": "P2"})
    sat.rename(".", {"P2": "P3"})
    assert found(".") == ["other.sat.json", "zoom.json"]
    assert sat.load("other.sat.json").speakers == ("P3",) and "P1" in Path("zoom.txt").read_text()
    assert Path("other.json").read_text() == WHISPERX
    assert Path("zoom.transcript.vtt").read_text() == CAPTIONS
    with pytest.raises(SatError, match=r"has been imported as zoom\.json"):
        sat.rename("zoom.transcript.vtt", {"Ann Lee": "P4"})
