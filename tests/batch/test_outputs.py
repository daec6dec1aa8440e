"""No run may cost the user an input, an edit or another recording's transcript."""

import errno
import os
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import sat
from sat import Options, SatError
from sat.models.checkpoints import ALIASES, SIZES
from sat.runtime.state import Store


def speakers(path):
    return {line.split()[7] for line in Path(path).read_text().splitlines()}


def test_finished_work_is_skipped_even_if_touched_but_new_settings_replace_it(command, clip):
    command("diarize", clip("a.wav"), "--speakers", 2)
    assert speakers("a.rttm") == {"1", "2"}
    assert "already done" in command("diarize", "a.wav", "--speakers", 2).stderr
    os.utime("a.wav", (1, 1))
    assert "already done" in command("diarize", "a.wav", "--speakers", 2).stderr
    command("diarize", "a.wav", "--speakers", 1)
    assert speakers("a.rttm") == {"1"}


def test_a_changed_recording_or_a_deleted_output_is_done_again(command, clip):
    command("diarize", clip("a.wav"))
    first = Path("a.rttm").read_text()
    Path("a.rttm").unlink()
    command("diarize", "a.wav")
    assert Path("a.rttm").read_text() == first
    command("diarize", clip("a.wav", 0, 4))
    assert Path("a.rttm").read_text() != first


def test_an_edit_is_kept_unless_told(command, clip):
    command("diarize", clip("a.wav"))
    Path("a.rttm").write_text("mine")
    assert "already done" in command("diarize", "a.wav").stderr
    with pytest.raises(SatError, match=r"a\.rttm: has been edited"):
        command("diarize", "a.wav", "--speakers", 1)
    assert Path("a.rttm").read_text() == "mine"
    command("diarize", "a.wav", "--speakers", 1, "--overwrite")
    assert speakers("a.rttm") == {"1"}


def test_refusals_come_before_any_model_is_loaded(command, clip):
    Path("a.rttm").write_text("a reference")
    with pytest.raises(SatError, match=r"a\.rttm: already exists"):
        command("diarize", clip("a.wav"), "--embedder", "none")
    with pytest.raises(SatError, match="can't be written to"):
        command("diarize", "a.wav", "--embedder", "none", "-o", "a.rttm/below")
    with pytest.raises(SatError, match="is not a report"):
        command("diarize", "a.wav", "--embedder", "none", "-o", "out", "--report", "a.wav")


def test_inputs_are_not_written_over(command, clip):
    command("diarize", clip("a.wav"))
    with pytest.raises(SatError, match="is an input of this run"):
        command("diarize", "a.wav", "--speech", "a.rttm")
    clip("b.wav").rename("b.json")
    with pytest.raises(SatError, match="is the recording itself"):
        command("diarize", "b.json", "--format", "json", "--overwrite")


def test_a_later_run_does_not_take_another_recordings_name(command, clip):
    command("diarize", clip("monday/a.wav"))
    with pytest.raises(SatError, match="made from another recording"):
        command("diarize", clip("tuesday/a.wav", 0, 4))


@pytest.mark.parametrize("writes", [0, 1, 2])
def test_a_disk_that_fills_between_two_files_is_resumed(command, clip, monkeypatch, writes):
    line = "diarize", clip("a.wav"), "--format", "rttm,textgrid"
    command(*line, "--speakers", 2)
    room = [None] * writes

    def fsync(_):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    with monkeypatch.context() as patch, pytest.raises(SatError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        command(*line, "--speakers", 1)
    assert command(*line, "--speakers", 1).stderr == ""
    assert speakers("a.rttm") == {"1"} and '"2"' not in Path("a.TextGrid").read_text()


def test_a_models_name_is_never_taken_for_a_path(command, clip):
    command("diarize", clip("a.wav", 0, 2), "-o", "builtin")
    assert "already done" in command("diarize", "a.wav", "-o", "builtin").stderr
    for name in ("auto", "parakeet", *SIZES, *ALIASES):
        Path(name).mkdir()
        assert not Options(model=name).files
        assert Options(model=f"./{name}").files == {"model": Path(name)}


def test_damaged_working_state_is_never_believed(here, monkeypatch):
    monkeypatch.setenv("SAT_STATE", "state")
    results = {f"key {n}": np.arange(300.0) + n for n in range(4)}
    with closing(Store("recording")) as store:
        for key, result in results.items():
            store.put(key, result)
    (file,) = Path("state").iterdir()
    sound, random, lost = file.read_bytes(), np.random.default_rng(0), 0
    for at in [
        *range(0, 120, 8),
        *random.integers(len(sound) - 60, size=60),
        *range(3980, 4090, 20),
    ]:
        file.write_bytes(sound[:at] + random.bytes(8) + sound[at + 8 :])
        with closing(Store("recording")) as store:
            store.keys()
            found = {key: store.get(key) for key in results}
        assert all(got is None or np.array_equal(got, results[key]) for key, got in found.items())
        lost += any(got is None for got in found.values())
    assert lost > 20


def test_a_corrected_transcript_without_a_receipt_gives_the_other_formats(command, clip):
    command("transcribe", clip("a.wav"), "-f", "json")
    shutil.rmtree(".sat")
    sat.load("a.json").rename({1: "Host"}).write("a.json")
    command("transcribe", "a.wav", "-f", "json,txt")
    assert "Host:" in Path("a.txt").read_text() and sat.load("a.json").speakers[0] == "Host"
    with pytest.raises(sat.SatError, match="has been edited"):
        command("transcribe", "a.wav", "-f", "json", "--speakers", 1)


def test_the_report_follows_a_rename(command, clip):
    clip("in/a.wav")
    command("diarize", "in", "-o", "out", "-f", "json")
    sat.rename("out", {1: "Anna"})
    sat.rename("out", {"Anna": "P1"})
    report = Path("out/report.jsonl").read_text()
    assert "P1" in report and "Anna" not in report
