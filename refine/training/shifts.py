"""Synthetic speaker errors, for references that come without a hypothesis."""

import random
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

Speaker = TypeVar("Speaker")

SHIFTED_SHARE = 0.5
MAX_SHIFT = 3  # Words.


def shift_boundaries(speakers: Sequence[Speaker], rng: random.Random) -> list[Speaker]:
    """Move half of the speaker changes by 1 to 3 words either way. Each turn keeps a word."""
    starts = [at for at in range(len(speakers)) if at == 0 or speakers[at] != speakers[at - 1]]
    edges = [*starts, len(speakers)]
    for turn in range(1, len(starts)):
        if rng.random() < SHIFTED_SHARE:
            moved = edges[turn] + rng.choice((-1, 1)) * rng.randint(1, MAX_SHIFT)
            edges[turn] = min(max(moved, edges[turn - 1] + 1), edges[turn + 1] - 1)
    return [
        speakers[start]
        for start, (first, stop) in zip(starts, pairwise(edges), strict=True)
        for _ in range(first, stop)
    ]
