import pytest

from sat import SatError, Turn
from sat.training.labels import read_labels

TURNS = (Turn(0.5, 3.25, "speaker 1"), Turn(61.5, 1234.5, "speaker 2"))
RTTM = "SPEAKER {} 1 0.5 2.75 <NA> <NA> Speaker 1 <NA> <NA>\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "talk.txt").write_bytes(text.encode())
        return read_labels(tmp_path / "talk.txt")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "0.5,3.25,Speaker 1\n61.5,1234.5,Speaker 2",
        "0.5 3.25 Speaker 1 hello there\n61.5\t1234.5\tSpeaker 2\n",
        "0.500000\t3.250000\tSpeaker 1\n\\\t80.0\t4000.0\n61.500000\t1234.500000\tSpeaker 2\n",
        "\ufeffStart;End;Speaker\r\n0,5;3,25;SPEAKER 1\r\n;;\r\n61,5;1.234,5; Speaker  2 \r\n",
        'Part 3,,\n\nstart,end,speaker,note\n0.5,3.25,Speaker 1,"a; b"\n61.5,"1,234.5",Speaker 2',
        ",Speaker,End time,Start time\n0,Speaker 1,0:03.25,0:00.5\n1,Speaker 2,0:20:34.5,1:01.5\n",
        "start_ms,duration_ms,label\n500,2750,Speaker 1\n61500,1173000,Speaker 2\n",
        "# checked\nStart time  End time  Speaker\n5E-01 3.25 Speaker 1\n61.5s 1234.5s Speaker 2",
        RTTM.format("x") + "SPEAKER x 1 61.5 1173 <NA> <NA> Speaker 2 <NA> <NA>\n",
    ],
)
def test_every_usual_form_gives_the_same_turns(read, text):
    labels = read(text)
    assert (labels.turns, labels.unreadable) == (TURNS, ())


@pytest.mark.parametrize(
    "text",
    [
        "0 1 Anna Berg\n1 2 Anna Meyer\n2 3 Anna Berg\n3 4 Anna Meyer",
        "start end speaker\n0 1 anna berg\n1 2 anna meyer\n2 3 anna berg\n3 4 anna meyer",
        "0 1 Anna Berg Hello?\n1 2 Anna Meyer yes\n2 3 Anna Berg good\n3 4 Anna Meyer Thanks.",
        "start,end,voice\n0,1,Anna Berg\n1,2,Anna Meyer\n2,3,Anna Berg\n3,4,Anna Meyer",
    ],
)
def test_people_who_share_a_first_name_are_two(read, text):
    assert [turn.speaker for turn in read(text).turns] == ["anna berg", "anna meyer"] * 2


def test_what_was_said_is_no_part_of_a_name(read):
    turns = read("0 1 Anna Good morning\n1 2 Bo Hello\n2 3 Anna So, shall we?").turns
    assert [turn.speaker for turn in turns] == ["anna", "bo", "anna"]


def test_unreadable_lines_are_named_and_the_rest_kept(read):
    labels = read("n/a,2,A\n0.5,3.25,Speaker 1\n9,8,A\n4,5,\n\n7,12.5,13.5,A\n-1,2,A\nnan,inf,A\n")
    assert (labels.turns, labels.unreadable) == (TURNS[:1], (1, 3, 4, 6, 7, 8))


def test_a_transcript_holds_no_turns(read):
    assert read("Host: Welcome back.\nGuest: Thanks, it has been 3 years.\n").turns == ()


def test_an_rttm_of_several_recordings_gives_the_one_of_its_name(read):
    assert read(RTTM.format("other") * 2 + RTTM.format("talk")).turns == TURNS[:1]
    with pytest.raises(SatError, match="2 recordings, none named talk"):
        read(RTTM.format("a") + RTTM.format("b"))
