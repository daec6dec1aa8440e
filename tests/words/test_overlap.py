"""Overlapped speech, recognised once for each speaker."""

import numpy as np
import pytest

from kaldi_stage.types import RATE
from sat import Turn, Word
from sat.words import overlap
from sat.words.overlap_joining import Heard, join
from sat.words.parakeet.features import speaker_classes
from sat.words.recogniser import Target


def timed(text, start, confidence=0.95):
    return [
        Word(f" {word}", start + n * 0.4, start + (n + 1) * 0.4, confidence=confidence)
        for n, word in enumerate(text.split())
    ]


def said(words, speaker):
    return "".join(word.text for word in words if word.speaker == speaker).lower()


def test_a_sentence_that_lies_wholly_under_another_is_heard(auto, line):
    host, guest, start = line(1), line(2), 2 * RATE
    audio = guest.copy()
    audio[start : start + len(host)] += host
    turns = [(0, len(guest) / RATE, "Guest"), (2, 2 + len(host) / RATE, "Host")]
    words = auto.transcribe(audio, language="en", turns=turns).words
    assert "did you get started" in said(words, "Host")
    assert "two hives" in said(words, "Guest") and "started" not in said(words, "Guest")


def test_a_false_overlap_adds_no_words(auto, line):
    audio = line(2)
    turns = [(0, len(audio) / RATE, "Guest")]
    alone = auto.transcribe(audio, language="en", turns=turns).words
    words = auto.transcribe(audio, language="en", turns=[*turns, (2, 3.2, "Host")]).words
    assert not said(words, "Host") and len(words) == len(alone)


def test_each_speaker_in_an_overlap_gets_a_clip_with_context_unless_it_is_brief():
    turns = [Turn(0, 20, "A"), Turn(10, 11, "B"), Turn(18, 18.6, "B"), Turn(22, 23, "B")]
    first, second = overlap.choose(turns, [(0, 23)], 30)
    whole, reply = (0, 1 + 2 * overlap.CONTEXT), (overlap.CONTEXT, overlap.CONTEXT + 1)
    assert (first.speaker, second.speaker) == ("A", "B")
    assert first.clip == second.clip == (10 - overlap.CONTEXT, 11 + overlap.CONTEXT)
    assert np.allclose(first.target.own, [whole]) and np.allclose(first.target.others, [reply])
    assert second.target == Target(first.target.others, first.target.own)


def test_a_long_overlap_is_covered_by_clips_that_fit_the_model_and_the_recording():
    passages = list(overlap.choose([Turn(0, 100, "A"), Turn(0, 100, "B")], [(0, 100)], 100))
    clips = np.array([passage.clip for passage in passages])
    assert clips.min() == 0 and clips.max() == 100 and np.diff(clips).max() <= overlap.LONGEST
    assert sum(np.diff(p.overlapped).sum() for p in passages) == pytest.approx(200)


def test_frames_are_shared_among_the_four_classes():
    classes = speaker_classes(Target(((0.08, 0.24),), ((0.16, 0.28),)), 31)
    assert classes.tolist() == [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0.5, 0, 0.5, 0]]


def test_a_word_that_both_speakers_got_goes_to_the_surer():
    heard = [
        Heard("A", [(0, 2)], timed("quite right", 0.5, 0.7)),
        Heard("B", [(0, 2)], timed("Quite right.", 0.55)),
    ]
    words = join(timed("quite right", 0.5), heard)
    assert [(w.text, w.speaker) for w in words] == [(" Quite", "B"), (" right.", "B")]


def test_only_words_in_overlap_change():
    before, after = timed("we had", 0, 0.5), timed("hives", 5, 0.5)
    own = timed("he has", 0) + timed("no no", 2) + timed("um", 3.6, 0.05) + timed("lives", 5)
    words = join(before + timed("garble", 2, 0.5) + after, [Heard("A", [(2, 4)], own)])
    assert words[:2] == before and words[-1:] == after and said(words[2:-1], "A") == " no no"
    assert len(words) == 5
