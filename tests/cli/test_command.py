import json
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from audio_inputs import RATE, write
from refiner_models import trained_run

import sat
from sat import SatError
from sat.audio import open_recording
from sat.pipeline.models import Models


def test_the_usual_files_are_written_quietly(command, example, transcript):
    result = command("transcribe", example, "-o", "out")
    assert (result.exit_code, result.output) == (0, "")
    written = sorted(path.name for path in Path("out").glob("[!.]*"))
    assert written == ["conversation.json", "conversation.rttm", "conversation.srt"]
    assert sat.load("out/conversation.json").words == transcript.words


def test_one_format_is_printed_from_standard_input(command, example, transcript, here):
    result = command("transcribe", "-", "-o", "-", "-f", "srt", input=example.read_bytes())
    assert result.stdout_bytes == transcript.render("srt")
    assert not list(here.iterdir())
    with pytest.raises(SatError, match="one format"):
        command("transcribe", example, "-o", "-", "-f", "srt,vtt")


def test_given_words_and_turns_need_no_models(command, example, transcript):
    given = "--words", transcript.write("words.json"), "--turns", example.with_suffix(".rttm")
    command("transcribe", example, *given, "--model", "none", "--embedder", "none")
    made = sat.load("conversation.json")
    assert (made.text, made.speakers, made.run.models) == (transcript.text, ("Host", "Guest"), {})


def test_only_the_given_turns_are_transcribed(command, example):
    Path("a.rttm").write_text("SPEAKER conversation 1 19.7 2.9 <NA> <NA> Host <NA> <NA>\n")
    text = command("transcribe", example, "--turns", "a.rttm", "-o", "-").stdout
    assert "Host" in text and "honey" in text and "Welcome" not in text


def test_one_recordings_turns_are_not_given_to_another(command, clip):
    Path("a.rttm").write_text("SPEAKER a 1 0 1.5 <NA> <NA> Host <NA> <NA>\n")
    result = command("transcribe", clip("a.wav"), clip("b.wav"), "--turns", "a.rttm", "-o", "out")
    assert result.exit_code == 3 and "names no recording b" in result.stderr


def test_x_vectors_are_clustered_with_no_audio(command, example):
    command("xvectors", example, "-o", "kaldi")
    ark, segments = next(Path("kaldi").glob("*.ark")), Path("kaldi/segments")
    command("diarize", "--xvectors", ark, "--segments", segments, "--speakers", 2, "-o", "out")
    lines = [line.split() for line in Path("out/conversation.rttm").read_text().splitlines()]
    assert {(line[1], line[7]) for line in lines} == {("conversation", "1"), ("conversation", "2")}


def test_tracks_name_their_speakers_in_order_and_a_later_page_has_them_all(command, parties):
    host, guest = parties[:, : 12 * RATE]
    files = write(Path("Zoe.wav"), guest), write(Path("Adam.flac"), host)
    command("diarize", "--as-tracks", *files, "-f", "json")
    stored = sat.load("Zoe.json")
    assert stored.speakers == ("Zoe", "Adam") and stored.turns[0].speaker == "Adam"
    page = stored.write("later.html").read_text()
    with open_recording(b64decode(re.search(r'class="sound"[^>]*>([^<]+)', page)[1])) as sound:
        assert min(sound.samples[a * RATE : b * RATE].std() for a, b in ((1, 4), (7, 11))) > 0.01


def test_a_recording_with_no_speech_gets_a_notice(command):
    assert "no speech" in command("diarize", write(Path("a.wav"), np.zeros(RATE))).stderr


def test_an_enrolled_voice_is_named(command, example, clip):
    command("enroll", "Guest", clip("guest.wav", 13.6, 19.4), "--voices", "known")
    lines = command("diarize", example, "--voices", "known", "-o", "-").stdout.splitlines()
    assert [line.split()[7] for line in lines[:2]] == ["1", "Guest"]


def test_refinement_keeps_the_words_and_counts_as_done(command, example, transcript):
    line = "transcribe", example, "--llm", trained_run() / "refiner.gguf"
    command(*line)
    refined = sat.load("conversation.json")
    assert refined.run.models["refiner"] == "refiner.gguf" and "refinement" in refined.run.seconds
    heard = [replace(w, speaker=w.acoustic_speaker, acoustic_speaker=None) for w in refined.words]
    assert tuple(heard) == transcript.words
    assert "already done" in command(*line).stderr


def test_a_failed_refinement_leaves_the_transcript_and_is_tried_again(
    command, example, transcript, monkeypatch
):
    class Broken:
        key = "broken"

        def transcript(self, *_, **__):
            assert sat.load("conversation.json").words == transcript.words  # Already safe.
            raise MemoryError("no room")

    monkeypatch.setattr(Models, "refiner", Broken())
    for _ in range(2):
        with pytest.raises(SatError, match="written without refinement"):
            command("transcribe", example, "--refine")
    kept = sat.load("conversation.json")
    assert kept.words == transcript.words and "no room" in kept.run.notices[-1]


@pytest.mark.parametrize("content", [None, b"Not a sound.\n"])
def test_a_bad_file_gets_one_line_before_any_model_is_needed(spawn, here, content):
    if content:
        Path("a.mp3").write_bytes(content)
    ended = spawn("-m", "sat", "transcribe", "a.mp3", "-o", "out", "--model", "none", text=True)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert ended.stderr.startswith("sat: a.mp3: ") and ended.stderr.count("\n") == 1
    assert not (here / "out").exists()


def test_nothing_is_lost_down_a_pipe_that_is_not_utf8(spawn, clip):
    word = {"word": " 你好<é>", "start": 0.2, "end": 0.9}
    Path("w.json").write_text(json.dumps({"segments": [{"words": [word]}]}))
    Path("t.rttm").write_text("SPEAKER other 1 0 2 <NA> <NA> Zoë <NA> <NA>\n", "utf-8")
    given = "--words", "w.json", "--turns", "t.rttm", "-o", "-"
    ascii_only = {"PYTHONIOENCODING": "ascii", "LC_ALL": "C"}
    ended = spawn("-m", "sat", "transcribe", clip("café.wav"), *given, env=ascii_only)
    assert ended.returncode == 0
    assert "Zoë" in ended.stdout.decode() and "你好<é>" in ended.stdout.decode()
    assert b"caf\\xe9" in ended.stderr


def test_a_terminal_gets_progress_and_a_table_of_speakers(spawn, clip):
    terminal = {"TTY_COMPATIBLE": "1", "TERM": "xterm", "NO_COLOR": "1"}
    flags = "--embedder", "builtin", "--speakers", 2, "--no-state"
    ended = spawn("-m", "sat", "diarize", clip("a.wav"), *flags, env=terminal, text=True)
    assert (ended.returncode, ended.stdout) == (0, "")
    assert "Embedding" in ended.stderr and "Talk time" in ended.stderr
    assert re.search(r"2 +0:00:0[56] +[78]\d%", ended.stderr)


OFFLINE_RUN = """
import socket, sys
tried = []
def audit(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        tried.append(arguments)
        raise OSError("no network")
sys.addaudithook(audit)
import sat
print(sat.transcribe(sys.argv[1], model="tiny", state=False).text)
assert not tried, tried
assert not {"metrics", "refine", "torch"} & sys.modules.keys()
"""


def test_cached_models_need_no_network_and_a_users_modules_do_no_harm(spawn, clip, transcript):
    sat.diarize(clip("a.wav"))  # Caches the default speaker network, or the hub's refusal.
    for name in ("metrics.py", "refine.py"):
        Path(name).write_text("raise SystemExit('the wrong module')")
    # Native libraries, whose telemetry Python can't see, are watched where strace is at hand.
    tracer = ["strace", "-fqq", "--seccomp-bpf", "-e", "trace=socket", "-o", "calls"]
    tracer = tracer if shutil.which("strace") and _works([*tracer, "true"]) else []
    ended = subprocess.run(
        [*tracer, sys.executable, "-c", OFFLINE_RUN, "a.wav"], capture_output=True
    )
    assert ended.returncode == 0, ended.stderr
    assert b"accident" in ended.stdout
    if not tracer:
        pytest.skip("needs strace")
    assert "AF_INET" not in Path("calls").read_text()


def _works(line):
    return subprocess.run(line, capture_output=True).returncode == 0
