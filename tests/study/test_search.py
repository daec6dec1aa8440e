import csv
import json
import re
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transcripts import at_once, said, spoken
from typer.testing import CliRunner

import sat
from sat import SatError, Transcript, Word
from sat.cli import app
from sat.formats import FORMATS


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


@pytest.mark.parametrize("typed", ["need to run to", "need to r um run to", "(1.5) need to run"])
def test_a_phrase_is_found_as_it_is_shown_and_as_it_was_said(typed, tmp_path):
    talk = replace(spoken(("1", "Yes. I I need to r um run to it.")), language="en")
    for source in talk, talk.write(tmp_path / "talk.json"):
        (match,) = sat.search(typed, source)
        assert (match.word, match.text) == (3, "I I need to r um run to it.")
        assert match.text[slice(*match.span)].startswith("need to r um run")


def test_a_number_in_brackets_is_found_though_it_looks_like_a_pause():
    assert sat.search("rule (1.5) holds", spoken(("1", "The rule (1.5) holds.")))


def passages(talk, format, **style):
    """The texts in an export, without its names and times."""
    content = talk.render(format, cue_names="never", times=False, **style)
    if format == "docx":
        lines = [paragraph.text for paragraph in docx.Document(BytesIO(content)).paragraphs[1:]]
    elif format in ("srt", "vtt"):
        return [
            " ".join(cue.split())
            for cue in re.findall(r"(?s)--> \S+\n(.*?\n)(?:\n|$)", content.decode())
        ]
    elif format in ("csv", "nvivo"):
        rows = csv.reader(content.decode().splitlines(), delimiter="," if format == "csv" else "\t")
        header, *rows = rows
        return [row[header.index("text" if format == "csv" else "Content")] for row in rows]
    else:
        lines = content.decode("utf-8-sig").splitlines()
    return [re.sub(r"#[\d:-]+#", "", line.partition(":")[2]) for line in lines if ":" in line]


@st.composite
def stumbling_talk(draw):
    """People who stumble, pause and talk over each other, and may be given one name."""
    phrases = (
        "Um|uh,|um.|I I|I|we we|r run|th- the|on the on the|Okay.|left,|end.|Why?|well-known|3.5"
    )
    speeches = []
    for speaker in "12":
        time = 0
        for _ in range(draw(st.integers(1, 3))):
            text = " ".join(
                draw(st.lists(st.sampled_from(phrases.split("|")), min_size=1, max_size=6))
            )
            speeches.append(said(speaker, text, time + draw(st.sampled_from([0, 0.4, 1.5, 11]))))
            time = speeches[-1][-1].end
    talk = at_once(*speeches, language="en")
    merged = tuple(replace(word, speaker="1") for word in talk.words)
    return draw(st.sampled_from([talk, replace(talk, words=merged)]))


@pytest.mark.parametrize("format", [name for name in FORMATS if FORMATS[name].styled])
@settings(max_examples=25)
@given(talk=stumbling_talk(), verbatim=st.booleans(), marks=st.booleans())
def test_every_sentence_of_every_readable_export_is_found(format, talk, verbatim, marks):
    style = {"verbatim": verbatim, "mark_overlap": marks, "mark_pauses": 1 if marks else None}
    texts = passages(talk, format, **style)
    assert bool(texts) == bool(verbatim or talk.clean_text)
    for sentence in (each for text in texts for each in re.split(r"(?<=[.?])\s+(?=\S)", text)):
        assert sat.search(sentence, talk), sentence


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
