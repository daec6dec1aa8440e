"""Arithmetic on spans of time, as (start, end) pairs. It needs no numpy, so it imports quickly."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from math import inf
from typing import Protocol

Span = tuple[float, float]


class Timed(Protocol):
    """A word, a turn or a region."""

    @property
    def start(self) -> float: ...

    @property
    def end(self) -> float: ...


def middle(timed: Timed) -> float:
    return (timed.start + timed.end) / 2


def shared_seconds(one: Timed, other: Timed) -> float:
    """How long the two overlap. Negative if there is a gap between them."""
    return min(one.end, other.end) - max(one.start, other.start)


def merge_intervals(spans: Iterable[Sequence[float]], gap: float = 0.0) -> list[Span]:
    """Sort (start, end) pairs, and join those that overlap or lie at most `gap` apart."""
    merged: list[Span] = []
    for start, end in sorted((float(start), float(end)) for start, end in spans):
        if merged and start <= merged[-1][1] + gap + 1e-9:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


def overlapping(spans: Iterable[Sequence[float]], longer_than: float = 0.0) -> list[Span]:
    """Where two or more spans are under way. Overlaps of up to `longer_than` are ignored."""
    found, reached = [], -inf
    for start, end in sorted((float(start), float(end)) for start, end in spans):
        if min(end, reached) - start > longer_than:
            found.append((start, min(end, reached)))
        reached = max(reached, end)
    return merge_intervals(found)


# The functions below take spans that are sorted and disjoint, as `merge_intervals` returns them.


def intersect(ones: Iterable[Span], others: Sequence[Span]) -> list[Span]:
    """The time that is in both."""
    common: list[Span] = []
    for start, end in ones:
        first = bisect_right(others, start, key=lambda span: span[1])
        stop = bisect_left(others, end, key=lambda span: span[0])
        common += [(max(a, start), min(b, end)) for a, b in others[first:stop]]
    return common


def subtract(ones: Iterable[Span], others: Sequence[Span]) -> list[Span]:
    """The time that is in `ones` and not in `others`."""
    edges = [-inf, *(edge for span in others for edge in span), inf]
    return intersect(ones, list(zip(edges[::2], edges[1::2], strict=True)))


def covers(spans: Sequence[Span], time: float) -> bool:
    index = bisect_right(spans, time, key=lambda span: span[0])
    return index > 0 and time < spans[index - 1][1]


def at_least(spans: Iterable[Span], seconds: float) -> list[Span]:
    return [(start, end) for start, end in spans if end - start >= seconds]
