"""How far a pooled rate would move with other recordings (Bisani and Ney, 2004).

Whole recordings are resampled, because the errors within one are not independent.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from metrics.counts import Counts

RESAMPLES = 10_000
_BATCH = 100  # resamples drawn at once, which bounds the memory

Interval = tuple[float, float]


@dataclass(frozen=True)
class Comparison:
    """The interval and p-value are None with fewer than two recordings to score."""

    difference: float  # The first system's rate minus the second's.
    interval: Interval | None
    p_value: float | None  # Two-sided, against there being no difference.


def interval(counts: Sequence[Counts], seed: int = 0) -> Interval | None:
    """The 95% interval of the pooled rate; None with fewer than two recordings to score."""
    table = _table(counts)
    if np.count_nonzero(table[:, 1]) < 2:
        return None
    return _middle(_rates(_resampled(table, seed)))


def compare(first: Sequence[Counts], second: Sequence[Counts], seed: int = 0) -> Comparison:
    """Two systems on the same recordings, in the same order.

    The interval is a paired bootstrap. The p-value comes from swapping the systems' counts on
    random recordings, a test that stays honest on few of them, where the bootstrap's does not.
    """
    table = np.stack([_table(first), _table(second)], axis=1)  # [recordings, systems, 2]
    difference = float(_difference(table.sum(axis=0)))
    if np.count_nonzero(table[..., 1].all(axis=1)) < 2:
        return Comparison(difference, None, None)
    as_far = np.abs(_difference(_swapped(table, seed))) >= abs(difference) - 1e-12
    p_value = (int(as_far.sum()) + 1) / (RESAMPLES + 1)
    return Comparison(difference, _middle(_difference(_resampled(table, seed))), p_value)


def _table(counts: Sequence[Counts]) -> NDArray[np.float64]:
    return np.array([(each.errors, each.total) for each in counts], float).reshape(-1, 2)


def _resampled(table: NDArray[np.float64], seed: int) -> NDArray[np.float64]:
    """[RESAMPLES, ...]: the sums over recordings drawn with replacement."""
    rng, size = np.random.default_rng(seed), len(table)
    draws = (rng.integers(size, size=(_BATCH, size)) for _ in range(RESAMPLES // _BATCH))
    return np.concatenate([table[drawn].sum(axis=1) for drawn in draws])


def _swapped(table: NDArray[np.float64], seed: int) -> NDArray[np.float64]:
    """[RESAMPLES, systems, 2]: the sums when a coin decides which system is which."""
    rng, change = np.random.default_rng(seed), table[:, ::-1] - table
    coins = (rng.integers(2, size=(_BATCH, len(table))) for _ in range(RESAMPLES // _BATCH))
    return table.sum(axis=0) + np.concatenate([np.tensordot(toss, change, 1) for toss in coins])


def _rates(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    return sums[..., 0] / np.where(sums[..., 1] > 0, sums[..., 1], np.nan)


def _difference(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    rates = _rates(sums)
    return rates[..., 0] - rates[..., 1]


def _middle(values: NDArray[np.float64]) -> Interval:
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)
