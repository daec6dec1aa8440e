import pytest

from sat import SatError
from sat.formats.speech import read_speech
from sat.formats.table import read_table

REGIONS = [[0.5, 3.2], [4.1, 6], [7, 9]]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        '"Berg, Zoë",P1\nOslo,the city\n',
        "Berg, Zoë;P1;;\r\n;;;\r\nOslo;the city;;\r\n",
        "\tBerg, Zoe\u0308\tP1\n\n\tOslo \t the city",
        "sep=;\nBerg, Zoë;P1\nOslo;the city\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_as_spreadsheets_save_it(saved, text, encoding):
    rows = read_table(saved(text, encoding))
    assert [row.cells for row in rows] == [("Berg, Zoë", "P1"), ("Oslo", "the city")]


@pytest.mark.parametrize(
    "text",
    [
        "0.5,3.2\n4.1,6.0\n7,9\n",
        "start,end\n0.5,3.2\n4.1,6.0\n7,9\n",
        "Interview 3\n\n0.5 3.2\n# checked\n4.1   6.0\n7 9\n",
        "0,500000\t3,200000\tA\n\\\t80,0\t400,0\n4,100000\t6,000000\tB\n7,000000\t9,000000\t\n",
        "0,5 3,2\n4,1 6\n7 9\n",
        "Label;Duration (ms);Start (ms)\nA;2700;500\nmusic;900;3200\nB;1900;4100\nA;2000;7000\n",
        "file,start,end\na.wav,0.5,3.2\nb.wav,0,99\na.wav,4.1,6\na.wav,7,9\n",
        "0.5 3.2 1 0.9\n4.1 6.0 2 0.8\n7 9 1 0.9\n",
    ],
)
def test_speech_regions_as_people_save_them(saved, text):
    assert read_speech(saved(text), "a").round(6).tolist() == REGIONS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0.5,3.2\n4.1\n7,9\n", "line 2: expected a start"),
        ("O.5,3.2\n4.1,6\n7,9\n", "line 1: expected a start"),
        ("#VALUE!,3.2\n4.1,6\n", "line 1: expected a start"),
        ("3.2,0.5\n4.1,6\n", "line 1: expected a start, then a later end"),
        ('0.5,3.2,"A\n4.1,6,B\n7,9,A\n', "line 1: a quote is never closed"),
        ("Some prose.\n", "has no speech regions"),
        ("", "has no speech regions"),
    ],
)
def test_no_row_of_regions_is_dropped_in_silence(saved, text, cause):
    with pytest.raises(SatError, match=rf"table\.csv: {cause}"):
        read_speech(saved(text), "a")


def test_elans_column_of_seconds_is_not_taken_for_milliseconds(tmp_path):
    (path := tmp_path / "e.txt").write_text("Begin Time - ss.msec\tEnd Time - ss.msec\n0.5\t6.2\n")
    assert read_speech(path, "a").tolist() == [[0.5, 6.2]]
