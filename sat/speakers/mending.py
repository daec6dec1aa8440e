"""Remove spurious speakers: clusters whose words show them to be laughs or fillers."""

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
TERSE_WORDS = 3  # A speaker who never says so many words in a row is spurious if...
AKIN, AKIN_SECONDS = 0.3, 5.0  # ...their voice is this like another's, over this much speech, or...
SECONDS_A_WORD = 2.0  # ...they make this much sound for each word, as a cluster of laughs does.


def settle(
    chain: Chain,
    diarization: Diarization,
    language: str | None,
    least: int = 0,
    kinship: Floats | None = None,
) -> tuple[Diarization, tuple[Word, ...]]:
    """Without spurious speakers, while more than `least` are left, and numbered afresh.

    `kinship` is each voice's likeness to the nearest other.
    """
    words, seconds = chain.attribute(), diarization.voice_seconds
    gone: list[str] = []
    for who in np.argsort(seconds, kind="stable").tolist():
        lengths, left = _phrase_lengths(words, str(who + 1), language), len(seconds) - len(gone)
        mute = not lengths and left > bool(words)
        # One person's short sounds can cluster apart from their sentences. A lone speaker's
        # partner is spared, since they may be an interviewee who only says yes and no.
        terse = max(lengths, default=0) < TERSE_WORDS and left > 2
        akin = kinship is not None and kinship[who] > AKIN and seconds[who] > AKIN_SECONDS
        sparse = seconds[who] > SECONDS_A_WORD * sum(lengths)
        if (mute or (terse and (akin or sparse))) and left > least and seconds[who] < MOST_SECONDS:
            gone.append(str(who + 1))
    return _without(diarization, gone, chain.attribute(gone)) if gone else (diarization, words)


def _phrase_lengths(words: Sequence[Word], speaker: str, language: str | None) -> list[int]:
    """In words, without fillers and bare punctuation."""
    said = [
        index
        for index, word in enumerate(words)
        if word.speaker == speaker
        and any(map(str.isalnum, word.text))
        and not is_filler(word.text, word.language or language)
    ]
    return list(map(len, phrases(words, said)))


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
