"""Let a channel's words correct its speakers: a laugh or an "um" is nobody new."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kaldi_stage.types import Diarization, Floats
from sat.speakers.attribution import Chain
from sat.speakers.diarizing import to_turns
from sat.speakers.phrases import phrases
from sat.text.fillers import is_filler
from sat.transcript import Turn, Word, merge_turns

MOST_SECONDS = 30.0  # Someone who talks for longer is there, though their words were missed.
TERSE_SECONDS = 5.0  # Someone who talks this long...
TERSE_WORDS = 3  # ...says so many words in a row, or else is suspect...
AKIN = 0.3  # ...and is part of another speaker, if their voices are this alike.


def settle(
    chain: Chain,
    diarization: Diarization,
    language: str | None,
    least: int = 0,
    kinship: Floats | None = None,
) -> tuple[Diarization, tuple[Word, ...]]:
    """Without the speakers who are nobody, while more than `least` are left, and numbered afresh.

    `kinship` is each voice's likeness to the nearest other.
    """
    words, seconds = chain.attribute(), diarization.voice_seconds
    gone: list[str] = []
    for who in np.argsort(seconds, kind="stable").tolist():
        longest, left = (
            _longest_phrase(words, str(who + 1), language),
            len(seconds) - len(gone),
        )
        mute = not longest and left > bool(words)
        # One person's short sounds can cluster apart from their sentences. A lone speaker's
        # partner is spared, since they may be an interviewee who only says yes and no.
        akin = kinship is not None and kinship[who] > AKIN and left > 2
        scraps = akin and longest < TERSE_WORDS and seconds[who] > TERSE_SECONDS
        if (mute or scraps) and left > least and seconds[who] < MOST_SECONDS:
            gone.append(str(who + 1))
    return _without(diarization, gone, chain.attribute(gone)) if gone else (diarization, words)


def _longest_phrase(words: Sequence[Word], speaker: str, language: str | None) -> int:
    """In words, without fillers and bare punctuation."""
    said = [
        index
        for index, word in enumerate(words)
        if word.speaker == speaker
        and any(map(str.isalnum, word.text))
        and not is_filler(word.text, word.language or language)
    ]
    return max(map(len, phrases(words, said)), default=0)


def _without(
    diarization: Diarization, gone: Sequence[str], words: Sequence[Word]
) -> tuple[Diarization, tuple[Word, ...]]:
    turns = merge_turns(_passed_on(to_turns(diarization), gone, words))
    kept = list(dict.fromkeys(turn.speaker for turn in turns))
    columns = [int(speaker) - 1 for speaker in kept]
    mended = replace(
        diarization,
        turns=tuple((turn.start, turn.end, kept.index(turn.speaker)) for turn in turns),
        activity=diarization.activity[:, columns],
        voices=diarization.voices[columns],
        voice_seconds=diarization.voice_seconds[columns],
    )
    return mended, tuple(replace(w, speaker=str(kept.index(str(w.speaker)) + 1)) for w in words)


def _passed_on(turns: Sequence[Turn], gone: Sequence[str], words: Sequence[Word]) -> Iterator[Turn]:
    """Each turn of a speaker who is `gone` passes to whoever has its first word, if it has any."""
    middles = np.array([(word.start + word.end) / 2 for word in words])
    for turn in turns:
        if turn.speaker not in gone:
            yield turn
        elif len(inside := np.flatnonzero((turn.start <= middles) & (middles <= turn.end))):
            yield replace(turn, speaker=str(words[inside[0]].speaker))
