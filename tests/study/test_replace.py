from dataclasses import replace
from pathlib import Path

import pytest
from transcripts import spoken
from typer.testing import CliRunner

import sat
from sat import SatError, Word
from sat.cli import app
from sat.study import lists


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mended(transcript, replacements):
    sat.replace(transcript.write("a.json"), replacements)
    return sat.load("a.json")


@pytest.mark.parametrize(
    ("said", "replacements", "right"),
    [
        ("Ann met Anna, ann.", {"Ann": "Anne"}, "Anne met Anna, Anne."),
        ("Shavon's and (Shavon’s)", {"shavon": "Siobhán"}, "Siobhán's and (Siobhán’s)"),
        ("New York City Hall", {"New York": "NY", "York City Hall": "YCH"}, "New YCH"),
        ("Ann and Bob", {"Ann": "Bob", "Bob": "Ann"}, "Bob and Ann"),
        ("cooper-netties, yes", {"Cooper Netties": "Kubernetes"}, "Kubernetes, yes"),
        ("Ask Cooper. Netties left", {"Cooper Netties": "K"}, "Ask Cooper. Netties left"),
        ("Don, she'll don't", {"Don": "Dawn", "Shell": "Shel"}, "Dawn, she'll don't"),
        ("Will will", {"Will": "Wil", "will": "will"}, "Wil will"),
        ("Berg, Anna Berg", {"Berg": "Anna Berg"}, "Anna Berg, Anna Berg"),
        ("Gonna go", {"gonna": "going to"}, "Going to go"),
        ("Dr. Jon and C or C++", {"Dr. Jon": "Dr John", "C++": "Go"}, "Dr John and C or Go"),
        ("ZOE\u0308 Zoey", {"Zoe": "Chloë"}, "Chloë Zoey"),
        ([" Mac", "Book", "s", " Mac", "Book"], {"macbook": "PC"}, "MacBooks PC"),
        (["我叫", "李", "明", "。"], {"李明": "黎鸣"}, "我叫黎鸣。"),
        (
            "15 mg, 0.15, .15, 15,000 at 10:15 or 1/15",
            {"15": "50"},
            "50 mg, 0.15, .15, 15,000 at 10:15 or 1/15",
        ),
        (
            "We're here re it's, we O'Neill",
            {"re": "Ray", "we": "I", "s": "x", "Neill": "x"},
            "We're here Ray it's, I O'Neill",
        ),
        ("Anna'll ask l'Anna", {"Anna": "Ana"}, "Ana'll ask l'Ana"),
        ("Yes. Like, and it was, like, big, like. Like.", {"like": ""}, "Yes. And it was, big."),
        ("“Like so,” or “so like” or (like) so", {"like": ""}, "“So,” or “so” or so"),
        ("You know, I, you know? No.", {"you know": ""}, "I? No."),
        ([" a Jon Jon b"], {"Jon": "John"}, "a John John b"),
    ],
)
def test_whole_words_and_phrases_are_replaced_longest_first(said, replacements, right):
    assert mended(spoken(("1", said)), replacements).text == right
    if "Bob" not in right:
        assert not sat.replace("a.json", replacements).counts


def test_a_genitive_without_an_apostrophe_is_replaced_in_languages_that_have_it():
    talk = spoken(("1", "Annas Haus"))
    assert mended(replace(talk, language="de"), {"Anna": "Hanna"}).text == "Hannas Haus"
    assert mended(replace(talk, language="en"), {"Anna": "Hanna"}).text == "Annas Haus"


def test_times_and_speakers_stay_whatever_the_number_of_words():
    talk = spoken(("1", "Jon Smyth, cooper"), ("2", "mm"), ("1", "netties. abcd"), step=1)
    names = {"Jon Smyth": "John Smith", "cooper netties": "Kubernetes", "abcd": "ab cd"}
    after = mended(talk, names)
    assert after.turns == talk.turns
    assert after.words == (
        Word(" John", 0, 1, "1", confidence=1),
        Word(" Smith,", 1, 2, "1", confidence=1),
        Word(" Kubernetes.", 2, 5, "1", confidence=1),
        Word(" mm", 3, 4, "2"),
        Word(" ab", 5, 5.5, "1", confidence=1),
        Word(" cd", 5.5, 6, "1", confidence=1),
    )


def test_the_command_refreshes_exports_and_keeps_a_private_copy_unless_it_is_a_dry_run():
    spoken(("1", "Ask Jon.")).write("in/a.json").chmod(0o600)
    spoken(("1", "Ask me.")).write("in/b.json")
    sat.export("in", "srt")
    Path("list.csv").write_text("Jon,John\nBob,Rob\n")
    command = ["replace", "in", "--list", "list.csv"]
    result = CliRunner().invoke(app, [*command, "--dry-run"])
    assert result.stdout == f"{Path('in/a.json')}: Jon -> John (1)\n    [00:00:00] Ask Jon.\n"
    assert "Bob" in result.stderr
    assert "Jon." in Path("in/a.srt").read_text() and not list(Path("in").glob("*.bak"))
    assert "a.json.bak" in CliRunner().invoke(app, command).stderr
    assert "John." in Path("in/a.srt").read_text()
    assert [(p.name, p.stat().st_mode & 0o77) for p in Path("in").glob("*.bak")] == [
        ("a.json.bak", 0)
    ]


def test_the_command_takes_pairs_without_a_file():
    spoken(("1", "Well, ask Oka four.")).write("a=b.json")
    assert (
        not CliRunner().invoke(app, ["replace", "a=b.json", "Oka four=Okafor", "well="]).exit_code
    )
    assert sat.load("a=b.json").text == "Ask Okafor."
    assert "OLD=NEW" in str(CliRunner().invoke(app, ["replace", "a=b.json"]).exception)


def test_a_table_deletes_only_where_it_says_so_and_a_row_can_be_for_one_file():
    for name in "ab":
        spoken(("1", "Well, ask Jon.")).write(f"in/{name}.json")
    Path("list.csv").write_text("Error,Correction,File\nwell,[delete]\nJon,John,B.wav\n")
    sat.replace("in", "list.csv")
    assert [sat.load(f"in/{name}.json").text for name in "ab"] == ["Ask Jon.", "Ask John."]


@pytest.mark.parametrize(
    "header",
    [
        "Participant,Pseudonym",
        "Name,ID",
        "Error,Correction",
        "Who,Anonymised as",
        "NAME,Participant",
    ],
)
def test_a_header_is_never_a_rule(header):
    Path("list.csv").write_text(f"{header}\nAnna,P1\n{header}\nBob,P2\n")
    assert lists.read("list.csv", "names").entries == (("Anna", "P1"), ("Bob", "P2"))


@pytest.mark.parametrize(
    "row", ["Participant,P0", "Dr Lee,Interviewer", "write,right", "Al,[name]"]
)
def test_a_first_row_that_is_an_entry_is_applied(row):
    Path("list.csv").write_text(f"{row}\nShavon,Siobhan\n")
    assert lists.read("list.csv", "names").entries[0] == tuple(row.split(","))


def test_a_damaged_transcript_stops_the_run_before_anything_changes():
    before = spoken(("1", "Jon")).write("in/a.json").read_text()
    Path("in/b.json").write_text(before[:150])
    with pytest.raises(SatError, match=r"b\.json"):
        sat.replace("in", {"Jon": "John"})
    assert Path("in/a.json").read_text() == before


@pytest.mark.parametrize(
    "saved",
    [
        'Zoë,P1\n"Berg, Anna",P2',
        "\ufeffName;Pseudonym\r\nZoë;P1\r\n;\r\nBerg, Anna;P2\r\n",
        "Our list\n\nZoe\u0308\t P1 \nBerg, Anna\tP2\n",
        'Our list,,\nId,Pseudonym,Real name,Notes\n1,P1,Zoë,"a, b"\n2,P2,"Berg, Anna"\n',
        'sep=,\nfrom,to\nZoë,P1,,\nZoë,P1\n"Berg, Anna",P2\n',
    ],
)
def test_a_list_is_read_as_spreadsheets_save_it(saved):
    Path("list.csv").write_text(saved, encoding="utf-8", newline="")
    found = lists.read("list.csv", "names").entries
    assert [(each.old, each.new) for each in found] == [("Zoë", "P1"), ("Berg, Anna", "P2")]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("", "expected two columns"),
        ("Anna P1\n", "expected two columns"),
        ("Name,Tag\nAnna,Eve\n", "line 1: can't tell whether 'Name, Tag' is a header"),
        ("Witness,Tag\nAnna,W1\n", "can't tell whether 'Witness, Tag' is a header"),
        ("old,new\n", "nothing below its header"),
        ("Bob,P1\nAnna,\n", "line 2: there is nothing to write instead of 'Anna'"),
        ("Anna\nBob,P1\n", "line 1: there is nothing to write instead of 'Anna'"),
        ("Bob,P1\nBerg, Anna,P2\n", "line 2: has 3 columns"),
        ("Bob,P1\nBob,P2\n", "line 2: 'Bob' is listed twice"),
        ("Bob,P1\n?,P2\n", "line 2: there is no word"),
    ],
)
def test_a_faulty_list_is_refused_with_its_line(saved, cause):
    Path("list.csv").write_text(saved)
    with pytest.raises(SatError, match=f"list.csv: .*{cause}"):
        sat.replace(spoken(("1", "Anna")).write("a.json"), "list.csv")


def test_a_listed_mark_must_be_in_the_text():
    said = spoken(("1", "Tell us who paid 15 or 1.5 by email for an ill shell."))
    listed = {"U.S.": "x", "W.H.O.": "x", "1.5": "2", "I'll": "x", "she'll": "x", "e-mail": "post"}
    assert mended(said, listed).text == "Tell us who paid 15 or 2 by post for an ill shell."
