"""`sat export` and `sat rename`."""

import shutil

import pytest
from transcripts import of_example
from typer.testing import CliRunner

from sat.cli import app
from sat.formats import FORMATS, is_export
from sat.formats.native import load
from sat.transcript import Transcript, Turn, Word


def sat(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def has_sound(page):
    return page.stat().st_size > 120_000 and b'class="sound"' in page.read_bytes()


@pytest.fixture
def stored(tmp_path, example, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return of_example(example).write(tmp_path / "talk.json")


def test_rename_rewrites_every_export_and_the_page_keeps_its_sound(stored, example):
    assert sat("export", stored, "--format", ",".join(FORMATS), "--audio", example).exit_code == 0
    before = load(stored)
    assert sat("rename", stored, "1=Host", "speaker 2 = A=B").exit_code == 0
    after = load(stored)
    assert after.speakers == ("Host", "A=B")
    assert after.rename({"Host": "1", "A=B": "2"}) == before
    assert set(contents(stored.parent)) == {f"talk{format.suffix}" for format in FORMATS.values()}
    for name, format in FORMATS.items():
        assert is_export(stored.with_name(f"talk{format.suffix}"), after, name)
    assert has_sound(stored.with_suffix(".html"))


def test_rename_leaves_a_file_that_was_edited_by_hand(stored):
    stored.with_suffix(".srt").write_text("my own")
    result = sat("rename", stored, "1=Host")
    assert stored.with_suffix(".srt").read_text() == "my own"
    assert "talk.srt differs from the transcript" in result.stderr


def test_a_merge_keeps_the_earlier_transcript(stored):
    before = load(stored)
    sat("rename", stored, "1=Host", "2=Host")
    assert load(stored).speakers == ("Host",)
    assert load(stored.with_name("talk.json.bak")) == before


def test_names_swap_at_once_and_merged_turns_join():
    turns = (Turn(0, 2, "1"), Turn(1, 3, "2"))
    transcript = Transcript((Word(" a", 0, 1, "1", acoustic_speaker="2"),), turns)
    swapped = transcript.rename({"1": "2", "2": "1"})
    assert swapped.words == (Word(" a", 0, 1, "2", acoustic_speaker="1"),)
    assert transcript.rename({"2": "1"}).turns == (Turn(0, 3, "1"),)


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        (["1=Host", "3=Guest"], "talk.json: there is no speaker '3'; the speakers are: 1, 2"),
        (["1=First", "guest"], "'guest' is not OLD=NEW"),
        (["1= "], "is empty"),
        (["1=A", "1=B"], "two names"),
    ],
)
def test_a_faulty_rename_changes_nothing(stored, pairs, cause):
    before = contents(stored.parent)
    assert cause in str(sat("rename", stored, *pairs).exception)
    assert contents(stored.parent) == before


def test_export_keeps_each_different_file_that_is_in_its_way(stored):
    for text in ("first", "second"):
        stored.with_suffix(".srt").write_text(text)
        sat("export", stored, "-f", "srt")
    sat("export", stored, "-f", "srt")
    found = contents(stored.parent)
    assert (found["talk.srt.bak"], found["talk.srt.bak1"], len(found)) == (b"first", b"second", 4)
    assert found["talk.srt"] == sat("export", stored, "-f", "srt", "-o", "-").stdout_bytes


def test_one_bad_transcript_does_not_stop_the_rest(stored, tmp_path):
    result = sat("export", tmp_path / "gone.json", stored, "-f", "txt", "-o", tmp_path / "out")
    assert result.exit_code == 3 and "gone.json: No such file" in result.stderr
    assert list(contents(tmp_path / "out")) == ["talk.txt"]


def test_the_page_takes_only_the_right_recording_from_beside_the_transcript(stored, example):
    stored.with_name(example.name).write_bytes(b"another recording of the same name")
    assert "recording was not found" in sat("export", stored, "-f", "html").stderr
    assert not has_sound(stored.with_suffix(".html"))
    shutil.copy(example, stored.parent)
    sat("export", stored, "-f", "html", "-o", "out")
    stored.with_name(example.name).unlink()
    sat("export", stored, "-f", "html", "-o", "out")
    assert has_sound(stored.parent / "out" / "talk.html")
