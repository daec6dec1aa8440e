import json
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from transcripts import any_transcript, of_example

from sat.errors import SatError
from sat.formats import FORMATS, is_export, native, parse_formats
from sat.formats.schema import json_schema
from sat.transcript import Run, Source, Transcript, Turn, Word

VERSION_1 = Path(__file__).with_name("version-1.json")  # Never to be changed.
SCHEMA = json.loads((Path(__file__).parents[2] / "docs/transcript.schema.json").read_text())


def test_version_1_opens_whole_and_is_written_back_unchanged():
    transcript = native.load(VERSION_1)
    assert transcript.words[0] == Word(" Hello.", 0.25, 1.0, "Host", 0.9, 0.6, "2", "en")
    assert transcript.turns[1] == Turn(1.25, 3.0, "2")
    assert transcript.run == Run(
        {"whisper": "tiny"}, {"speakers": 2, "refine": True}, {"words": 0.75}, ("A notice.",)
    )
    assert transcript.render("json").decode() == VERSION_1.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "transcript",
    [
        Transcript((Word(" um", 0, 1, "1", 0.0, keep=True),)),
        Transcript((Word(" typed", 0, 1.00001, "1", estimated=True),)),
        Transcript(language="en", translated_from="fr"),
    ],
)
def test_what_version_1_cannot_hold_is_stored_as_version_2(tmp_path, transcript):
    path = transcript.rename({name: name for name in transcript.speakers}).write(
        tmp_path / "a.json"
    )
    assert json.loads(path.read_bytes())["version"] == 2
    loaded = native.load(path)
    assert loaded.translated_from == transcript.translated_from
    assert [replace(word, end=1) for word in transcript.words] == list(loaded.words)


def test_the_documented_schema_is_the_readers():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    assert json.loads(json.dumps(json_schema())) == SCHEMA


@given(any_transcript())
def test_any_transcript_fits_the_schema_and_comes_back(transcript):
    document = json.loads(transcript.render("json"))
    jsonschema.Draft202012Validator(SCHEMA).validate(document)
    assert native.from_document(document, "x") == transcript


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 3', "version 3 is newer"),
        ('"speakers": 2', '"speakers": NaN', "settings` holds NaN"),
        ('"Host"', r'"\ud800"', "is not valid Unicode"),
        ('"format": "sat-transcript",', "", "not a sat transcript"),
        ('"start": 0.25, "end": 1.0', '"start": NaN, "end": 1.0', r"words\[0\].start"),
        ('"end": 1.5', '"end": 0.1', r"turns\[0\]` ends before it starts"),
        ('"confidence": 0.9', '"confidense": 0.9', "unknown field `confidense`"),
        ('"speaker": "2"}\n  ]\n}', '"speaker": 2}]}', r"words\[1\].speaker"),
        ('"words": [\n', '"words": [,', "line 13"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_the_place(tmp_path, old, new, cause):
    path = tmp_path / "faulty.json"
    path.write_text(VERSION_1.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(SatError, match=f"faulty.json.*{cause}"):
        native.load(path)


def test_a_file_saved_on_windows_is_the_same(tmp_path):
    path = tmp_path / "saved.json"
    path.write_text(VERSION_1.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert native.load(path) == native.load(VERSION_1)


def test_the_speakers_order_is_stored_and_a_private_file_gives_private_ones(tmp_path):
    turns = Turn(0, 1, "guest"), Turn(1, 2, "host")
    path = Transcript(turns=turns, speaker_order=("host", "guest")).write(tmp_path / "a.json")
    path.chmod(0o600)
    assert native.load(path).speakers == ("host", "guest")
    assert native.load(path).write(tmp_path / "a.rttm").stat().st_mode & 0o777 == 0o600


def test_a_file_that_would_not_open_is_not_written(tmp_path):
    with pytest.raises(SatError, match="ends before it starts"):
        Transcript((Word(" a", 2, 1, "1"),)).write(tmp_path / "a.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", FORMATS)
def test_a_source_whose_name_is_not_utf8_can_be_written(tmp_path, format):
    transcript = Transcript(turns=(Turn(0, 1, "1"),), source=Source("caf\udce9.mp3", "0", 1))
    path = transcript.write(tmp_path / f"a{FORMATS[format].suffix}")
    assert is_export(path, native.load(transcript.write(tmp_path / "stored.json")), format)


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_is_recognised_as_its_transcripts_and_no_others(tmp_path, example, format):
    transcript = of_example(example)
    path = transcript.write(tmp_path / f"talk{FORMATS[format].suffix}")
    assert is_export(path, native.load(transcript.write(tmp_path / "stored.json")), format)
    other = replace(transcript.rename({"1": "2"}), words=transcript.words[1:])
    assert not is_export(path, other, format)


def test_formats_are_named_as_people_type_them():
    assert parse_formats([" SRT, .json;TextGrid", "srt"]) == ("srt", "json", "textgrid")
    with pytest.raises(SatError, match="unknown format 'pdf'; choose from json, srt"):
        parse_formats("srt,pdf")
