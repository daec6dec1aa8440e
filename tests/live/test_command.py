"""`sat live`, with a pipe for a microphone."""

import errno
import json
import signal
import subprocess
import sys
import wave
from unittest.mock import Mock

import pytest
from audio_inputs import RATE
from fixtures.server import SMALL, until

import sat
from sat.cli import live_display, live_running

COMMAND = [sys.executable, "-m", "sat", "live", "-", "--raw", "16000", "--name", "talk", *SMALL]
posix = pytest.mark.skipif(sys.platform == "win32", reason="sends signals")


def start(folder, samples, *flags):
    """The command, fed these samples through a pipe that stays open."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    line = [*COMMAND, "--threads", "1", "--language", "en", "-o", str(folder), *flags]
    process = subprocess.Popen(line, **pipes)
    process.stdin.write((samples * 32_000).astype("<i2").tobytes())
    process.stdin.flush()
    return process


def recorded(file):
    if not file.exists() or file.stat().st_size < 44:
        return 0
    with wave.open(str(file)) as sound:
        return sound.getnframes() / RATE


@posix
def test_ctrl_c_settles_the_words_and_writes_the_usual_files(tmp_path, speech):
    with start(tmp_path, speech[round(4.6 * RATE) : round(12.4 * RATE)], "--jsonl") as process:
        first = process.stdout.readline()
        until(lambda: recorded(tmp_path / "talk.wav") > 7.6)
        process.send_signal(signal.SIGINT)
        events = [json.loads(line) for line in (first, *process.stdout)]
        assert process.wait() == 0, process.stderr.read()
    final = [word for event in events if event["type"] == "final" for word in event["words"]]
    assert (final[0]["text"], final[0]["speaker"], final[-1]["speaker"]) == (" How", "1", "2")
    assert "roof" in final[-1]["text"]
    assert {file.suffix for file in tmp_path.glob("talk.*")} == {".wav", ".json", ".srt", ".rttm"}
    transcript = sat.load(tmp_path / "talk.json")
    assert (transcript.source.name, transcript.speakers) == ("talk.wav", ("1", "2"))


@posix
def test_a_kill_loses_less_than_a_second(tmp_path, speech):
    with start(tmp_path, speech[: 3 * RATE]) as process:
        until(lambda: recorded(tmp_path / "talk.wav") > 2)
        process.kill()
    assert 2 < recorded(tmp_path / "talk.wav") <= 3


def test_the_live_words_can_stand_in_the_files(command, clip, here):
    flags = "--model", "tiny", "--language", "en", "--name", "kept", "--keep-words"
    printed = command("live", clip("a.wav"), *flags).stdout.splitlines()
    assert printed[0] == "[00:00:00] Speaker 1: How did you get started?"
    transcript = sat.load(here / "kept.json")
    assert transcript.run.settings["words"] is True
    assert transcript.text == " ".join(line.partition(": ")[2] for line in printed)


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL])  # The second is Windows'.
def test_a_reader_who_leaves_ends_the_recording_and_no_word_is_lost(monkeypatch, tmp_path, code):
    class Session:
        stop, events = Mock(), iter([sat.Event("final", (sat.Word(" a", 0, 1),))] * 3)

        def __iter__(self):
            return self.events

    kept = []
    with (tmp_path / "out").open("w") as stdout:
        monkeypatch.setattr(sys, "stdout", stdout)
        monkeypatch.setattr(stdout, "flush", Mock(side_effect=[OSError(code, "closed"), *[0] * 9]))
        live_running._show(Session(), True, kept)
    assert Session.stop.called and len(kept) == 3


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (["--name", "old"], r"old\.srt: already exists"),
        (["--name", "a/b"], "bare name"),
        (["-o", "-"], "needs a folder"),
        (["--microphone", "no such thing"], "microphone: |sounddevice isn't installed"),
        (["missing.pipe"], "missing.pipe: No such file"),
        (["missing.pipe", "--raw", "16"], "samples per second"),
    ],
)
def test_a_mistake_is_found_before_the_meeting(command, here, flags, says):
    (here / "old.srt").write_text("somebody's work")
    with pytest.raises(sat.SatError, match=says):
        command("live", *flags)
    assert [file.name for file in here.iterdir()] == ["old.srt"]


def test_a_terminal_shows_partial_words_and_keeps_only_final_ones(monkeypatch):
    from rich.console import Console

    def event(kind, text, speaker):
        return sat.Event(kind, (sat.Word(text, 61, 62, speaker),) if text else ())

    screen = Console(force_terminal=True, color_system=None, width=60, _environ={"TERM": "xterm"})
    monkeypatch.setattr(live_display, "console", screen)
    steps = [("partial", " Hi", "1"), ("final", " High\x1b", "1"), ("partial", "", "")]
    steps += [("final", " [b]Yes", "Ann"), ("partial", "", "")]
    with screen.capture() as drawn:
        live_display._redraw(event(*step) for step in steps)
    assert "Speaker 1: Hi\r" in drawn.get()
    assert "[00:01:01] Speaker 1: High\\x1b\n" in drawn.get()
    assert "[00:01:01] Ann: [b]Yes\n" in drawn.get()
