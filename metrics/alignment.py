"""Edit distance and alignment of two token sequences, at unit cost.

The aligner is the bit-parallel one of Myers (1999) in Hyyrö's form (2001). Rows of the cost
table are reference tokens and columns are hypothesis tokens. A column is held as the steps
between its cells, each +1, 0 or -1, so one Python integer has a bit for every row. Only the
band that a cheapest path can cross is computed (Ukkonen, 1985), a block of columns at a time.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

GAP = -1

_WIDTH = 256  # columns in a block
# Both bound the memory, to about 40 MB each at 100,000 tokens.
_KEPT_CELLS = 1 << 27  # In a larger band, the trace computes each block again.
_CACHED_TOKENS = 3000


class _Block(NamedTuple):
    first: int  # column
    top: int  # the row of bit 0
    ones: int  # a bit for each of its rows
    rises: int  # in the column before it, the rows that cost one more than the row above
    falls: int  # and one less


_Column = tuple[int, int, int]  # the rows that cost one more than to their left; rises; falls


def number(*sequences: Sequence[Hashable]) -> list[list[int]]:
    """The sequences with each distinct token replaced by a small integer."""
    ids: dict[Hashable, int] = {}
    return [[ids.setdefault(token, len(ids)) for token in tokens] for tokens in sequences]


def distance(ref: Sequence[Hashable], hyp: Sequence[Hashable]) -> int:
    """The least number of substitutions, deletions and insertions that turn ref into hyp."""
    return Levenshtein.distance(*number(ref, hyp), score_hint=len(ref) // 4)


def align(ref: Sequence[Hashable], hyp: Sequence[Hashable]) -> NDArray[np.intp]:
    """A cheapest alignment, as [pairs, 2] indices into ref and hyp, with GAP for no partner.

    Tracing back from the end, ties go to an insertion, then a deletion, then the diagonal.
    That is DiarizationLM's order, on which WDER depends.
    """
    compute = partial(_columns, _rows_of(ref), hyp)
    path: list[int] = []  # backwards, so each pair is (hyp, ref)
    i, j = len(ref) - 1, len(hyp) - 1
    for block, kept in reversed(list(_blocks(compute, len(ref), len(hyp), distance(ref, hyp)))):
        columns, first, top = kept or compute(block), block.first, block.top
        while j >= first:
            insertions, deletions, _ = columns[j - first]
            if i < top or insertions >> i - top & 1:
                path += j, GAP
                j -= 1
            elif deletions >> i - top & 1:
                path += GAP, i
                i -= 1
            else:
                path += j, i
                i, j = i - 1, j - 1
    path += [index for row in range(i, -1, -1) for index in (GAP, row)]
    return np.array(path[::-1], dtype=np.intp).reshape(-1, 2)


def _rows_of(ref: Sequence[Hashable]) -> Callable[[Hashable], int]:
    """Gives the rows that hold a token."""
    places: dict[Hashable, list[int]] = {}
    for row, token in enumerate(ref):
        places.setdefault(token, []).append(row)
    return lru_cache(_CACHED_TOKENS)(lambda token: sum(1 << row for row in places.get(token, ())))


def _blocks(
    compute: Callable[[_Block], list[_Column]], height: int, width: int, cost: int
) -> Iterator[tuple[_Block, list[_Column] | None]]:
    """Left to right, each with its columns if there is room to keep them.

    Cells outside the band are taken to be as dear as they can be, which no cheapest path feels.
    """
    # A path pays for every step off the diagonal, and again for every step back.
    above, below = (cost - height + width) // 2 + 1, (cost + height - width) // 2 + 1
    keep = width * min(height, cost + _WIDTH) <= _KEPT_CELLS
    block = _Block(0, 0, 0, 0, 0)
    rises = falls = 0
    for first in range(0, width, _WIDTH):
        top = min(height, max(0, first - above))
        ones = (1 << min(height, first + _WIDTH + below) - top) - 1
        gone = top - block.top
        new_rows = ones ^ block.ones >> gone
        block = _Block(first, top, ones, rises >> gone | new_rows, falls >> gone)
        columns = compute(block)
        _, rises, falls = columns[-1]
        yield block, columns if keep else None


def _columns(
    rows: Callable[[Hashable], int], hyp: Sequence[Hashable], block: _Block
) -> list[_Column]:
    first, top, ones, rises, falls = block
    tokens = hyp[first : first + _WIDTH]
    holding = {token: rows(token) >> top & ones for token in set(tokens)}
    columns = []
    for token in tokens:
        matches = holding[token] | falls
        level = ((matches & rises) + rises ^ rises) | matches  # no dearer than the diagonal
        dearer = falls | (level | rises) ^ ones
        cheaper = level & rises
        from_above = dearer << 1 | 1
        rises = (cheaper << 1 | (level | from_above) ^ ones) & ones
        falls = level & from_above & ones
        columns.append((dearer, rises, falls))
    return columns
