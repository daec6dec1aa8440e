"""Speech regions packed into Whisper's 30 s windows, with the long pauses left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kaldi_stage.types import RATE, Floats, Samples

LONGEST = 29.5  # seconds; a full window makes Whisper hold back the last sentence for the next
SLACK = 6.0  # How much of a window may be left empty, to end it at a longer pause.
MARGIN = 0.25  # kept on each side of a region
LONGEST_REGION = 12.0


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
    """Regions that Whisper hears back to back."""

    regions: tuple[Region, ...]

    @property
    def seconds(self) -> float:
        return sum(region.seconds for region in self.regions)

    @cached_property
    def shifts(self) -> Floats:
        """[regions]: what to add to a time in the chunk to get the time in the recording."""
        offsets = np.cumsum([0, *(region.seconds for region in self.regions[:-1])])
        return np.array([region.start - region.before for region in self.regions]) - offsets

    def read(self, samples: Samples) -> NDArray[np.float32]:
        spans = ((r.start - r.before, r.end + r.after) for r in self.regions)
        return np.concatenate([samples[round(a * RATE) : round(b * RATE)] for a, b in spans])


def find_regions(samples: Samples, speech: Floats, margin: float = MARGIN) -> list[Region]:
    """Ordered [n, 2] spans with their margins, which never overlap. Long spans are split."""
    spans = np.array([part for a, b in speech for part in _split(samples, a, b)]).reshape(-1, 2)
    duration = len(samples) / RATE
    room = np.r_[spans[:1, 0], (spans[1:, 0] - spans[:-1, 1]) / 2, duration - spans[-1:, 1]]
    room = room.clip(0, margin)
    return [Region(*map(float, (*span, room[i], room[i + 1]))) for i, span in enumerate(spans)]


def pack(regions: list[Region]) -> list[Chunk]:
    """Fill each window nearly full, and end it at the longest pause on offer."""
    ends = np.cumsum([0, *(region.seconds for region in regions)])
    chunks, first = [], 0
    while first < len(regions):
        stop = int(np.searchsorted(ends, ends[first] + LONGEST, side="right")) - 1
        if stop < len(regions):
            least = min(stop, int(np.searchsorted(ends, ends[first] + LONGEST - SLACK)))
            # Any pause of a second is as good as a longer one, and then the last is taken.
            offers = range(stop, least - 1, -1)
            stop = max(offers, key=lambda i: min(regions[i].start - regions[i - 1].end, 1.0))
        chunks.append(Chunk(tuple(regions[first:stop])))
        first = stop
    return chunks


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
