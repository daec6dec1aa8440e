"""A typed transcript reads the same however it was laid out and saved."""

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from sat import SatError
from sat.formats.imports.typed import read_passages

SAID = [
    ("Ann Lee", "Is it on at 10:30?"),
    ("Bo", "It is. [laughs] The plan is: bees."),
    ("Ann Lee", "Good."),
]
LAYOUTS = {
    "plain.txt": "{name}: {text}\n",
    "stamped.txt": "[00:00:0{n}] {name}: {text}\n\n",
    "bare-stamp.txt": "00:0{n} {name}: {text}\n",
    "name-first.txt": "{name} (00:0{n}): {text}\n",
    "rev.txt": "{name} (00:0{n}):\n{text}\n\n",
    "teams.txt": "{name}   0:0{n}\n{text}\n\n",
    "older-teams.txt": "0:0:{n}.0 --> 0:0:{n}.90\n{name}\n{text}\n",
    "teams-tab.txt": "{name}\t0:0{n}\n{text}\n",
    "zoom.txt": "[{name}] 14:02:0{n}\n{text}\n\n",
    "word-transcribe.txt": "00:00:0{n} {name}\n{text}\n",
    "f4.txt": "{name}: {text} #00:00:0{n}-5#\n",
    "tight.txt": "{name}:{text}\n",
    "dashes.txt": "{name} - {text}\n",
    "brackets.txt": "[{name}] {text}\n",
    "line-numbers.txt": "{n}. {name}: {text}\n",
    "tabs.txt": "{name}:\t{text}\n",
    "numbered.txt": "{n}\t00:00:0{n}\t{name}\t{text}\n",
    "names-above.txt": "{name}\n{text}\n\n",
    "bold.md": "**{name}:** {text}\n\n",
    "list.md": "- *{name}*: {text}\n",
    "sheet.csv": "{n}.5;{name};{text}\n",
    "captions.srt": "{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{name}: {text}\n\n",
}


def said(path):
    return [(passage.speaker, passage.text) for passage in read_passages(path)]


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_same_passages(tmp_path, name):
    lines = (LAYOUTS[name].format(n=n, name=who, text=t) for n, (who, t) in enumerate(SAID, 1))
    (tmp_path / name).write_text("".join(lines), encoding="utf-8-sig", newline="\r\n")
    assert said(tmp_path / name) == SAID


def test_a_markdown_table_is_read_without_its_heading(tmp_path):
    rows = "".join(f"| {name} | {text} |\n" for name, text in SAID)
    (tmp_path / "a.md").write_text(f"# Bees\n\n| Who | Says |\n|--|--|\n{rows}")
    assert said(tmp_path / "a.md") == [("Who", "Says"), *SAID]  # The sound tells it from speech.


def test_prose_with_a_colon_or_a_time_has_no_names(tmp_path):
    lines = ["So here is the thing: we left.", "10:30 was too late.", "Note: nobody came."]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    assert said(tmp_path / "a.txt") == [(None, line) for line in lines]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann: When?\nBo: 10:30\nAnn: Or?\nBo: 11:15\n", ["When?", "10:30", "Or?", "11:15"]),
        (
            "Ann\tSo we left.\nBo\tWhy on\tearth?\nAnn\tNo reason.\n",
            ["So we left.", "Why on earth?", "No reason."],
        ),
    ],
)
def test_a_spoken_time_or_a_stray_tab_loses_no_word(tmp_path, text, expected):
    (tmp_path / "a.txt").write_text(text)
    assert said(tmp_path / "a.txt") == list(zip(["Ann", "Bo"] * 2, expected, strict=False))


@pytest.mark.parametrize("turns", ["Q. Is it?\nA. It is.\n", "Q: Is it? A: It is. "])
def test_questions_and_answers_are_labels(tmp_path, turns):
    (tmp_path / "a.txt").write_text(turns * 3)
    assert said(tmp_path / "a.txt") == [("Q", "Is it?"), ("A", "It is.")] * 3


def test_labels_that_differ_in_case_are_one_name_and_carry_on(tmp_path):
    (tmp_path / "a.txt").write_text("Ann: One.\nTwo.\nBo: Three.\nANN: Four.\nAnn: Five.\n")
    assert [name for name, _ in said(tmp_path / "a.txt")] == ["Ann", "Ann", "Bo", "Ann", "Ann"]


def test_a_word_file_is_read_with_its_tracked_changes_accepted(tmp_path):
    def run(text, tag="t", look=""):
        return f'<w:r><w:rPr>{look}</w:rPr><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'

    paragraphs = [
        f"{run('Ann: We keep ')}<w:del>{run('peas', 'delText')}</w:del><w:ins>{run('bees')}</w:ins>"
        f"{run(' badly', look='<w:strike/>')}<w:moveFrom>{run(' Why?')}</w:moveFrom>{run('.')}",
        f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Bo: Oh.')}",
        f"<w:moveTo>{run(' Why?')}</w:moveTo>",
    ]
    document = docx.Document()
    heading = document.add_heading("Interview 4")._p
    for content in reversed(paragraphs):
        heading.addnext(parse_xml(f"<w:p {nsdecls('w')}>{content}</w:p>"))
    document.save(tmp_path / "a.docx")
    assert said(tmp_path / "a.docx") == [("Ann", "We keep bees."), ("Bo", "Oh. Why?")]


def test_a_word_table_gives_names_and_times(tmp_path):
    document = docx.Document()
    table = document.add_table(0, 4)
    for number, (name, text) in enumerate(SAID):
        for cell, value in zip(
            table.add_row().cells, (f"0:0{number}", name, text, ""), strict=True
        ):
            cell.text = value
    document.save(tmp_path / "a.docx")
    assert said(tmp_path / "a.docx") == SAID
    assert [passage.time for passage in read_passages(tmp_path / "a.docx")] == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "cause"), [("a.docx", "not a Word document"), ("a.doc", "save it as .docx")]
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, name, cause):
    (tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(SatError, match=f"{name}: .*{cause}"):
        read_passages(tmp_path / name)
