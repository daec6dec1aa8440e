"""Moving words' starts out of pauses and into dips in the level."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kaldi_stage.types import RATE, Floats, Samples
from sat.aligning.timing import Timed

FRAME = 160  # samples, 10 ms
REACH = 40  # frames each way in which a start is looked for
SIDE = 12  # frames on each side of a start whose peak level is compared with its own
LATE, SPREAD = 0.025, 0.11  # seconds: the mean and standard deviation of a recogniser's error
# A start is likelier by PER_DIP nats for each dB that the level dips there. It is less likely by
# PER_QUIET for each dB that the sound after it is more than QUIET below the loudest nearby.
PER_DIP, PER_QUIET, QUIET = 0.07, 0.24, 15.0
SHORTEST = 0.04  # seconds that a word keeps


def at_onsets(times: Sequence[Timed], samples: Samples) -> list[Timed]:
    """Words that followed each other still do, and those that touched still touch."""
    moved: list[Timed] = []
    for index, time in enumerate(times):
        start = time.start if time.estimated else _onset(samples, time.start)
        if index and (pause := time.start - times[index - 1].end) > -SHORTEST:
            last = moved[-1]
            start = max(start, last.start + min(SHORTEST, last.end - last.start))
            if start < last.end or pause < SHORTEST:
                moved[-1] = last._replace(end=start)
        end = max(time.end, start + min(SHORTEST, time.end - time.start))
        moved.append(Timed(start, end, time.estimated))
    return moved


def _onset(samples: Samples, time: float) -> float:
    """The mean of the start's posterior, given the recogniser's time and the level round it."""
    level = _level(samples, round(time * RATE / FRAME) - REACH - SIDE, 2 * (REACH + SIDE) + 1)
    peaks = sliding_window_view(level, SIDE).max(axis=1)
    before, after = peaks[: -SIDE - 1], peaks[SIDE + 1 :]
    dip = (np.minimum(before, after) - level[SIDE:-SIDE]).clip(0, 20)
    score = PER_DIP * dip + PER_QUIET * np.minimum(after - level.max() + QUIET, 0)
    offsets = np.arange(-REACH, REACH + 1) * FRAME / RATE
    weights = np.exp(score - ((offsets + LATE) / SPREAD) ** 2 / 2)
    return max(0.0, time + float(weights @ offsets / weights.sum()))


def _level(samples: Samples, first: int, frames: int) -> Floats:
    """In dB, with the low frequencies turned down. Past the recording's ends it is silent."""
    start, size = (first - 1) * FRAME - 1, (frames + 2) * FRAME + 1
    clip = np.asarray(samples[max(start, 0) : max(start + size, 0)], np.float32)
    clip = np.pad(clip, (max(-start, 0), size))[:size]
    power = np.square(clip[1:] - 0.9 * clip[:-1]).reshape(-1, FRAME).mean(axis=1)
    return 10 * np.log10(np.convolve(power, np.ones(3) / 3, "valid") + 1e-10)
