"""Looking in the sound for the words that lie between matched ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from kaldi_stage.types import RATE, Floats, Runner, Samples
from sat.aligning.timing import Gap, Timed

CONTEXT = 0.6  # seconds of sound on each side of a gap
LONGEST_CLIP = 20.0  # seconds
MOST_WORDS = 40  # in a gap; so many that weren't recognised weren't said
# The clips may add up to this share of the recording, which bounds the time that forcing takes.
BUDGET, MIN_BUDGET = 0.35, 10.0
# From the first chance, the model's place for a word beats an estimate. From the second the word
# counts as found, as do a tenth of random words.
PLAUSIBLE, FOUND = 0.001, 0.02

# Takes a clip and gaps timed from its start. Gives [words, 3]: each one's start, end and chance.
Locate = Callable[[Floats, Sequence[Gap]], Floats]


@dataclass(frozen=True)
class _Clip:
    start: float
    end: float
    gaps: tuple[Gap, ...]

    @property
    def words(self) -> int:
        return sum(len(gap.words) for gap in self.gaps)


def force_gaps(
    gaps: Sequence[Gap], samples: Samples, locate: Locate, run: Runner
) -> list[list[Timed | None]]:
    """Each word's times, or None where the model has no place for it."""

    def work(clip: _Clip) -> Floats:
        inside = [g._replace(start=g.start - clip.start, end=g.end - clip.start) for g in clip.gaps]
        sound = samples[round(clip.start * RATE) : round(clip.end * RATE)]
        return locate(sound, inside) + np.array([clip.start, clip.start, 0.0])

    clips = _affordable(_clips(gaps, len(samples) / RATE), len(samples) / RATE)
    found: dict[Gap, list[Timed | None]] = {}
    for clip, located in zip(clips, run("aligning", work, clips) if clips else (), strict=True):
        rows = iter(located.tolist())
        for gap in clip.gaps:
            own = [next(rows) for _ in gap.words]
            found[gap] = [Timed(a, b, p < FOUND) if p >= PLAUSIBLE else None for a, b, p in own]
    return [found.get(gap, [None] * len(gap.words)) for gap in gaps]


def _clips(gaps: Sequence[Gap], duration: float) -> list[_Clip]:
    clips: list[_Clip] = []
    for gap in sorted(gaps, key=lambda gap: gap.start):
        start, end = max(gap.start - CONTEXT, 0.0), min(gap.end + CONTEXT, duration)
        if gap.start >= gap.end or not 0 < end - start <= LONGEST_CLIP or gap.words[MOST_WORDS:]:
            continue
        if clips and start <= clips[-1].end and end - clips[-1].start <= LONGEST_CLIP:
            clips[-1] = _Clip(clips[-1].start, max(end, clips[-1].end), (*clips[-1].gaps, gap))
        else:
            clips.append(_Clip(start, end, (gap,)))
    return clips


def _affordable(clips: Sequence[_Clip], duration: float) -> list[_Clip]:
    """Those with the most words for their length."""
    chosen, left = [], max(BUDGET * duration, MIN_BUDGET)
    for clip in sorted(clips, key=lambda clip: (clip.end - clip.start) / clip.words):
        if clip.end - clip.start <= left:
            chosen.append(clip)
            left -= clip.end - clip.start
    return chosen
