"""`sat export`, `sat rename` and `sat stats`."""

import csv
import shutil
from pathlib import Path

import pytest
from transcripts import of_example, spoken
from typer.testing import CliRunner

from sat import SatError, export, files, rename, stats
from sat.cli import app
from sat.formats import FORMATS, is_export
from sat.formats.native import load
from sat.transcript import Transcript, Turn, Word


def sat(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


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


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spoken(("1", "Is it on?"), ("2", "It is.")).write("in/a.json")
    spoken(("1", "=Hello.")).write("in/sub/a.json")
    return Path("in")


def table(path):
    return [(row[0], *row[-2:]) for row in csv.reader(path.read_text("utf-8-sig").splitlines())]


def test_a_folder_keeps_its_shape_and_has_one_table(folder):
    assert (
        sat("export", folder, "-f", "srt,csv", "-o", "out", "--cue-names", "never").exit_code == 0
    )
    for stem in "a", "sub/a":
        right = load(folder / f"{stem}.json").render("srt", cue_names="never")
        assert Path(f"out/{stem}.srt").read_bytes() == right
    assert table(Path("out/transcripts.csv")) == [
        ("file", "speaker", "text"),
        ("a", "Speaker 1", "Is it on?"),
        ("a", "Speaker 2", "It is."),
        ("sub/a", "Speaker 1", "'=Hello."),
    ]
    [named] = export(folder, "csv", "all.csv")
    printed = sat("export", folder, "-f", "csv", "-o", "-").stdout_bytes
    assert named.read_bytes() == printed == Path("out/transcripts.csv").read_bytes()


def test_a_folder_is_renamed_where_it_has_the_speaker_and_its_table_follows(folder):
    export(folder, "csv,txt", times=False)
    assert sat("rename", folder, "1=Host", "2=Guest").exit_code == 0
    right = spoken(("Host", "=Hello.")).render("txt", times=False)
    assert (folder / "sub/a.txt").read_bytes() == right
    assert [row[1] for row in table(folder / "transcripts.csv")][1:] == ["Host", "Guest", "Host"]
    assert "there is no speaker '3'" in str(sat("rename", folder, "3=X").exception)


def test_a_rename_that_fails_on_a_later_file_takes_back_the_earlier(folder, monkeypatch):
    export(folder, "txt")
    before, move = contents(folder), Path.replace

    def refuse(path, target):
        if target.parent.name == "sub":
            raise PermissionError(13, "In use")
        move(path, target)

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(SatError, match="In use"):
        rename(folder, {1: "Host"})
    assert contents(folder) == before


def test_a_name_that_is_changed_stays_only_in_copies_that_are_named(folder):
    export(folder, "txt,csv")
    rename(folder, {1: "Annika", 2: "Annika"})
    rename(folder / "a.json", {"Annika": "Annika B"})
    files.keep_copy(folder / "a.txt")
    told = sat("rename", folder, "annika b=P1", "Annika=P1").stderr
    left = [p for p in folder.rglob("*") if p.is_file() and b"Annika" in p.read_bytes()]
    assert left == [folder / "a.txt.bak"] and str(left[0]) in told


def test_stats_count_time_turns_words_and_overlap(folder):
    turns = Turn(0, 4, "Ann"), Turn(5, 7, "Ann"), Turn(6, 9, "2"), Turn(9, 10, "Ann")
    said = [(" well", "Ann"), ("-known", "Ann"), (" –", "Ann"), (" yes", "2"), (" no", "Ann")]
    talk = Transcript(tuple(Word(text, n, n + 1, who) for n, (text, who) in enumerate(said)), turns)
    found = [(r.speaker, r.talk_time, r.share, r.turns, r.words, r.overlap) for r in stats(talk)]
    assert found == [("Ann", 7, 0.7, 2, 2, 1), ("2", 3, 0.3, 1, 1, 1)]
    for name in "ab":
        talk.write(f"two/{name}.json")
    rows = [line.split() for line in sat("stats", "two").stdout.splitlines()]
    assert rows[-1] == ["all", "files", "Ann", "00:00:14", "70%", "4", "4", "2.0", "s"]
    printed = list(csv.reader(sat("stats", "two/a.json", "--csv").stdout.splitlines()))
    assert printed[2][1:] == ["Speaker 2", "3.0", "0.3", "1", "1", "1.0"]
