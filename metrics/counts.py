"""Error counts. They add, so a corpus figure is a pooled one and never a mean of rates."""

import math
from dataclasses import dataclass
from typing import Self


class Counts:
    """So many errors out of a total."""

    @property
    def errors(self) -> float:
        raise NotImplementedError

    @property
    def total(self) -> float:
        raise NotImplementedError

    @property
    def rate(self) -> float:
        """A fraction, or NaN where there was nothing to score."""
        return self.errors / self.total if self.total else math.nan

    def __add__(self, other: Self) -> Self:
        return type(self)(*(value + vars(other)[name] for name, value in vars(self).items()))


@dataclass(frozen=True)
class Ratio(Counts):
    errors: int = 0
    total: int = 0


@dataclass(frozen=True)
class WordErrors(Counts):
    reference_words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def total(self) -> int:
        return self.reference_words


@dataclass(frozen=True)
class TurnErrors(Counts):
    """Seconds of speaker time: a second with two reference speakers counts twice."""

    scored: float = 0.0
    missed: float = 0.0
    false_alarm: float = 0.0
    confusion: float = 0.0

    @property
    def errors(self) -> float:
        return self.missed + self.false_alarm + self.confusion

    @property
    def total(self) -> float:
        return self.scored


@dataclass(frozen=True)
class JaccardErrors(Counts):
    errors: float = 0.0  # the sum of the speakers' own rates
    total: int = 0  # reference speakers


@dataclass(frozen=True)
class SpeakerCounts(Counts):
    """Its rate is the mean absolute error of the number of speakers."""

    reference: int = 0
    hypothesis: int = 0
    errors: int = 0
    total: int = 0  # recordings
