"""A text is timed from the sound, by real models."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from transcripts import of_example

import sat
from kaldi_stage.types import RATE, run_in_turn
from sat.aligning.alignment import time_text
from sat.aligning.forcing import force_gaps
from sat.aligning.onsets import at_onsets
from sat.aligning.timing import Timed
from sat.formats.imports.typed import Passage
from sat.models import parakeet

GUEST = "By accident, really. A neighbour moved away — and left 2 hives on our roof."
TEXT = f"Bees, part one\n\nAnn: How did you get started?\nBo: {GUEST} [laughs]\n"


def starts(transcript):
    return {word.text.strip(): word.start for word in transcript.words}


def test_a_text_keeps_its_words_and_names_and_gains_times(command, clip):
    clip("texts/a.wav")  # from 4.6 s
    Path("texts/a.txt").write_text(TEXT, "utf-8")
    result = command("align", "texts", "--model", "tiny")
    aligned = sat.load("texts/a.json")
    said = [(paragraph.speaker, paragraph.text) for paragraph in aligned.paragraphs]
    assert said == [("Ann", "How did you get started?"), ("Bo", f"{GUEST} [laughs]")]
    assert starts(aligned)["How"] == pytest.approx(0.18, abs=0.2)
    assert starts(aligned)["By"] == pytest.approx(1.96, abs=0.2)
    assert [word.text for word in aligned.words if word.estimated] == [" [laughs]"]
    assert {turn.speaker for turn in aligned.turns} == {"Ann", "Bo"}
    assert "'Bees, part one'" in result.stderr and Path("texts/a.txt").read_text("utf-8") == TEXT
    assert sat.align("texts/a.txt") == aligned


def test_a_text_with_no_names_gets_our_speakers(clip):
    line = f"How did you get started? {GUEST}"
    aligned = sat.align([line], clip("a.wav"), model="tiny", embedder="builtin")
    assert [(p.speaker, p.text[:6]) for p in aligned.paragraphs] == [
        ("1", "How di"),
        ("2", "By acc"),
    ]


def test_captions_on_another_clock_name_our_speakers(command, clip):
    cues = ("Ann Lee", "How did you get started?"), ("Bo", GUEST)
    blocks = (
        f"00:10:0{n}.000 --> 00:10:0{n}.900\n<v {who}>{text}" for n, (who, text) in enumerate(cues)
    )
    Path("a.transcript.vtt").write_text("\n\n".join(["WEBVTT", *blocks]), "utf-8")
    command("transcribe", clip("a.wav"), "--captions", ".", "-o", "out")
    named = sat.load("out/a.json")
    assert named.speakers == ("Ann Lee", "Bo") and "—" not in named.text


def test_forcing_finds_words_that_were_missed_but_none_that_were_not_said(example, conversation):
    if not parakeet.converted_home().is_dir():
        pytest.skip("needs Parakeet: run sat models fetch parakeet")
    from sat.words.parakeet.recogniser import Parakeet

    script = of_example(example)
    heard = replace(script, words=tuple(w for w in script.words if not 22.9 < w.start < 25.5))
    passages = [Passage(p.text, p.speaker) for p in script.paragraphs]
    force = partial(force_gaps, samples=conversation, locate=Parakeet().locate, run=run_in_turn)
    aligned = time_text(passages, heard, conversation, force, "a.txt")
    assert not any(word.estimated for word in aligned.words)
    assert [starts(aligned)[text] for text in ("About", "That")] == pytest.approx(
        [23, 24.6], abs=0.2
    )
    wrong = [replace(p, text=p.text.replace("forty jars", "eleven buckets")) for p in passages]
    aligned = time_text(wrong, heard, conversation, force, "a.txt")
    assert [word.text for word in aligned.words if word.estimated] == [" eleven", " buckets."]


def test_a_start_in_a_pause_moves_to_the_sound():
    samples = np.random.default_rng(0).normal(0, 0.001, 2 * RATE).astype(np.float32)
    samples[RATE:] *= 100
    [moved] = at_onsets([Timed(0.75, 1.4)], samples)
    assert (moved.start, moved.end) == (pytest.approx(1, abs=0.1), 1.4)
