import csv
import json
from dataclasses import replace
from io import BytesIO, StringIO
from zipfile import ZipFile

import docx
import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt
from praatio import textgrid
from transcripts import HOSTILE, any_transcript, at_once, of_example, said, spoken

from sat.formats.rttm import read_rttm
from sat.formats.stm import read_stm
from sat.transcript import Source, Transcript, Turn, Word

TALK = spoken(("Host", "How are you?"), ("2", "Very well."))


def test_txt_is_paragraphs_with_times():
    assert (
        TALK.render("txt") == b"[00:00:00] Host: How are you?\n\n[00:00:00] Speaker 2: Very well.\n"
    )


def test_a_long_speech_is_cut_into_paragraphs_at_sentences():
    paragraphs = spoken(("1", "So Dr. Bee came to see the hives. " * 60)).paragraphs
    assert len(paragraphs) == 4
    assert all(paragraph.text.endswith("hives.") for paragraph in paragraphs)


def test_rttm_has_overlap_and_valid_distinct_ids(tmp_path):
    names = ["Dr A", "Dr_A", "<NA>", "Zoë\tB\n"]
    turns = tuple(Turn(index, index + 1.5, name) for index, name in enumerate(names))
    path = Transcript(turns=turns, source=Source("-my café;1.v2.mp3", "", 9)).write(
        tmp_path / "a.rttm"
    )
    assert {len(line.split()) for line in path.read_text(encoding="utf-8").splitlines()} == {10}
    ids = ["Dr_A_", "Dr_A", "_NA_", "Zoë_B"]
    assert read_rttm(path) == {
        "-my_café_1.v2": [replace(turn, speaker=id) for turn, id in zip(turns, ids, strict=True)]
    }


def test_a_transcript_with_no_source_goes_by_its_files_name(tmp_path):
    assert list(read_rttm(TALK.write(tmp_path / "call 7.rttm"))) == ["call_7"]


def test_stm_and_seglst_have_the_same_segments(tmp_path):
    transcript = spoken(("Host", "<unk> are you?"), ("2", "Very well."))
    segments = read_stm(transcript.write(tmp_path / "a.stm"))["a"]
    rows = json.loads(transcript.write(tmp_path / "a.seglst.json").read_text())
    expected = [("Host", "<unk> are you?", 0, 0.9), ("2", "Very well.", 0.9, 1.5)]
    assert [(s.speaker, s.text, s.start, s.end) for s in segments] == expected
    assert [(r["speaker"], r["words"], r["start_time"], r["end_time"]) for r in rows] == expected
    assert {row["session_id"] for row in rows} == {"a"}


def test_diarizationlm_formats_number_the_speakers_of_whole_words():
    transcript = spoken(("Host", [" A", " well", "-known", " fact."]), ("Guest", "Yes."))
    assert transcript.render("tagged") == b"<speaker:1> A well-known fact. <speaker:2> Yes.\n"
    assert json.loads(transcript.render("diarizationlm"))["utterances"] == [
        {"utterance_id": "recording", "hyp_text": "A well-known fact. Yes.", "hyp_spk": "1 1 1 2"}
    ]


def test_no_csv_cell_is_a_formula():
    transcript = spoken(("=A1", "+1 a;=2"), ("@x", '-3, "ok"'), ("Zoë", "1+1=2"))
    content = transcript.render("csv")
    assert content.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(StringIO(content.decode("utf-8-sig")))) == [
        ["start", "end", "speaker", "text"],
        ["0.000", "0.600", "'=A1", "'+1 a;'=2"],
        ["0.600", "1.200", "'@x", '\'-3, "ok"'],
        ["1.200", "1.500", "Zoë", "1+1=2"],
    ]


def test_docx_holds_any_text_as_text():
    document = docx.Document(BytesIO(spoken((HOSTILE[0], "a\x00b &amp; 漢字")).render("docx")))
    assert document.paragraphs[1].text == f"[00:00:00] {HOSTILE[0]}: a b &amp; 漢字"
    assert document.paragraphs[1].runs[1].bold


def test_docx_is_compressed_and_its_bytes_do_not_depend_on_the_time():
    talk = spoken(*[("1", "How many are there?"), ("2", "About nine.")] * 100)
    content = talk.render("docx", page_numbers=True)
    assert len(content) < 50_000
    assert {part.date_time[0] for part in ZipFile(BytesIO(content)).infolist()} == {1980}
    assert content == talk.render("docx", page_numbers=True)


@pytest.mark.parametrize("lines", [False, True])
@pytest.mark.parametrize("pages", [False, True])
def test_docx_numbers_its_lines_and_pages_on_request(lines, pages):
    content = spoken(("1", "Hello.")).render("docx", line_numbers=lines, page_numbers=pages)
    (section,) = docx.Document(BytesIO(content)).sections
    restart = section._sectPr.xpath("w:pgMar/following-sibling::w:lnNumType/@w:restart")
    assert restart == ["continuous"] * lines
    assert section.footer.paragraphs[0]._p.xpath("w:fldSimple/@w:instr") == ["PAGE"] * pages


@pytest.mark.parametrize("text", [*HOSTILE, "*a* _b_ `c` ~~d~~", "[a](b) ![c](d) \\", "# 1. &#65;"])
@pytest.mark.parametrize("times", [False, True])
def test_markdown_holds_any_text_as_text(text, times):
    talk = replace(spoken((text, text)), id=text)
    parser = MarkdownIt().enable("strikethrough")
    _, heading, _, _, paragraph, _ = parser.parse(talk.render("md", times=times).decode())
    assert [(part.type, part.content) for part in heading.children] == [("text", text)]
    parts = [part.content if part.type == "text" else part.markup for part in paragraph.children]
    assert parts == ["[00:00:00] " * times, "**", f"{text}:", "**", f" {text}"]


def test_textgrid_has_each_speakers_turns_and_words(tmp_path, example):
    transcript = of_example(example).rename({"1": "Host"})
    grid = textgrid.openTextgrid(transcript.write(tmp_path / "a.TextGrid"), False)
    assert grid.tierNames == ("Host", "Host words", "Speaker 2", "Speaker 2 words")
    assert grid.maxTimestamp == transcript.duration
    assert [tuple(entry) for entry in grid.getTier("Host words").entries] == [
        (word.start, word.end, word.text.strip())
        for word in transcript.words
        if word.speaker == "Host"
    ]


def test_textgrid_keeps_words_that_overlap_or_have_no_length(tmp_path):
    words = (Word(' "a"', 0, 1, "1"), Word(" b", 0.5, 0.5, "1"), Word(" c", 0.5, 2, "1"))
    grid = textgrid.openTextgrid(Transcript(words).write(tmp_path / "a.TextGrid"), True)
    assert grid.validate()
    assert [entry.label for entry in grid.getTier("Speaker 1 words").entries] == ['"a"', "b", "c"]


@settings(max_examples=25)
@given(any_transcript())
def test_line_formats_have_whole_records_whatever_the_text(transcript):
    assert all(len(line.split()) == 10 for line in transcript.render("rttm").decode().splitlines())
    for line in transcript.render("stm").decode().splitlines():
        assert float(line.split()[3]) <= float(line.split()[4])
    utterance = json.loads(transcript.render("diarizationlm"))["utterances"][0]
    assert len(utterance["hyp_text"].split()) == len(utterance["hyp_spk"].split())


@pytest.mark.parametrize("format", ["txt", "docx"])
def test_documents_can_drop_times_and_mark_pauses_and_overlap(format):
    host = said("1", "How many are there?", 0) + said("1", "um", 3.0) + said("1", "I see.", 3.5)
    transcript = at_once(host, said("2", "About nine.", 0.9), language="en")
    content = transcript.render(format, times=False, mark_pauses=1, mark_overlap=True)
    if format == "txt":
        found = content.decode().splitlines()[::2]
    else:
        found = [paragraph.text for paragraph in docx.Document(BytesIO(content)).paragraphs[1:]]
    assert found == [
        "Speaker 1: How many are [there?]",
        "Speaker 2: [About] nine.",
        "Speaker 1: (1.5) I see.",
    ]


def test_right_to_left_paragraphs_say_so_and_latin_words_in_them_do_not():
    transcript = spoken(("1", "קניתי iPhone 15 חדש?"), ("2", "It means שלום, I think."))
    _, hebrew, english = docx.Document(BytesIO(transcript.render("docx"))).paragraphs
    assert hebrew._p.xpath("w:pPr/w:bidi") and not english._p.xpath("w:pPr/w:bidi")
    runs = [(run.text, bool(run.font.rtl)) for run in hebrew.runs[-3:]]
    assert runs == [("קניתי ", True), ("iPhone 15", False), (" חדש?", True)]
    assert [run.text for run in english.runs if run.font.rtl] == ["שלום"]
    assert "Speaker 1: \u202bקניתי iPhone 15 חדש?\u202c\n" in transcript.render("txt").decode()
