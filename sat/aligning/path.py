"""The best way to pair two short sequences, by dynamic programming."""

from collections.abc import Sequence
from math import inf

import numpy as np

from kaldi_stage.types import Floats

JUMP = 0.8  # lost each time that columns are left out
START = 0.6  # lost by a path that is tied at neither end


def best_path(
    scores: Floats, skips: Sequence[float], from_start: bool, to_end: bool
) -> list[tuple[int, int]]:
    """The rising (row, column) pairs with the highest total, under affine gap costs (Gotoh 1982).

    Rows may be left out freely. So may the first and last columns, unless the path is tied there.
    """
    rows, columns = scores.shape
    skipped = np.r_[0.0, np.cumsum(skips)]
    places = np.arange(columns + 1)
    best = np.r_[0.0 if from_start else -inf, np.full(columns, -inf)]  # by the last column + 1
    last_row = np.full(columns + 1, -1)
    opening = -inf if from_start else 0.0 if to_end else -START
    sources = np.empty((rows, 2, columns), np.int32)
    for row in range(rows):
        lifted = best + skipped
        reach = np.maximum.accumulate(lifted)
        origin = np.maximum.accumulate(np.where(lifted == reach, places, 0))
        jumped = reach - skipped - JUMP * (skipped > skipped[origin])
        entry = np.maximum(best, jumped)[:-1]
        source = np.where(best >= jumped, places, origin)[:-1]
        sources[row] = np.where(entry >= opening, last_row[source], -1), source
        total = np.maximum(entry, opening) + scores[row]
        better = np.flatnonzero(total > best[1:])
        best[better + 1], last_row[better + 1] = total[better], row
    if to_end:
        best -= skipped[-1] - skipped + JUMP * (skipped[-1] > skipped)
    column = int(best.argmax())
    row, path = (int(last_row[column]) if from_start or best[column] > 0 else -1), []
    while row >= 0:
        path.append((row, column - 1))
        row, column = sources[row, :, column - 1].tolist()
    return path[::-1]
