"""The formats of ELAN, Praat, NVivo, MAXQDA and speech engineers' tools."""

import json
import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from praatio import textgrid
from pympi import Eaf
from transcripts import HOSTILE, any_transcript, at_once, said, spoken

from sat.errors import SatError
from sat.formats import is_export
from sat.formats.ctm import read_ctm
from sat.formats.imports.transcripts import load
from sat.formats.imports.words import read_words
from sat.transcript import Run, Source, Transcript, Turn, Word

TALK = at_once(
    said("Host", "Um, how many are there? Tell me.", 0),
    said("2", "About nine.", 1.0),
    language="en",
)


def test_eaf_has_a_tier_of_utterances_for_each_speaker(tmp_path):
    document = Eaf(TALK.write(tmp_path / "a.eaf"))
    assert {name: document.get_annotation_data_for_tier(name) for name in document.tiers} == {
        "Host": [(0, 1500, "Um, how many are there?"), (1500, 2100, "Tell me.")],
        "Speaker 2": [(1000, 1600, "About nine.")],
    }
    assert document.get_parameters_for_tier("Host")["PARTICIPANT"] == "Host"


def test_eaf_finds_its_recording_from_another_folder_and_keeps_the_way(tmp_path):
    (tmp_path / "Q&A 1.wav").touch()
    (tmp_path / "out").mkdir()
    heard = replace(TALK, source=Source("Q&A 1.wav", "", 3, tmp_path / "Q&A 1.wav"))
    path = heard.write(tmp_path / "out" / "a.eaf")
    (media,) = Eaf(path).get_linked_files()
    assert (media["RELATIVE_MEDIA_URL"], media["MIME_TYPE"]) == ("../Q&A 1.wav", "audio/x-wav")
    assert str(tmp_path) not in path.read_text()
    assert is_export(path, Transcript.from_dict(heard.to_dict()), "eaf")


def test_eaf_links_every_track(tmp_path):
    files = tmp_path / "host" / "mic.wav", tmp_path / "guest" / "mic.wav"
    for file in files:
        file.parent.mkdir()
        file.touch()
    run = Run(settings={"tracks": [{"name": "mic.wav", "sha256": each} for each in "ab"]})
    heard = replace(TALK, source=Source("mic.wav", "", 3), run=run, inputs=files)
    path = heard.write(tmp_path / "out" / "a.eaf")
    links = [media["RELATIVE_MEDIA_URL"] for media in Eaf(path).get_linked_files()]
    assert links == ["../host/mic.wav", "../guest/mic.wav"]
    assert is_export(path, Transcript.from_dict(heard.to_dict()), "eaf")


def test_eaf_of_turns_alone_is_ready_to_be_filled_in(tmp_path):
    document = Eaf(Transcript(turns=(Turn(1, 2.5, "1"),)).write(tmp_path / "a.eaf"))
    assert document.get_annotation_data_for_tier("Speaker 1") == [(1000, 2500, "")]


@settings(max_examples=25)
@given(transcript=any_transcript())
def test_tiers_never_overlap_whatever_the_words(tmp_path_factory, transcript):
    folder = tmp_path_factory.mktemp("tiers")
    document = Eaf(transcript.write(folder / "a.eaf"))
    assert len(document.tiers) == len(transcript.speakers)
    for name in document.tiers:
        spans = document.get_annotation_data_for_tier(name)
        assert all(start < end for start, end, _ in spans)
        assert all(first[1] <= second[0] for first, second in pairwise(spans))
    times = re.findall(r"(?m)^ {12}xm.. = (\S+)$", transcript.render("textgrid").decode())
    assert all(float(a) < float(b) for a, b in zip(times[::2], times[1::2], strict=True))


def test_textgrid_turns_hold_what_was_said(tmp_path):
    words = said("1", "Hello there.", 0) + said("1", "Far off.", 5) + said("1", "Bye.", 8.8)
    turns = Turn(0.1, 0.5, "1"), Turn(2, 3, "1"), Turn(9, 9.5, "1")
    grid = textgrid.openTextgrid(
        Transcript(tuple(words), turns).write(tmp_path / "a.TextGrid"), False
    )
    assert [tuple(entry) for entry in grid.getTier("Speaker 1").entries] == [
        (0.1, 0.5, "Hello there."),
        (2, 3, "…"),
        (5, 5.6, "Far off."),
        (9, 9.5, "Bye."),
    ]


def test_nvivo_has_a_timespan_and_two_tabs_on_every_line():
    assert TALK.rename({"2": "A\tB"}).render("nvivo").decode("utf-8-sig").splitlines() == [
        "Timespan\tSpeaker\tContent",
        "00:00:00.3-00:00:01.5\tHost\tHow many are there?",
        "00:00:01.0-00:00:01.6\tA B\tAbout nine.",
        "00:00:01.5-00:00:02.1\tHost\tTell me.",
    ]


def test_maxqda_has_a_name_before_the_only_colon_and_a_stamp_at_each_end():
    assert TALK.rename({"2": "P: 2"}).render("maxqda").decode("utf-8-sig").splitlines()[::2] == [
        "Host: How many are there? #00:00:01-0#",
        "P꞉ 2: About nine. #00:00:01-5#",
        "Host: Tell me. #00:00:02-1#",
    ]


def test_ctm_has_whole_words_in_order_of_time(tmp_path):
    words = (
        Word(" well", 1, 1.2, "1", 0.9),
        Word(" Oh.", 1.1, 1.3, "2", 1),
        Word("-known", 1.2, 2, "1", 0.5),
    )
    path = Transcript(words).write(tmp_path / "call 7.ctm")
    assert (
        path.read_text()
        == "call_7 1 1.000 1.000 well-known 0.500\ncall_7 1 1.100 0.200 Oh. 1.000\n"
    )
    assert read_words(path).text == "well-known Oh."


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("a 1 0 1 hi\na 1 1 1 <eps>\na 1 2 1 yes -3.5", [None, None]),
        (";; two sides\na A 0 1 hi 0.9\na B 2 1 yes 0.9", ["A", "B"]),
        (
            "a 1 0 1 hi NA lex ann\na 1 1 1 cough NA non-lex ann\na 1 2 1 yes 0.9 lex bo",
            ["ann", "bo"],
        ),
    ],
)
def test_a_ctm_files_speakers_are_its_eighth_field_or_its_channels(tmp_path, text, speakers):
    (tmp_path / "a.ctm").write_text(text)
    words = read_ctm(tmp_path / "a.ctm")["a"]
    assert [(word.text, word.start, word.end) for word in words] == [("hi", 0, 1), ("yes", 2, 3)]
    assert [word.speaker for word in words] == speakers


@pytest.mark.parametrize(
    "line", ["a 1 0 hi", "a 1 0 x hi", "a 1 0 1 New York", "a 1 * * <ALT_BEGIN>"]
)
def test_a_bad_ctm_line_is_named(tmp_path, line):
    (tmp_path / "a.ctm").write_text(f"a 1 0 1 hi\n{line}\n")
    with pytest.raises(SatError, match=r"a\.ctm: line 2: "):
        read_ctm(tmp_path / "a.ctm")


def test_whisperx_json_is_read_back_as_segments_and_as_words(tmp_path):
    transcript = spoken(("Host", f"Say {HOSTILE[3]}. Now."), ("2", "No."))
    path = transcript.write(tmp_path / "a.whisperx.json")
    document = json.loads(path.read_text())
    assert document["word_segments"][-1] == {
        "word": "No.",
        "start": 0.9,
        "end": 1.2,
        "speaker": "SPEAKER_01",
    }
    found = [(paragraph.speaker, paragraph.text) for paragraph in load(path).paragraphs]
    assert found == [("Host", "Say =1+1. Now."), ("SPEAKER_01", "No.")]
    assert read_words(path).words == read_words(transcript).words
