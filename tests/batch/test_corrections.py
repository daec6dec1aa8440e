"""What becomes of a transcript that somebody has worked on, when its job is run again."""

import json
import stat
from pathlib import Path

import pytest
from typer.testing import CliRunner

import sat
from sat import SatError
from sat.audio.finder import find_recording
from sat.cli import app
from sat.pipeline import offline
from sat.store import receipts

WORDS = [
    {"word": word, "start": n, "end": n + 0.5}
    for n, word in enumerate(["Do", "bees", "ever", "sleep?"])
]


@pytest.fixture
def transcribe(command, clip):
    """A job of `a.wav` that needs no model."""
    clip("a.wav")
    Path("words.json").write_text(json.dumps(WORDS))
    Path("turns.txt").write_text("SPEAKER a 1 0 4 <NA> <NA> Anna <NA> <NA>\n")
    given = "--words", "words.json", "--turns", "turns.txt"
    return lambda *more: command("transcribe", "a.wav", *given, *more)


def rename(file="a.json", old="Anna"):
    sat.rename(file, {old: "P1"})


def is_filled(path):
    return path.is_file() and path.stat().st_size and path.parent.name != "locations"


def forbid_work(monkeypatch):
    for flow in ("transcribe", "diarize"):
        monkeypatch.setattr(offline, flow, lambda *_: pytest.fail("the work was done again"))


def test_another_format_or_style_comes_from_the_edited_json(transcribe, monkeypatch):
    transcribe()
    edited = Path("a.json").read_text().replace("bees", "wasps").replace("Anna", "P1")
    Path("a.json").write_text(edited)
    forbid_work(monkeypatch)
    assert transcribe("-f", "json,txt,srt,html").stderr == ""
    for name in ("a.txt", "a.srt", "a.html"):
        assert "wasps" in Path(name).read_text() and "Anna" not in Path(name).read_text()
    assert 'class="sound"' in Path("a.html").read_text()
    Path("a.rttm").write_text("mine")
    transcribe("--cue-offset", 60)
    assert "00:01:00," in Path("a.srt").read_text()
    assert "already done" in transcribe("--cue-offset", 60).stderr
    assert Path("a.json").read_text() == edited and not list(Path().glob("*.bak"))


def test_a_style_is_printed_and_a_corrected_export_is_copied_before_it_changes(transcribe):
    assert "00:01:00," in transcribe("--cue-offset", 60, "-o", "-", "-f", "srt").stdout
    transcribe()
    Path("a.srt").write_text("mine")
    assert "a.srt.bak" in transcribe("--cue-offset", 60).stderr
    assert Path("a.srt.bak").read_text() == "mine"


def test_overwriting_keeps_names_and_corrections_in_a_copy(transcribe):
    transcribe()
    rename()
    with pytest.raises(SatError, match="has been edited"):
        transcribe("--language", "en", "-f", "srt")
    assert "a.json.bak" in transcribe("--overwrite").stderr
    assert (sat.load("a.json.bak").speakers, sat.load("a.json").speakers) == (("P1",), ("Anna",))
    assert "P1" in Path("a.srt.bak").read_text()
    assert transcribe("--overwrite").stderr == ""


def test_a_new_recording_at_an_old_path_leaves_the_old_transcript(transcribe, clip):
    transcribe()
    old = Path("a.json").read_bytes()
    clip("a.wav", 0, 5)
    assert "a.json.bak" in transcribe().stderr
    assert Path("a.json.bak").read_bytes() == old != Path("a.json").read_bytes()


@pytest.mark.parametrize("left", ["", '{\n  "format": "sat'])
def test_an_emptied_transcript_is_not_taken_for_finished(transcribe, left):
    transcribe()
    Path("a.json").write_text(left)
    with pytest.raises(SatError, match=r"a\.json: .*not valid JSON.*--overwrite"):
        transcribe()
    transcribe("--overwrite")
    assert sat.load("a.json").words


def test_the_recording_is_found_after_the_project_has_moved(transcribe):
    Path("study/raw sound").mkdir(parents=True)
    Path("a.wav").rename("study/raw sound/a.wav")
    line = "transcribe", "study/raw sound", "--words", "words.json", "--turns", "turns.txt"
    assert CliRunner().invoke(app, [*line, "-o", "study/text"]).exit_code == 0
    shared = b"".join(p.read_bytes() for p in Path("study/text/.sat").rglob("*") if p.is_file())
    assert b"raw sound" not in shared and b"study" not in shared
    Path("far").mkdir()
    moved = Path("study").rename("far/moved").resolve()
    assert find_recording(sat.load(moved / "text/a.json")) == (moved / "raw sound/a.wav",)
    sat.export(moved / "text", "html,eaf,json", "out")
    assert b'class="sound"' in Path("out/a.html").read_bytes()
    assert "../far/moved/raw sound/a.wav" in Path("out/a.eaf").read_text()
    assert find_recording(sat.load("out/a.json"))
    (moved / "raw sound/a.wav").write_bytes(b"another recording")
    assert not find_recording(sat.load("out/a.json"))


def test_diarizing_erases_no_words(transcribe, command):
    transcribe()
    with pytest.raises(SatError, match=r"a\.json: holds words"):
        command("diarize", "a.wav", "-f", "json")
    command("diarize", "a.wav", "-f", "json", "--overwrite")
    assert sat.load("a.json.bak").words and not sat.load("a.json").words


def test_files_left_from_other_settings_are_named(transcribe):
    transcribe("-f", "json,stm")
    assert not receipts.is_outdated(Path("a.stm"))
    assert "left as is: a.stm" in transcribe("--language", "en").stderr
    assert receipts.is_outdated(Path("a.stm")) and not receipts.is_outdated(Path("a.json"))


@pytest.mark.parametrize("moved", [False, True])
def test_a_newcomer_of_the_same_stem_leaves_the_corrected_one_its_name(command, clip, moved):
    clip("in/a.wav", 0, 3)
    command("diarize", "in", "-o", "out", "-f", "json")
    rename("out/a.json", "1")
    folder = Path("in").rename("moved") if moved else Path("in")
    clip(folder / "a.flac", 5, 8)
    assert "1 done, 1 already done" in command("diarize", folder, "-o", "out", "-f", "json").stderr
    assert sorted(path.name for path in Path("out").glob("*.json")) == ["a.flac.json", "a.json"]
    assert sat.load("out/a.json").speakers == ("P1",)
    (folder / "a.wav").unlink()
    assert "0 done, 1 already done" in command("diarize", folder, "-o", "out", "-f", "json").stderr


def test_no_name_stays_behind_after_a_rename(transcribe):
    transcribe("-o", "out", "--vocabulary", "bees")
    rename("out/a.json")
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    assert len(files) >= 4 and not [path for path in files if b"Anna" in path.read_bytes()]
    assert b"bees" not in Path("out/.sat/a.receipt").read_bytes()


@pytest.mark.parametrize("private", ["a.wav", "words.json"])
def test_all_that_is_made_from_a_private_file_is_private(transcribe, private):
    Path(private).chmod(0o600)
    transcribe("-o", "out", "-f", "json,srt,html", "--report", "out/report.jsonl")
    modes = [stat.S_IMODE(p.stat().st_mode) for p in Path("out").rglob("*") if is_filled(p)]
    assert modes == [0o600] * 5
