import json
import re
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from audio_inputs import tune, write

import sat
from sat.formats.native import dumps

RATE = 16_000


def speaker_of(transcript, text):
    return next(word.speaker for word in transcript.words if text in word.text.lower())


def timeless(transcript):
    return replace(transcript, run=replace(transcript.run, seconds={}))


def test_each_word_of_the_example_goes_to_who_said_it(transcript):
    assert transcript.language == "en"
    assert transcript.speakers == ("1", "2")
    assert {speaker_of(transcript, w) for w in ("welcome", "scared", "honey", "advice")} == {"1"}
    assert {speaker_of(transcript, w) for w in ("accident", "library", "flowers", "club")} == {"2"}
    assert all(0 <= w.start <= w.end <= transcript.source.duration for w in transcript.words)


def test_the_run_is_recorded_and_survives_its_file(transcript, tmp_path):
    run = transcript.run
    assert run.models["whisper"] == "openai/whisper-tiny" and run.models["embedder"] == "builtin"
    assert run.settings["engine"] == "ctranslate2"
    assert {"decoding", "segmentation", "embedding", "clustering", "words"} <= run.seconds.keys()
    assert sat.load(transcript.write(tmp_path / "a.json")) == transcript
    with pytest.raises(FrozenInstanceError):
        transcript.language = "fr"


def test_the_result_is_the_same_on_one_thread_without_state(transcript, example):
    alone = sat.transcribe(example, model="tiny", embedder="builtin", threads=1, state=False)
    assert timeless(alone) == timeless(transcript)


def test_another_count_reuses_the_words_and_x_vectors(transcript, loaded, example, monkeypatch):
    monkeypatch.setattr("sat.runtime.state.Store.put", lambda *_: pytest.fail("work was redone"))
    one = loaded.transcribe(example, speakers=1)
    assert one.speakers == ("1",)
    assert one.text == transcript.text


def test_diarizing_and_attributing_load_no_whisper(transcript, example):
    pipeline = sat.Pipeline(model="no such model", embedder="builtin")
    diarized = pipeline.diarize(example)
    assert (diarized.turns, diarized.words) == (transcript.turns, ())
    attributed = pipeline.attribute(json.loads(dumps(transcript)), example)
    assert attributed.words == transcript.words
    assert "whisper" not in attributed.run.models
    assert len(pipeline.analyse(example).diarization.turns) == len(transcript.turns)


def test_words_take_their_speakers_from_given_turns(transcript, example):
    named = sat.attribute(transcript, example.with_suffix(".rttm"))
    assert (speaker_of(named, "honey"), speaker_of(named, "flowers")) == ("Host", "Guest")
    halves = sat.attribute(transcript, [(19.5, 43, "B"), (0, 19.5, "A")])
    assert (speaker_of(halves, "library"), speaker_of(halves, "honey")) == ("A", "B")
    with pytest.raises(sat.SatError, match="from 2 to 1"):
        sat.attribute(transcript, [(2, 1, "A")])
    with pytest.raises(TypeError):
        sat.attribute(transcript)


@pytest.mark.parametrize("sound", [np.zeros(12 * RATE), tune(12 * RATE), np.full(3, 0.1)])
def test_silence_and_music_have_no_words_and_no_speakers(loaded, sound):
    empty = loaded.transcribe(sound)
    assert (empty.words, empty.turns, empty.language) == ((), (), None)
    assert json.loads(empty.render("json"))["speakers"] == []


def test_recorded_music_has_no_words(loaded, shared):
    empty = loaded.transcribe(shared / "data" / "noise" / "music" / "jazz_guitar.opus")
    assert (empty.words, empty.turns) == ((), ())


def test_a_second_of_speech(loaded, samples):
    short = loaded.transcribe(samples[int(12.45 * RATE) : int(13.45 * RATE)])
    assert short.speakers == ("1",)
    assert "scared" in short.text and len(short.words) == 3


def test_one_speaker_stays_one(loaded, samples):
    guest = [(6.4, 12.2), (13.6, 19.4), (25.6, 30.6)]
    alone = np.concatenate([samples[int(a * RATE) : int(b * RATE)] for a, b in guest])
    assert loaded.diarize(alone).speakers == ("1",)


def test_tracks_keep_words_that_overlap(loaded, samples, tmp_path):
    host = write(tmp_path / "host.wav", np.pad(samples[: int(6.2 * RATE)], (0, 4 * RATE)))
    guest = np.pad(samples[int(6.4 * RATE) : int(12.2 * RATE)], (4 * RATE, 0))
    both = loaded.transcribe([host, write(tmp_path / "guest.wav", guest)], channels="split")
    assert (speaker_of(both, "started"), speaker_of(both, "accident")) == ("host", "guest")


@pytest.mark.parametrize("recipe", ["default", "classic", "vbx", "spectral"])
def test_each_recipe_keeps_to_the_given_speech(loaded, example, recipe, tmp_path):
    (tmp_path / "speech.txt").write_text("0.4 6\n6.6 12\n")
    found = loaded.diarize(example, recipe=recipe, speech=tmp_path / "speech.txt", speakers=2)
    assert found.speakers == ("1", "2")
    assert found.turns[0].start >= 0.38 and max(turn.end for turn in found.turns) <= 12.02


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"speakers": 0}, "--speakers must be a whole number"),
        ({"speakers": "2"}, "--speakers must be a whole number"),
        ({"min_speakers": 3, "max_speakers": 2}, "above --max-speakers"),
        ({"speakers": 2, "turns": "a.rttm"}, "can't be used together"),
        ({"xvectors": "a.ark"}, "needs --segments"),
        ({"channels": "left"}, "one of auto, mix, split"),
        ({"language": "klingon"}, "klingon"),
        ({"embedder": "missing.onnx"}, "missing.onnx"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(sat.SatError, match=message):
        sat.diarize(np.zeros(RATE), **options)


def test_a_call_changes_a_recordings_options_but_not_the_models(loaded):
    assert sat.Options(max_speakers=4).but(speakers=6) == sat.Options(speakers=6)
    with pytest.raises(TypeError, match="'model' is set when"):
        loaded.transcribe("a.wav", model="base")


def test_the_examples_in_the_docs_run(example, here, transcript, capsys):
    (here / "examples").symlink_to(example.parent)
    page = (example.parent.parent / "docs" / "library.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert "1: Welcome back" in capsys.readouterr().out
    assert "Guest: Of course" in (here / "conversation.srt").read_text("utf-8")


@pytest.mark.parametrize(
    ("argument", "call"),
    [
        ("path", lambda: sat.load(3)),
        ("path", lambda: sat.Transcript().write(3)),
        ("output", lambda: sat.export("a.json", "srt", 3)),
        ("audio", lambda: sat.export("a.json", "html", audio=3)),
        ("output", lambda: sat.pseudonymise("a.json", {"Ann": "P1"}, 3)),
        ("suggest", lambda: sat.pseudonymise("a.json", suggest=3)),
        ("uem", lambda: sat.evaluate("a.rttm", "b.rttm", uem=3)),
        ("voices", lambda: sat.enroll("Ann", "a.wav", voices=3)),
        ("voices", lambda: sat.list_voices(3)),
        ("voices", lambda: sat.remove_voices("Ann", voices=3)),
        ("folder", lambda: sat.train_backend(3, "out")),
        ("output", lambda: sat.import_kaldi("model", 3)),
        ("save", lambda: sat.live([np.zeros(RATE)], save=3)),
    ],
)
def test_what_is_not_a_path_is_refused_by_its_arguments_name(argument, call):
    with pytest.raises(TypeError, match=f"^{argument} must be a path, not 3"):
        call()
