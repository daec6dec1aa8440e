"""Let a channel's words correct its speakers: a laugh or an "um" is nobody new."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kaldi_stage.types import Diarization
from sat.fillers import is_filler
from sat.speakers.attribution import Chain
from sat.transcript import Turn, Word, merge_turns

MOST_MUTE_SECONDS = 30.0  # Someone who talks for longer is there, though their words were missed.


def settle(
    chain: Chain, diarization: Diarization, language: str | None, least: int = 0
) -> tuple[Diarization, tuple[Word, ...]]:
    """Without the speakers who say nothing or only fillers, while more than `least` are left.

    The rest are numbered afresh.
    """
    words = chain.attribute()
    talking = {word.speaker for word in words if _says_something(word, language)}
    seconds = diarization.voice_seconds
    mute = [
        str(who + 1)
        for who in np.argsort(seconds, kind="stable")
        if str(who + 1) not in talking and seconds[who] < MOST_MUTE_SECONDS
    ]
    gone = mute[: max(0, len(seconds) - max(least, bool(words)))]
    if not gone:
        return diarization, words
    words = chain.attribute(without=gone)
    left = merge_turns(Turn(a, b, str(who)) for a, b, who in _heirs(diarization.turns, gone, words))
    turns = [(turn.start, turn.end, int(turn.speaker)) for turn in left]
    order = list(dict.fromkeys(who for _, _, who in turns))
    labels: dict[str | None, str] = {str(who + 1): str(n) for n, who in enumerate(order, 1)}
    mended = replace(
        diarization,
        turns=tuple((start, end, order.index(who)) for start, end, who in turns),
        activity=diarization.activity[:, order],
        voices=diarization.voices[order],
        voice_seconds=seconds[order],
    )
    return mended, tuple(replace(word, speaker=labels[word.speaker]) for word in words)


def _says_something(word: Word, language: str | None) -> bool:
    spelt = any(map(str.isalnum, word.text))
    return spelt and not is_filler(word.text, word.language or language)


def _heirs(
    turns: Sequence[tuple[float, float, int]], gone: Sequence[str], words: Sequence[Word]
) -> Iterator[tuple[float, float, int]]:
    """Each turn of a speaker who is `gone` passes to whoever has its first word, if it has any."""
    middles = np.array([(word.start + word.end) / 2 for word in words])
    for start, end, who in turns:
        if str(who + 1) not in gone:
            yield start, end, who
        elif len(inside := np.flatnonzero((start <= middles) & (middles <= end))):
            yield start, end, int(str(words[inside[0]].speaker)) - 1
