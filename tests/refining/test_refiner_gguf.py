"""A model trained and exported by our own steps, run through llama.cpp and transformers."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from refiner_models import RIGHT, WRONG, need_training, trained_run, utterance

import sat
from refine import forced, prompts, tagged
from sat.cli.refine import command
from sat.errors import SatError
from sat.refining import models as language_models
from sat.refining.refiner import RefineOptions, Refiner, refine
from sat.transcript import Transcript, Word

WORDS, BEFORE = tagged.decode(WRONG)
AFTER = tagged.decode(RIGHT)[1]


@pytest.fixture(scope="module")
def gguf():
    return trained_run() / "refiner.gguf"


@pytest.fixture(scope="module")
def model(gguf):
    return language_models.load_model(gguf, 1, "cpu")


@pytest.fixture(scope="module")
def merged(gguf):
    need_training()
    return language_models.load_model(gguf.with_name("merged"), 1, "cpu")


def transcript(confidence=0.5):
    names = {"1": "Dr Host", "2": "Guest"}
    pairs = enumerate(zip(WORDS, BEFORE, strict=True))
    return Transcript(
        tuple(Word(text, at, at + 1, names[who], 0.9, confidence) for at, (text, who) in pairs)
    )


@pytest.mark.parametrize("decoder", ["forced", "free"])
def test_the_model_mends_what_it_was_taught(gguf, decoder):
    assert refine(WRONG, gguf, decoder=decoder, threads=1) == RIGHT


@pytest.mark.parametrize("decoder", ["forced", "free"])
def test_so_does_its_safetensors_folder(gguf, decoder):
    need_training()
    assert refine(WRONG, gguf.with_name("merged"), decoder=decoder, threads=1) == RIGHT


def test_the_export_has_the_same_tokens_format_and_logits(model, merged):
    text = "<speaker:10> It's 25 €,  naïve 你好!\n <|im_end|>"
    for control in (False, True):
        assert model.tokenize(text, control) == merged.tokenize(text, control)
    assert model.text(model.tokenize(text)) == text
    assert model.format == merged.format == prompts.PromptFormat("", " --> ", 240)
    tokens = model.tokenize("The doctor asked where it hurt, and the patient pointed to the knee.")
    ours, theirs = (each.read(0, tokens, [5, len(tokens) - 1]) for each in (model, merged))
    assert min(np.corrcoef(a, b)[0, 1] for a, b in zip(ours, theirs, strict=True)) > 0.99


def test_a_control_token_in_a_word_is_text(model):
    (end,) = model.tokenize("<|im_end|>", control=True)
    assert model.is_end(end) and end not in model.format.prompt("<|im_end|>", model)


def test_taking_tokens_back_leaves_no_trace_even_past_one_batch(model, monkeypatch):
    tokens = model.tokenize(WRONG)
    straight = model.read(0, tokens, [3, len(tokens) - 1])
    monkeypatch.setattr("refine.llama.BATCH", 8)
    first = model.read(0, [*tokens[:10], *model.tokenize(" wrong turn " * 3)], [3])
    second = model.read(10, tokens[10:], [len(tokens) - 11])
    for a, b in zip(straight, [first[0], second[0]], strict=True):
        assert np.corrcoef(a, b)[0, 1] > 0.999


def test_guessing_ahead_saves_calls_and_changes_nothing(model, monkeypatch):
    calls, read = [], model.read
    monkeypatch.setattr(model, "read", lambda *args: calls.append(args) or read(*args))
    chunk = model, WORDS, list(map(int, BEFORE)), [0.0] * len(WORDS)
    stepwise, steps = forced.decode(*chunk, lookahead=0), len(calls)
    for proposal in (stepwise, forced.decode(*chunk)):
        assert [str(speaker) for speaker, _ in proposal] == AFTER
    assert len(calls) - steps <= steps / 2


def test_sure_words_keep_their_speaker_and_the_rest_are_mended(gguf):
    refiner = Refiner(RefineOptions(gguf, threads=1))
    words = list(transcript().words)
    words[8] = replace(words[8], speaker_confidence=0.999)  # "And"
    refined = refiner.transcript(Transcript(tuple(words)))
    assert [w.text for w in refined.words if w.speaker != w.acoustic_speaker] == [" today?"]
    again = refiner.transcript(refined)
    assert [w.acoustic_speaker for w in again.words] == [w.speaker for w in words]


def test_the_command_refines_a_transcript(gguf, tmp_path):
    source = transcript().write(tmp_path / "call.json")
    arguments = ["refine", source, "--llm", gguf, "-o", tmp_path / "out", "--threads", "1"]
    done = subprocess.run([sys.executable, "-m", "sat", *arguments], capture_output=True, text=True)
    *moves, summary = done.stderr.splitlines()
    assert (done.returncode, summary) == (0, "Refinement changed the speaker of 2 of 11 words")
    assert moves[0] == "  Guest -> Dr Host: How are you doing [today?] I am well. And"
    refined = sat.load(tmp_path / "out/call.json")
    assert [w.speaker == "Guest" for w in refined.words] == [who == "2" for who in AFTER]
    assert refined.run.models["refiner"] == "refiner.gguf"


def test_utterances_gain_a_field_and_lose_none(gguf, tmp_path):
    empty = {"hyp_text": "", "hyp_spk": ""}
    (tmp_path / "u.json").write_text(json.dumps({"note": "é", "utterances": [utterance(), empty]}))
    command([tmp_path / "u.json"], tmp_path / "out", str(gguf.parent), threads=1)
    mended = [utterance() | {"hyp_spk_llm": " ".join(AFTER)}, empty | {"hyp_spk_llm": ""}]
    assert json.loads((tmp_path / "out/u.json").read_bytes()) == {"note": "é", "utterances": mended}


def test_a_text_file_keeps_its_title_and_its_lines(gguf, tmp_path):
    typed = "\ufeffMonday's call\n" + WRONG.replace(" <", "\n<") + "\n"
    (tmp_path / "call.txt").write_text(typed, encoding="utf-8", newline="\r\n")
    command([tmp_path / "call.txt"], tmp_path / "out", str(gguf), threads=1)
    wanted = "Monday's call\n" + RIGHT.replace(" <", "\n<") + "\n"
    assert (tmp_path / "out/call.txt").read_text() == wanted


@pytest.mark.parametrize("size", [0, 100, 3_000_000])
def test_a_gguf_cut_short_is_refused_in_one_line(gguf, tmp_path, capfd, size):
    with gguf.open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(size))
    with pytest.raises(SatError, match=r"cut\.gguf: llama\.cpp can't load it"):
        refine(WRONG, tmp_path / "cut.gguf")
    assert capfd.readouterr().err == ""
