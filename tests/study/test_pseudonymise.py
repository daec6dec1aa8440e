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
from transcripts import of_example, said, spoken

import sat
from sat import Run, SatError, Source, Transcript, Turn, Word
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
    "Müller",
]
# Other ways to write them. The copy must not hold these letters either.
FORMS = [
    "Z. O. F. I. A.",
    "v e x l e y",
    "M, U, double L, E, R",
    "Mueller",
    "李明華",
    "drzofia@x.org",
]
PLAIN = "he will mark the bills, and you may hope."
HOMONYMS = ["Will", "Mark", "Bill", "May", "Hope"]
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
    for text in " ".join(
        draw(st.lists(mention() | st.sampled_from([*FORMS, "so."]), max_size=8))
    ).split():
        cut, speaker = draw(st.integers(0, 12)), draw(st.sampled_from(speakers))
        for piece in [f" {text[:cut]}", text[cut:]] if 0 < cut < len(text) > 2 else [f" {text}"]:
            start = len(words) * 0.3
            words.append(Word(piece, start, start + 0.3, speaker, 1, 1, draw(label)))
    words += said("1", f"So. And {PLAIN}", len(words) * 0.3 + 1)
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
        names = {name: f"P{number}" for number, name in enumerate([*NAMES, *HOMONYMS])}
        result = sat.pseudonymise(source, names, out, formats=FORMATS)
        assert len(result.files) == len(FORMATS)
        assert [p.read_bytes() for p in source.rglob("*") if p.is_file()] == [before]
        found = letters("0".join(everything_in(out)))
        assert [name for name in [*NAMES, *FORMS] if letters(name) in found] == []
        assert sat.load(result.files[0]).text.endswith(PLAIN)
        assert len(sat.load(result.files[0]).speakers) == len(transcript.speakers)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("Anna Berg, ANNA's annaberg anna.berg@x.org", "P1, P2's P1 P1@x.org"),
        ("callAnna2 annadon, the Dons. Don't", "callP22 P2P3, the P3s. Don't"),
        ("Annabelle's banana does", "Annabelle's banana does"),
        ("ולשמעון", "ולP5"),
        ("Anna, um, B- Berg", "P1 um, B-"),
        ("ANNAs IBMAnna", "P2s IBMP2"),
        ("It's B. E. R. G. or B, E, R, G or a n n a, OK", "It's P1. or P1 or P2, OK"),
        ("I asked Anna. Berg was out.", "I asked P2. P1 was out."),
        (
            "Mail aberg@x.org, dr anna at x dot org, @annab1",
            "Mail P1@x.org, dr P2 at x dot org, @P21",
        ),
        ("See www.annabergphotos.org or london@x.org", "See www.P1.org or london@x.org"),
        ("Write to jked@x.edu or call 0 7 7 0 0 9 0 0 1 2 3", "Write to P0@x.edu or call [phone]"),
        ("The Joneses, Mueller, Schröder and 陈伟", "The P6s, P7, P8 and P9"),
    ],
)
def test_names_are_found_in_other_forms_but_not_inside_other_words(here, text, right):
    names = {"Anna Berg": "P1", "Anna": "P2", "Don": "P3", "Doe": "P4", "שמעון": "P5"}
    names |= {"Jones": "P6", "Müller": "P7", "Schroeder": "P8", "陳偉": "P9"}
    names |= {"Ed": "P0", "07700 900123": "[phone]"}
    sat.pseudonymise(replace(spoken(("1", text)), language="en").write("a.json"), names, "out")
    assert sat.load("out/a.json").text == right


def test_a_name_never_takes_a_word_from_the_next_speaker_or_sentence(here):
    spoken(("1", "Thanks, Anna"), ("2", "Long is my name. Ask Anna. Long day.")).write("a.json")
    result = sat.pseudonymise("a.json", {"Anna Long": "P1"}, "out")
    assert sat.load("out/a.json").text == "Thanks, P1 Long is my name. Ask P1. Long day."
    assert [place.sentence for place in result.doubtful[Path("a.json")]] == [
        "Long is my name.",
        "Long day.",
    ]


@pytest.mark.parametrize(
    ("text", "right", "doubtful"),
    [
        ("So Will said he will mark the bills.", "So P1 said he will mark the bills.", []),
        ("Will you come? Will came.", "Will you come? P1 came.", ["Will", "Will"]),
        ("Ask May, born in May. It may be.", "Ask P4, born in May. It may be.", ["May"]),
        ("My name is bill. See mark@x.org", "My name is P3. See P2@x.org", ["bill"]),
        ("so mark said he will go", "so P2 said he will go", ["mark"]),
        ("She is a nurse.", "She is a [job].", ["nurse"]),
    ],
)
def test_a_name_that_is_also_a_word_is_replaced_where_it_is_a_name(here, text, right, doubtful):
    names = {"Will": "P1", "Mark": "P2", "Bill": "P3", "May": "P4", "Nurse": "[job]"}
    result = sat.pseudonymise(spoken(("1", text)).write("a.json"), names, "out")
    assert sat.load("out/a.json").text == right
    assert [place.written for place in result.doubtful.get(Path("a.json"), ())] == doubtful


def test_short_names_leave_labels_but_ordinary_words_stay(here):
    spoken(("liwu", "Hi."), ("Patient", "Hi."), ("Lisa", "Hi.")).write("in/interviewwu_liwei.json")
    spoken(("1", "Hi.")).write("in/clinic list.json")
    result = sat.pseudonymise("in", {"Li": "P1", "Wu": "P2", "Pat": "P3"}, "out", formats="json")
    assert [path.name for path in result.files] == ["clinic list.json", "1.json"]
    assert sat.load("out/1.json").speakers == ("1", "Patient", "Lisa")


def test_two_people_of_one_name_get_their_own_pseudonyms_by_file(here):
    for name in "abc":
        spoken(("Anna", "I am Anna Berg, or Berg, and Anna.")).write(f"in/{name}.json")
    table = "First name,Surname,Pseudonym,File\nAnna,Berg,P1,a.json\nAnna,Lee,P2,B\n"
    Path("list.csv").write_text(table)
    sat.pseudonymise("in", "list.csv", "out", suggest="list.csv")
    for _ in "written", "read back":
        copies = [sat.load(f"out/{name}.json") for name in "abc"]
        assert [copy.speakers[0] for copy in copies] == ["P1", "P2", "P1/P2"]
        assert copies[0].text == "I am P1, or P1, and P1."
        sat.pseudonymise("in", "list.csv", "out")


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


@pytest.mark.parametrize("header", ["Name,Name,Pseudonym", "Name,ID,Code"])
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
    Path("in").rename("to")
    sat.rename("to", {1: "Tom"})
    assert [sat.load(f"{f}/a.json").speakers for f in ("to", "to/share")] == [("Tom",), ("1",)]
