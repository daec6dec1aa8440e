"""Moving words' starts to where the sound rises. A recogniser's are off by a tenth of a second."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kaldi_stage.types import RATE, Floats, Samples
from sat.aligning.timing import Timed

FRAME = 160  # samples, 10 ms
REACH = 40  # frames each way in which a start is looked for
RISE_FRAMES, BODY_FRAMES = 4, 10
LATE, SPREAD = 0.03, 0.12  # seconds: the mean and standard deviation of a recogniser's error
# A start is likelier by these nats for each dB that the level rises there, and less likely for
# each dB that the sound after it is more than QUIET below the loudest nearby.
PER_RISE, PER_QUIET, QUIET = 0.15, 0.07, 15.0
SHORTEST = 0.04  # seconds that a word keeps


def at_onsets(times: Sequence[Timed], passages: Sequence[int], samples: Samples) -> list[Timed]:
    """The words of a passage stay in order, and those that touched still do."""
    starts = [time.start if time.estimated else _onset(samples, time.start) for time in times]
    moved: list[Timed] = []
    for index, (time, start) in enumerate(zip(times, starts, strict=True)):
        follows = index > 0 and passages[index - 1] == passages[index]
        if follows and times[index - 1].start <= time.start:
            last = moved[-1]
            start = max(start, last.start + min(SHORTEST, last.end - last.start))
            if start < last.end or time.start - times[index - 1].end < SHORTEST:
                moved[-1] = last._replace(end=start)
        end = max(time.end, start + min(SHORTEST, time.end - time.start))
        moved.append(Timed(start, end, time.estimated))
    return moved


def _onset(samples: Samples, time: float) -> float:
    """The mean of the start's posterior, given the recogniser's time and the level round it."""
    first = round(time * RATE / FRAME) - REACH - RISE_FRAMES
    level = _level(samples, first, 2 * REACH + 1 + RISE_FRAMES + BODY_FRAMES)
    means = sliding_window_view(level, RISE_FRAMES).mean(axis=1)
    rise = (means[RISE_FRAMES:] - means[:-RISE_FRAMES])[: 2 * REACH + 1]
    body = sliding_window_view(level[RISE_FRAMES + 1 :], BODY_FRAMES).max(axis=1) - level.max()
    offsets = np.arange(-REACH, REACH + 1) * FRAME / RATE
    score = PER_RISE * rise.clip(-10, 15) + PER_QUIET * np.minimum(body + QUIET, 0)
    weights = np.exp(score - ((offsets + LATE) / SPREAD) ** 2 / 2)
    return max(0.0, time + float(weights @ offsets / weights.sum()))


def _level(samples: Samples, first: int, frames: int) -> Floats:
    """In dB, with the low frequencies turned down. Past the recording's ends it is silent."""
    start, size = (first - 1) * FRAME - 1, (frames + 2) * FRAME + 1
    clip = np.asarray(samples[max(start, 0) : max(start + size, 0)], np.float32)
    clip = np.pad(clip, (max(-start, 0), size))[:size]
    power = np.square(clip[1:] - 0.9 * clip[:-1]).reshape(-1, FRAME).mean(axis=1)
    return 10 * np.log10(np.convolve(power, np.ones(3) / 3, "valid") + 1e-10)
