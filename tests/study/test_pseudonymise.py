import html
import json
import re
import tempfile
import unicodedata
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from transcripts import of_example, spoken
from typer.testing import CliRunner

import sat
from sat import Run, SatError, Source, Transcript, Turn, Word
from sat.cli import app
from sat.formats import FORMATS
from sat.study import lists

NAMES = [
    "Zofia",
    "Quentin Vexley",
    "Jörg Øksnes",
    "O'Dwyer",
    "Ilse-Marit",
    "李明华",
    "שמעון",
    "민수",
]
CASES = [str, str.upper, str.lower, lambda name: unicodedata.normalize("NFD", name)]
SETTINGS = [
    "{}",
    "{}'s",
    "{}’s,",
    "{}s",
    "({})",
    "“{}?”",
    "{}-like",
    "x_{}_2",
    "{}@mail.org",
    "l'{}",
]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def letters(text):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text.casefold()))


def everything_in(folder):
    """Each path and each file's text, unpacked and unescaped."""
    for path in folder.rglob("*"):
        yield str(path.relative_to(folder))
        if path.suffix == ".docx":
            with ZipFile(path) as archive:
                parts = [n for n in archive.namelist() if "styles" not in n and "theme" not in n]
                yield from (html.unescape(archive.read(n).decode(errors="replace")) for n in parts)
        elif path.is_file():
            text = html.unescape(path.read_text("utf-8"))
            yield re.sub(r"\\u\w{4}", lambda escape: json.loads(f'"{escape[0]}"'), text)


@st.composite
def mention(draw):
    name = draw(st.sampled_from(CASES))(draw(st.sampled_from(NAMES)))
    name = name.replace(" ", draw(st.sampled_from([" ", " ", "-", ", ", ".", "", " um "])))
    return draw(st.sampled_from(SETTINGS)).format(name)


@st.composite
def telling_transcript(draw):
    """Names in every field, and in words that are cut anywhere and given to anybody."""
    label = mention().filter(lambda text: " um " not in text)
    speakers = [draw(label), draw(label) + "x", "1"]
    words = []
    for text in " ".join(draw(st.lists(mention() | st.just("so."), max_size=8))).split():
        cut, speaker = draw(st.integers(0, 12)), draw(st.sampled_from(speakers))
        for piece in [f" {text[:cut]}", text[cut:]] if 0 < cut < len(text) > 2 else [f" {text}"]:
            start = len(words) * 0.3
            words.append(Word(piece, start, start + 0.3, speaker, 1, 1, draw(label)))
    turns = tuple(Turn(n, n + 1, speaker) for n, speaker in enumerate(speakers))
    run = Run({draw(label): draw(label)}, {"vocabulary": draw(label)}, {}, (draw(label),))
    source = Source(f"{draw(label)}.wav", "0" * 64, 60)
    transcript = Transcript(tuple(words), turns, "en", source, run, draw(label))
    return transcript, Path(draw(label), f"with{draw(label)}.json")


@settings(max_examples=15, phases=[Phase.generate])
@given(telling_transcript())
def test_no_listed_name_survives_in_any_format(case):
    transcript, place = case
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "in"), Path(folder, "out")
        before = transcript.write(source / place).read_bytes()
        names = {name: f"P{number}" for number, name in enumerate(NAMES)}
        result = sat.pseudonymise(source, names, out, formats=FORMATS)
        assert len(result.files) == len(FORMATS)
        assert [p.read_bytes() for p in source.rglob("*") if p.is_file()] == [before]
        found = letters("0".join(everything_in(out)))
        assert [name for name in NAMES if letters(name) in found] == []
        assert len(sat.load(result.files[0]).speakers) == len(transcript.speakers)


@pytest.mark.parametrize(
    ("said", "right"),
    [
        ("Anna Berg, ANNA's annaberg anna.berg@x.org", "P1, P2's P1 P1@x.org"),
        ("callAnna2 annadon, the Dons. Don't", "callP22 P2P3, the P3s. Don't"),
        ("Annabelle's banana does", "Annabelle's banana does"),
        ("ולשמעון", "ולP5"),
        ("Anna, um, B- Berg", "P1 um, B-"),
        ("ANNAs IBMAnna", "P2s IBMP2"),
    ],
)
def test_names_are_found_in_other_forms_but_not_inside_other_words(here, said, right):
    names = {"Anna Berg": "P1", "Anna": "P2", "Don": "P3", "Doe": "P4", "שמעון": "P5"}
    sat.pseudonymise(replace(spoken(("1", said)), language="en").write("a.json"), names, "out")
    assert sat.load("out/a.json").text == right


def test_the_copy_has_no_sound_no_link_and_no_more_readers(here, example):
    Path(example.name).write_bytes(example.read_bytes())
    of_example(example).write("conversation.json").chmod(0o600)
    result = sat.pseudonymise("conversation.json", {"bees": "ants"}, "out", formats=FORMATS)
    assert result.counts == {"bees": 2}
    assert sorted(Path("out").iterdir()) == sorted(result.files)
    assert not any(path.stat().st_mode & 0o77 for path in result.files)
    found = "".join(everything_in(Path("out")))
    assert example.name not in found and 'class="sound" data' not in found
    assert of_example(example).source.sha256 not in found


def test_a_second_run_leaves_nothing_of_a_shorter_list(here):
    spoken(("Anna", "I met Zofia.")).write("in/Zofia/Zofia.json")
    other = sat.pseudonymise(spoken(("1", "Hi")).write("b.json"), {"Anna": "P1"}, "in/out").files
    sat.pseudonymise("in", {"Anna": "P1"}, "in/out", formats="txt")
    result = sat.pseudonymise("in", {"Anna": "P1", "Zofia": "P2"}, "in/out", formats="srt")
    assert set(result.files) == {Path("in/out/P2/P2.srt"), Path("in/out/P2/P2.txt")}
    assert "Zofia" not in "".join(everything_in(Path("in/out"))) and other[0].exists()
    result.files[0].write_text("mended by hand")
    with pytest.raises(SatError, match="is in the way"):
        sat.pseudonymise("in", {"Zofia": "P2"}, "in/out", formats="srt")
    assert result.files[0].read_text() == "mended by hand"


def test_speakers_and_files_that_get_one_pseudonym_stay_apart(here):
    for name in "Anna", "Bob":
        spoken(("Anna", "Hi."), ("Bob", "Hello.")).write(f"in/{name}.json")
    result = sat.pseudonymise("in", dict.fromkeys(["Anna", "Bob"], "../X"), "out", formats="json")
    assert result.files == (Path("out/_._X.json"), Path("out/_._X-2.json"))
    assert sat.load(result.files[1]).speakers == ("../X", "../X 2")


def test_what_the_list_lacks_is_printed_and_written_as_a_list(here):
    said = (
        "Well, I met Anna Berg in New Haven. Maria said Annah and Berg's dog left. Dogs bark, and"
        " dogs bite. Ask Dr. Long on Monday, at jo@x.org or 030 1234567."
    )
    replace(spoken(("Kim", said)), language="en").write("in/talk.json")
    Path("names.csv").write_text("Anna Berg,P1\n")
    command = ["pseudonymise", "in", "--list", "names.csv", "-o", "out"]
    printed = CliRunner().invoke(app, [*command, "--suggest", "more.csv"]).stdout
    assert [line.split(maxsplit=1)[1] for line in printed.splitlines() if line[0] == " "] == [
        "Anna Berg",
        "Annah  (like Anna Berg)",
        "Berg  (like Anna Berg)",
        "030 1234567",
        "Kim",
        "Long",
        "Maria",
        "New Haven",
        "jo@x.org",
    ]
    assert not Path("more.csv").stat().st_mode & 0o77
    assert sat.pseudonymise("in", "more.csv", "out").unlisted == ()
    assert "said P1 and P1's dog" in Path("out/talk.txt").read_text()


@pytest.mark.parametrize(
    ("names", "output", "cause"),
    [
        ({"Anna": "Maria", "Maria": "Eva"}, "out", "holds the listed name 'Maria'"),
        ({"P1": "Anna"}, "out", "real names go in the first column"),
        ({"Anna": "P1"}, "in", "holds real names"),
        ("out/names.csv", "out", "names.csv: holds real names"),
        (None, "out", "give --list and -o"),
    ],
)
def test_a_run_that_would_leak_is_refused(here, names, output, cause):
    spoken(("1", "Anna")).write("in/a.json")
    Path("out").mkdir()
    Path("out/names.csv").write_text("Anna,P1\n")
    with pytest.raises(SatError, match=cause):
        sat.pseudonymise("in", names, output)
    assert [path.name for path in Path("out").iterdir()] == ["names.csv"]


def test_a_speaker_who_is_a_listed_number_is_renamed(here):
    words = (sat.Word(" Hello.", 0, 1, "5551234567"), sat.Word(" Hi.", 1, 2, "2"))
    sat.Transcript(words).write("a.json")
    sat.pseudonymise("a.json", names={"5551234567": "P2"}, output="out")
    assert sat.load("out/a.json").speakers == ("P2", "2")


@pytest.mark.parametrize(
    "table",
    [
        "Name,Postal code,Pseudonym\nAnna,0150,P1",
        "Name,Alias,Pseudonym\nAnna,Annie,P1",
        "Name,Pseudonym,Source\nAnna,P1,Clinic",
        "Id,Full name,Pseudonym\n7,Anna,P1",
    ],
)
def test_a_sheet_with_more_columns_gives_its_names_and_pseudonyms(here, table):
    Path("list.csv").write_text(table)
    assert [(e.old, e.new) for e in lists.read("list.csv", "names").entries] == [("Anna", "P1")]


@pytest.mark.parametrize("header", ["First name,Last name,Pseudonym", "Name,Alias,Code"])
def test_a_sheet_that_leaves_the_columns_in_doubt_is_refused(here, header):
    Path("list.csv").write_text(f"{header}\nAnna,Berg,P1")
    with pytest.raises(sat.SatError, match="can't tell whether to use"):
        lists.read("list.csv", "names")


def test_a_name_too_long_for_some_formats_can_be_renamed(here):
    path = sat.Transcript((sat.Word(" Hello.", 0, 1, "1"),)).write(f"{'a' * 240}.json")
    sat.rename(path, names={"1": "Host"})
    assert sat.load(path).speakers == ("Host",)


def test_a_later_rename_of_the_folder_above_leaves_the_copies_alone(here):
    spoken(("1", "Hello Anna.")).write("in/a.json")
    sat.pseudonymise("in", {"Anna": "P1"}, "in/share")
    sat.rename("in", {1: "Tom"})
    assert [sat.load(f"{f}/a.json").speakers for f in ("in", "in/share")] == [("Tom",), ("1",)]
