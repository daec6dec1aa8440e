import json
import stat
from dataclasses import replace

import pytest
from transcripts import of_example

from sat import SatError
from sat.formats import render
from sat.layout.style import Style
from sat.store.transactions import content_hash
from sat.store.writer import belongings, editing, export
from sat.transcript import Source

NARROW = Style(cue_width=20)


def save(transcript, file, **more):
    with editing([file]) as edit:
        edit.save(file, transcript, **more)
    return edit.written


@pytest.fixture
def talk(example):
    return of_example(example)


@pytest.fixture
def file(tmp_path, talk):
    (path,) = save(talk, tmp_path / "talk.json")
    return path


def test_untouched_exports_follow_the_transcript_in_their_style(file, talk, notices):
    srt, txt = export(file, ["srt", "txt"], style=NARROW)
    txt.write_text("mine")
    renamed = talk.rename({"1": "Anna"})
    assert save(renamed, file) == [srt, file]
    assert srt.read_bytes() == render(renamed, "srt", style=NARROW)
    assert txt.read_text() == "mine" and "talk.txt differs" in notices[0]
    assert belongings(file) == [srt, file.parent / ".sat/talk.receipt"]
    assert b"Anna" not in (file.parent / ".sat/talk.receipt").read_bytes()


def test_exports_are_refreshed_after_the_json_was_replaced(file, talk):
    (srt,) = export(file, ["srt"])
    talk.rename({"1": "Anna"}).write(file)
    with editing([file]) as edit:
        edit.refresh(file, talk)
    assert edit.written == [srt] and "Anna" in srt.read_text()


def test_only_what_cannot_be_made_again_is_copied(file, talk, tmp_path):
    out = tmp_path / "out"
    export(file, ["srt"], folder=out)
    export(file, ["srt"], folder=out, style=NARROW)
    assert not list(out.glob("*.bak*"))
    other = replace(talk.rename({"1": "Bo"}), source=Source("talk.wav", "another", 99))
    export(other.write(file), ["srt"], folder=out)
    assert (out / "talk.srt.bak").read_bytes() == render(talk, "srt", style=NARROW)


def test_all_that_is_made_from_a_private_transcript_is_private(file, talk, tmp_path):
    file.chmod(0o600)
    export(file, ["srt", "docx", "json"], folder=tmp_path / "out")
    save(talk.rename({"1": "2"}), file, backup=True)
    made = [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size]
    assert len(made) == 6 and {stat.S_IMODE(path.stat().st_mode) for path in made} == {0o600}


def test_a_receipt_of_version_1_is_believed_and_loses_its_names(file, talk):
    srt, receipt = file.with_suffix(".srt"), file.parent / ".sat/talk.receipt"
    srt.write_bytes(b"as an earlier release laid it out")
    content, recording = content_hash(srt.read_bytes()), talk.source.sha256
    written = {"srt": [{"content": content, "job": "j", "recording": recording, "origin": None}]}
    stored = {"version": 1, "written": written, "summaries": {"j": {"talk_time": {"Real": 1}}}}
    receipt.write_text(json.dumps(stored))
    save(talk.rename({"1": "P1"}), file)
    assert "P1" in srt.read_text() and "Real" not in receipt.read_text()
    receipt.write_text('{"version": 99}')
    with pytest.raises(SatError, match="newer sat"):
        save(talk, file)
