"""The values that pass between the diarizer's steps, and between it and its caller."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

RATE = 16_000  # samples per second

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Item = TypeVar("Item")


class ModelError(ValueError):
    """A network, back-end or Kaldi file that can't be used. The message names it and says why."""


class Samples(Protocol):
    """Mono float32 audio at RATE: an array, or anything that reads one slice at a time."""

    def __len__(self) -> int: ...

    def __getitem__(self, span: slice, /) -> NDArray[np.float32]: ...


class Runner(Protocol):
    """Yields `work(item)` for each item, in order.

    Items depend on the audio alone and `work` is thread-safe, so a runner is free to use
    threads, show progress, and replay results that it has stored under the stage's name.
    """

    def __call__(
        self, stage: str, work: Callable[[Item], NDArray[Any]], items: Sequence[Item], /
    ) -> Iterable[NDArray[Any]]: ...


def run_in_turn(
    stage: str, work: Callable[[Item], NDArray[Any]], items: Sequence[Item], /
) -> Iterable[NDArray[Any]]:
    """The plainest Runner."""
    return map(work, items)


@dataclass(frozen=True)
class SpeakerCount:
    """Bounds on the number of speakers."""

    least: int = 1
    most: int | None = None


ANY_COUNT = SpeakerCount()


@dataclass(frozen=True)
class Diarization:
    """Who spoke when. Speakers are numbered from 0 in order of first appearance."""

    turns: tuple[tuple[float, float, int], ...]  # start, end, speaker; by start; may overlap
    activity: Floats  # [frames, speakers]: the chance that each one is speaking
    step: float  # seconds per frame; frame i covers [i * step, (i + 1) * step)
    voices: Floats  # [speakers, dim]: each one's duration-weighted mean unit x-vector
    voice_seconds: Floats  # [speakers]: the overlap-free speech behind each mean
