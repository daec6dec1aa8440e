"""Edit distance and alignment of two token sequences, at unit cost.

The aligner is the bit-parallel one of Myers (1999) in Hyyrö's form (2001). Rows of the cost
table are reference tokens and columns are hypothesis tokens. A column is held as the steps
between its cells, each +1, 0 or -1, so one Python integer has a bit for every row.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

GAP = -1

# Both bound the memory, to about 40 MB each at 100,000 tokens.
_BLOCK_CELLS = 1 << 27  # cells of the table held at once
_CACHED_TOKENS = 3000

_Column = tuple[int, int]  # the rows that cost one more, and one less, than the row above
_Rows = Callable[[Hashable], int]  # the rows that hold a token


def number(*sequences: Sequence[Hashable]) -> list[list[int]]:
    """The sequences with each distinct token replaced by a small integer."""
    ids: dict[Hashable, int] = {}
    return [[ids.setdefault(token, len(ids)) for token in tokens] for tokens in sequences]


def distance(ref: Sequence[Hashable], hyp: Sequence[Hashable]) -> int:
    """The least number of substitutions, deletions and insertions that turn ref into hyp."""
    return Levenshtein.distance(*number(ref, hyp))


def align(ref: Sequence[Hashable], hyp: Sequence[Hashable]) -> NDArray[np.intp]:
    """A cheapest alignment, as [pairs, 2] indices into ref and hyp, with GAP for no partner.

    Tracing back from the end, ties go to an insertion, then a deletion, then the diagonal.
    That is DiarizationLM's order, on which WDER depends.
    """
    rows = _rows_of(ref)
    width = max(256, _BLOCK_CELLS // max(1, len(ref)))
    starts = _block_starts(rows, len(ref), hyp, width)
    pairs = []
    i, j = len(ref) - 1, len(hyp) - 1
    while i >= 0 and j >= 0:
        first = j - j % width
        block = list(_columns(rows, i + 1, starts.pop(), hyp[first : j + 1]))
        while i >= 0 and j >= first:
            insertions, deletions, _ = block[j - first]
            if insertions >> i & 1:
                pairs.append((GAP, j))
                j -= 1
            elif deletions >> i & 1:
                pairs.append((i, GAP))
                i -= 1
            else:
                pairs.append((i, j))
                i, j = i - 1, j - 1
    pairs += [(k, GAP) for k in range(i, -1, -1)] + [(GAP, k) for k in range(j, -1, -1)]
    return np.array(pairs[::-1], dtype=np.intp).reshape(-1, 2)


def _rows_of(ref: Sequence[Hashable]) -> _Rows:
    places: dict[Hashable, list[int]] = {}
    for row, token in enumerate(ref):
        places.setdefault(token, []).append(row)
    return lru_cache(_CACHED_TOKENS)(lambda token: sum(1 << row for row in places.get(token, ())))


def _block_starts(rows: _Rows, height: int, hyp: Sequence[Hashable], width: int) -> list[_Column]:
    """The column before each block of `width`, from which the trace recomputes that block."""
    starts = [((1 << height) - 1, 0)]
    before_last = hyp[: max(0, len(hyp) - 1) // width * width]
    for done, (_, rises, falls) in enumerate(_columns(rows, height, starts[0], before_last), 1):
        if done % width == 0:
            starts.append((rises, falls))
    return starts


def _columns(
    rows: _Rows, height: int, start: _Column, tokens: Sequence[Hashable]
) -> Iterator[tuple[int, int, int]]:
    """For each token: the rows that cost one more than the cell to their left, then its column."""
    ones = (1 << height) - 1
    rises, falls = start[0] & ones, start[1] & ones
    for token in tokens:
        matches = rows(token) & ones | falls
        level = ((matches & rises) + rises ^ rises) | matches  # no dearer than the diagonal
        dearer = falls | (level | rises) ^ ones
        cheaper = level & rises
        from_above = dearer << 1 | 1
        rises = (cheaper << 1 | (level | from_above) ^ ones) & ones
        falls = level & from_above & ones
        yield dearer, rises, falls
