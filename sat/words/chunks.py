"""Speech regions packed into the recogniser's windows, with the long pauses left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from kaldi_stage.types import RATE, Floats, Samples
from sat.audio.mixing import USUAL_LEVELS, frame_power, loud_power

WORST_CUT = 0.4  # What it costs, in windows, to cut where there is no pause...
CUT_SECONDS = 0.25  # ...and the pause that brings that down by 1/e.
MARGIN = 0.2  # kept on each side of a region
LONGEST_REGION = 12.0
QUIETEST_SHARE = 10 ** (-12 / 20)  # of the loudest region's level
MOST_GAIN = 10 ** (50 / 20)


@dataclass(frozen=True)
class Region:
    """Speech from `start` to `end`, and the seconds of audio that are kept around it."""

    start: float
    end: float
    before: float
    after: float

    @property
    def seconds(self) -> float:
        return self.before + self.end - self.start + self.after


@dataclass(frozen=True)
class Chunk:
    """Regions that are heard back to back."""

    regions: tuple[Region, ...]

    @property
    def seconds(self) -> float:
        return sum(region.seconds for region in self.regions)

    @cached_property
    def shifts(self) -> Floats:
        """[regions]: what to add to a time in the chunk to get the time in the recording."""
        offsets = np.cumsum([0, *(region.seconds for region in self.regions[:-1])])
        return np.array([region.start - region.before for region in self.regions]) - offsets

    def time_of(self, offset: float) -> float:
        """The time in the recording of a time in the chunk."""
        ends = np.cumsum([region.seconds for region in self.regions[:-1]])
        return float(offset + self.shifts[np.searchsorted(ends, offset, "right")])

    def read(self, samples: Samples) -> NDArray[np.float32]:
        """Its sound, with quiet regions brought up towards the loudest."""
        spans = ((r.start - r.before, r.end + r.after) for r in self.regions)
        parts = [samples[round(a * RATE) : round(b * RATE)] for a, b in spans]
        levels = np.array([loud_level(part) for part in parts])
        least = max(levels.max() * QUIETEST_SHARE, USUAL_LEVELS[0])
        gains = np.where(levels > 0, least / levels.clip(min=1e-9), 1).clip(1, MOST_GAIN)
        return np.concatenate([p * np.float32(g) for p, g in zip(parts, gains, strict=True)])


def find_regions(samples: Samples, speech: Floats, margin: float = MARGIN) -> list[Region]:
    """Ordered [n, 2] spans with their margins, which never overlap. Long spans are split."""
    spans = np.array([part for a, b in speech for part in _split(samples, a, b)]).reshape(-1, 2)
    duration = len(samples) / RATE
    room = np.r_[spans[:1, 0], (spans[1:, 0] - spans[:-1, 1]) / 2, duration - spans[-1:, 1]]
    room = room.clip(0, margin)
    return [Region(*map(float, (*span, room[i], room[i + 1]))) for i, span in enumerate(spans)]


def pack(regions: Sequence[Region], longest: float) -> list[Chunk]:
    """The cheapest packing: each window costs 1, and ending one at a short pause costs more."""
    ends = np.cumsum([0, *(region.seconds for region in regions)])
    earliest = np.searchsorted(ends, ends - longest)
    pauses = np.array([abs(after.start - before.end) for before, after in pairwise(regions)])
    cost = np.r_[0, WORST_CUT * np.exp(-pauses / CUT_SECONDS), 0]  # of all that precedes each cut
    firsts = [0]
    for stop in range(1, len(ends)):
        firsts.append(int(earliest[stop] + cost[earliest[stop] : stop].argmin()))
        cost[stop] += 1 + cost[firsts[stop]]
    chunks, stop = [], len(regions)
    while stop:
        chunks.append(Chunk(tuple(regions[firsts[stop] : stop])))
        stop = firsts[stop]
    return chunks[::-1]


def loud_level(samples: Floats) -> float:
    return float(np.sqrt(loud_power(frame_power(samples)))) if len(samples) else 0.0


def _split(samples: Samples, start: float, end: float) -> Iterator[tuple[float, float]]:
    """Cut unbroken speech at its quietest tenths of a second."""
    hop, frames = RATE // 50, 5
    while end - start > LONGEST_REGION:
        first = round((start + LONGEST_REGION / 3) * RATE)
        heard = samples[first : round(min(start + LONGEST_REGION, end - 2) * RATE)]
        power = np.square(heard[: len(heard) // hop * hop]).reshape(-1, hop).sum(axis=1)
        quietest = np.convolve(power, np.ones(frames), "valid").argmin() + frames / 2
        cut = (first + quietest * hop) / RATE
        yield start, cut
        start = cut
    yield start, end
