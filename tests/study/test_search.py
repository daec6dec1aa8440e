import json
from pathlib import Path

import pytest
from transcripts import spoken
from typer.testing import CliRunner

import sat
from sat import SatError, Transcript, Word
from sat.cli import app


@pytest.mark.parametrize(
    ("said", "typed"),
    [
        ("Ask Zoë Müller.", "zoe MULLER"),
        ("Ask Zoe.", "Zoe\u0308"),
        ("In Łódź, Straße", "lodz strasse"),
        ("a well-known fact", "well known"),
        ("a well known fact", "well-known"),
        ("by e-mail", "email"),
        ("by email", "e-mail"),
        ("I don’t", "dont"),
        ("I dont", "don't"),
        ("the U.S. law", "US law"),
        ("İstanbul", "istanbul"),
        ("שָׁלוֹם", "שלום"),
        ([" well", "-known", " 3", ".5"], "well known 3.5"),
        (["我们", "用", " MacBook", "工作。"], "们用macbook工"),
        (["ｶﾞｲﾄﾞ"], "ガイド"),
        ("in C++ (mostly)", "c++ (most"),
    ],
)
def test_spelling_does_not_matter(said, typed):
    transcript = spoken(("1", said))
    assert [match.text for match in sat.search(typed, transcript)] == [transcript.text]


@pytest.mark.parametrize(
    ("said", "typed"),
    [("the rapist", "therapist"), ("it seems", "it's"), ("カイト", "ガイド"), ("민숙", "민수")],
)
def test_other_words_are_not_found(said, typed):
    assert sat.search(typed, spoken(("1", said))) == []


def test_a_match_is_its_sentence_once_with_the_time_of_the_words():
    talk = spoken(("1", "Hello. Dr. Bee keeps bees. Good."), ("Ann", "Bees? Yes."), step=1)
    found = [(m.start, m.speaker, m.text) for m in sat.search("bee", talk)]
    assert found == [(2, "1", "Dr. Bee keeps bees."), (6, "Ann", "Bees?")]
    assert [(m.word, m.span) for m in sat.search("bee keep", talk)] == [(2, (4, 13))]
    for typed, speaker in ("ANN", "Ann"), ("speaker 1", "1"), (1, "1"):
        assert [m.speaker for m in sat.search("bee", talk, speaker=typed)] == [speaker]


def test_a_phrase_spans_an_interruption_but_not_a_long_turn_of_another():
    assert sat.search("new york", spoken(("1", "New"), ("2", "mm"), ("1", "York")))
    apart = Transcript((Word(" New", 0, 1, "1"), Word(" York", 60, 61, "1")))
    assert not sat.search("new york", apart)


def test_a_folder_is_searched_without_its_exports_and_past_a_damaged_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "a.json", "a.seglst.json", "sub/b.json", ".hidden/c.json":
        spoken(("1", "We keep bees.")).write(f"in/{name}")
    Path("in/sub/b.json").write_text(Path("in/sub/b.json").read_text(), encoding="utf-8-sig")
    Path("in/cut.json").write_text(Path("in/a.json").read_text()[:200])
    result = CliRunner().invoke(app, ["search", "bees", "in", "in/a.json"])
    assert result.stdout.splitlines() == [
        f"{Path('in', name)} [00:00:00] Speaker 1: We keep bees."
        for name in ("a.json", "sub/b.json")
    ]
    assert result.exit_code == 3 and result.stderr.count("\n") == 1 and "cut.json" in result.stderr
    printed = CliRunner().invoke(app, ["search", "bees", "in/a.json", "--json"]).stdout
    assert [(m["start"], m["speaker"]) for m in json.loads(printed)] == [(0.6, "1")]


def test_wrong_arguments_are_named(tmp_path):
    with pytest.raises(SatError, match="no transcripts in this folder"):
        sat.search("a", tmp_path)
    with pytest.raises(SatError, match="no letter or digit"):
        sat.search(" ?", spoken())
    with pytest.raises(TypeError, match="transcripts must be"):
        sat.search("a", 3)
