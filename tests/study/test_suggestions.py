import csv
from dataclasses import replace
from pathlib import Path

import pytest
from transcripts import spoken
from typer.testing import CliRunner

import sat
from sat import SatError, progress
from sat.cli import app
from sat.models import store, tagger
from sat.study.identifiers import patterns

INTERVIEW = (
    ("Interviewer", "Um, who are you? Will you tell me?"),
    (
        "Guest",
        "I'm Aoife O'Rourke, born on the 2nd of June 1981. I worked at the Bank of Scotland in"
        " Dundee. Tariq left that winter. My son Will was ill, and he will be fine. The O'Rourkes"
        " live here. It's oh one six three two, nine six zero, one two three.",
    ),
    ("Interviewer", "Thank you, Aoife. Is that A, O, I, F, E? Did the GP give you Paracetamol?"),
)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model():
    if not store.is_built(tagger.converted_home()):
        pytest.skip("needs the tagger: run sat models fetch tagger")


@pytest.fixture
def no_model(monkeypatch):
    def refuse():
        raise SatError("the download failed")

    monkeypatch.setattr(tagger, "converted", refuse)


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("date", "03/04/1981"),
        ("date", "March 3rd, 1981"),
        ("date", "twenty-first of June two thousand and four"),
        ("date", "September the third, nineteen ninety-eight"),
        ("date", "five slash twelve slash sixty four"),
        ("date", "John twelve, nineteen hundred and sixty four"),
        ("number", "twenty three, oh four, nineteen ninety"),
        ("phone", "zero two eight dash six hundred and seventy two dash zero nine three"),
        ("date", "thirtieth of April. Um twenty eleven"),
        ("number", "473.366.1913"),
        ("email", "N dot New Yen nineteen at example dot org"),
        ("phone", "+44 (0)20 7946 0958"),
        ("phone", "oh seven seven double oh, nine hundred, one two three"),
        ("number", "QQ 12 34 56 C"),
        ("postcode", "zz16 7qt"),
        ("postcode", "Z Z one six, seven Q for Quebec T"),
        ("address", "forty two acacia avenue"),
        ("email", "k underscore lee at uni dot ac dot uk"),
        ("email", "j.doe at example.org"),
        ("handle", "@j_doe"),
        ("website", "www.example.org/jd"),
        ("letters", "K-O-W, A, double L. S"),
    ],
)
def test_rules_find_each_identifier_as_one_span(kind, text):
    sentence = f"Well it is {text}, I think."
    found = patterns.find(sentence, "en")
    assert [(sentence[start:end], own) for start, end, own in found] == [(text, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "It cost 1,500,000, or two hundred and fifty thousand.",
        "In 1990, 1995, for ten, fifteen, twenty minutes.",
        "You may 2 times take B12 for COVID-19, I I I mean an M R I.",
        "It is three hundred and twelve point five, or two thousand and nine hundred.",
        "Ten minutes down the road, at home. Nice.",
    ],
)
def test_rules_leave_amounts_and_stutters(text):
    assert patterns.find(text, "en") == []


def test_accepting_every_suggestion_leaves_no_identifier_and_nothing_new(model):
    replace(spoken(*INTERVIEW), language="en").write("in/talk.json")
    sat.pseudonymise("in", suggest="names.csv")
    assert not Path("names.csv").stat().st_mode & 0o77
    row = rows("names.csv")["Tariq"]
    assert (row["kind"], row["count"], row["sentence"]) == (
        "person",
        "1",
        "Tariq left that winter.",
    )
    assert sat.pseudonymise("in", "names.csv", "out").unlisted == ()
    copy = sat.load("out/talk.json")
    assert copy.speakers == ("Interviewer", "Guest")
    assert copy.text == (
        "Um, who are you? Will you tell me? I'm [person 1], born on the [date]. I worked at the"
        " [organisation 1] in [place 1]. [person 2] left that winter. My son [person 3] was ill,"
        " and he will be fine. The [person 1]s live here. It's [phone]. Thank you, [person 1]. Is"
        " that [person 1]? Did the GP give you Paracetamol?"
    )
    assert sat.pseudonymise("out", suggest="more.csv").unlisted == ()


def test_names_are_found_in_a_transcript_with_no_capitals(model):
    spoken(("1", "so i met priya in manchester and we will go")).write("a.json")
    found = sat.pseudonymise("a.json", suggest="names.csv").unlisted
    assert {(each.text, each.kind) for each in found} == {
        ("Priya", "person"),
        ("Manchester", "place"),
    }


def test_with_no_model_capitals_and_near_spellings_are_the_clues(no_model):
    said = (
        "Well, I met Anna Berg in New Haven. Maria said annah and Berg's dog left. Dogs bark, and"
        " dogs bite. Ask Dr. Long on Monday, at jo@x.org or 0301234567."
    )
    replace(spoken(("Kim", said)), language="en").write("in/talk.json")
    Path("names.csv").write_text("Anna Berg,P1\n")
    command = ["pseudonymise", "in", "--list", "names.csv", "-o", "out", "--suggest", "more.csv"]
    result = CliRunner().invoke(app, command)
    assert "by their capitals alone: the download failed" in result.stderr
    assert "annah  [name]  (like Anna Berg)" in result.stdout
    assert set(rows("more.csv")) == {
        *("Anna Berg", "annah", "Berg", "Kim", "Long", "Maria", "New Haven", "jo@x.org"),
        "'0301234567",  # so that a spreadsheet keeps the zero
    }
    assert sat.pseudonymise("in", "more.csv", "out").unlisted == ()
    assert "said P1 and P1's dog" in Path("out/talk.txt").read_text()


def test_another_language_gets_the_rules_and_a_notice():
    said = "Ich bin am 14. März 1978 geboren, null eins sieben eins zwei drei vier fünf sechs."
    replace(spoken(("1", said)), language="de").write("a.json")
    with progress.recording() as notices:
        found = sat.pseudonymise("a.json", suggest="names.csv").unlisted
    assert {(each.text[:13], each.kind) for each in found} >= {
        ("14. März 1978", "date"),
        ("null eins sie", "phone"),
    }
    assert "'de'" in notices[0] and "capitals" in notices[0]
