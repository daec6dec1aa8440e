"""Stretches of time."""

from collections.abc import Iterable, Sequence


def merge_intervals(
    spans: Iterable[Sequence[float]], gap: float = 0.0
) -> list[tuple[float, float]]:
    """Sort (start, end) pairs, and join those that overlap or lie at most `gap` apart."""
    merged: list[tuple[float, float]] = []
    for start, end in sorted((float(start), float(end)) for start, end in spans):
        if merged and start <= merged[-1][1] + gap + 1e-9:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged
