"""Folders that commit cad431a left: receipts, a bin and an unfinished job. Never made again.

`project/` was made from a part of the example, with that commit's default model:

    sat transcribe recordings -o transcripts --embedder builtin --language en \\
        -f json,srt,rttm,txt,docx --cue-width 30
    sat rename transcripts 1=Host
    sat export transcripts -f csv

`library/` was served with Whisper tiny. One upload was removed. The server was killed just after
an edit of the second, and the upload of the third.
"""

import shutil
from pathlib import Path

import pytest
from fixtures.server import SMALL, serving, until
from typer.testing import CliRunner

import sat
from sat.audio.finder import find_recording
from sat.cli import app

RELEASED = Path(__file__).with_name("0.1.0")


@pytest.fixture
def transcripts(here):
    shutil.copytree(RELEASED / "project", here, dirs_exist_ok=True)
    return Path("transcripts")


def test_every_export_still_follows_an_edit(transcripts, notices):
    sat.rename(transcripts, {"Host": "P1"})
    transcript = sat.load(transcripts / "talk.json")
    for format, style in {"srt": {"cue_width": 30}, "txt": {}, "docx": {}, "rttm": {}}.items():
        assert (transcripts / f"talk.{format}").read_bytes() == transcript.render(format, **style)
    for name in ("transcripts.csv", "report.jsonl"):
        assert "P1" in (text := (transcripts / name).read_text("utf-8")) and "Host" not in text
    assert not notices and not list(transcripts.glob("*.bak"))


@pytest.mark.parametrize("has_receipts", [True, False])
def test_what_the_earlier_default_model_finished_is_not_done_again(transcripts, has_receipts):
    if not has_receipts:
        shutil.rmtree(transcripts / ".sat")
    before = (transcripts / "talk.json").read_bytes()
    line = "transcribe recordings -o transcripts --embedder builtin --language en --cue-width 30"
    formats = "json,srt,docx" if has_receipts else "json"
    assert "1 already done" in CliRunner().invoke(app, f"{line} -f {formats}").stderr
    assert (transcripts / "talk.json").read_bytes() == before
    assert find_recording(sat.load(transcripts / "talk.json"))


def test_a_server_takes_up_the_bin_the_job_and_the_last_edit(tmp_path):
    folder = shutil.copytree(RELEASED / "library", tmp_path / "library")
    assert "Howdy" not in (folder / "edited.srt").read_text()
    with serving(folder, *SMALL) as server:
        assert "Howdy" in (folder / "edited.srt").read_text()
        assert server.ask("GET", f"{server.path_of('edited.json')}/sound").status == 200
        [item] = server.ask("GET", "/bin").json()
        assert (item["place"], item["upload"]) == ("removed.json", "removed.opus")
        server.ask("POST", f"/bin/{item['id']}/restore")
        assert find_recording(sat.load(folder / "removed.json")) == (folder / "removed.opus",)
        until(lambda: not server.listing()["jobs"])
        assert sat.load(folder / "unfinished.json").run.settings["speakers"] == 1
        server.ask("DELETE", server.path_of("edited.json"))
        assert not list(folder.glob("edited.*"))
