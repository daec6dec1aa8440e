"""`--model careful`, with base in turbo's place."""

from dataclasses import replace
from itertools import pairwise

import pytest

import sat
from kaldi_stage.types import RATE
from sat import Turn, Word
from sat.words import careful


def timed(text, start=0.0):
    """Words of 0.3 s with 0.1 s between them. One that ends in * is unsure."""
    return [
        Word(
            f" {word.rstrip('*')}",
            *(round(start + 0.4 * n + edge, 3) for edge in (0, 0.3)),
            confidence=0.55 if word.endswith("*") else 0.99,
            language="en",
        )
        for n, word in enumerate(text.split())
    ]


@pytest.mark.parametrize(
    ("parakeet", "whisper", "revised"),
    [
        ("A sharp bane* in it.", "a sharp pain, in it", "A sharp [pain] in it."),
        ("Lay* six* helps.", "lasix helps.", "[Lasix] helps."),
        ("I take ram* a* pill.*", "I take ramipril", "I take [ramipril.]"),
        ("So, uh, it it* hurts.", "So it hurts.", "So, uh, it hurts."),
        ("Y* yeah, it does.", "Yeah, it does.", "Yeah, it does."),
        ("It was six* days.", "It was 6 days.", "It was six days."),
        ("It is not sore.*", "It is sore.", "It is [not] sore."),
        ("It is a fascia.*", "It is a", "It is a [fascia.]"),
        ("It is sore.*", "It is not sore.", "It is [not] sore."),
        ("It is sore.*", "It is not very sore.", "It [is] sore."),
        ("It is sore.*", "It is sore. Thank you.", "It is sore."),
        ("Is it* sore?", "", "[Is] [it] [sore?]"),
        ("Eye* phones* ring.", "iPhones ring.", "[iPhones] ring."),
        ("It was he* said.", "It was I said.", "It was [I] said."),
    ],
)
def test_whisper_revises_the_words_and_what_they_dispute_is_doubted(parakeet, whisper, revised):
    first = timed(parakeet, 5)
    words = careful.revise(first, timed(whisper))
    shown = [f"[{w.text.strip()}]" if w.confidence < 0.5 else w.text.strip() for w in words]
    assert " ".join(shown) == revised
    assert all(a.start < a.end <= b.start for a, b in pairwise(words))
    assert first[0].start <= words[0].start and words[-1].end <= first[-1].end


def test_only_doubtful_phrases_in_one_voice_are_checked():
    words = timed("This is clear. This* is not. Nor* this. Um* this is.")
    words += timed("Two* talk* here.", 30)
    turns = [Turn(0, 32, "A"), Turn(30, 31, "B")]
    assert careful.doubtful_phrases(words, turns) == [slice(3, 8)]
    assert careful.doubtful_phrases([], turns) == []


@pytest.fixture
def pipeline(auto, monkeypatch):
    monkeypatch.setattr("sat.words.choice.DEFAULT_WHISPER", "base")
    pipeline = sat.Pipeline(model="careful", embedder="builtin", language="en", state=False)
    pipeline.models.recognisers._once = auto.models.recognisers._once
    return pipeline


def test_a_misheard_word_is_mended_and_keeps_its_time_and_speaker(
    pipeline, auto, samples, monkeypatch
):
    audio = samples[round(4.6 * RATE) : round(12.3 * RATE)]
    right = auto.transcribe(audio, language="en")
    parakeet = auto.models.recognisers.for_language("en")
    recognise = parakeet.recognise

    def mishear(clips, request):
        return [
            [replace(w, text=" hides", confidence=0.2) if w.text == " hives" else w for w in own]
            for own in recognise(clips, request)
        ]

    monkeypatch.setattr(parakeet, "recognise", mishear)
    heard = pipeline.transcribe(audio)
    (mended,), (word,) = ([w for w in t.words if w.text == " hives"] for t in (heard, right))
    assert (mended.start, mended.end, mended.speaker) == (word.start, word.end, word.speaker)
    assert mended.confidence < 0.6 < word.confidence and len(heard.speakers) == 2
    assert heard.run.models["whisper"] == "openai/whisper-base" and "parakeet" in heard.run.models
