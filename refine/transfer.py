"""Transcript-preserving speaker transfer: labels move from one text to another, words don't."""

import re
from collections.abc import Sequence
from itertools import groupby

from metrics.alignment import GAP, align, distance
from metrics.mapping import best_map
from refine import tagged
from refine.evidence import MAX_RUN
from refine.prompts import END

MAX_EDIT_RATE = 0.3  # Completions that loop have 0.49 or more.

_UNIT = re.compile(rf"[{tagged.UNSPACED}]|[^\W{tagged.UNSPACED}]+")


def transfer(completion: str, words: Sequence[str], speakers: Sequence[int]) -> list[int] | None:
    """The speakers that a completion gives the words, or None if it isn't a tagged copy of them.

    Its labels are mapped one-to-one onto the speakers. A word keeps its speaker unless the
    completion has that very word, under a label that maps to someone.
    """
    said, labels = tagged.decode(completion.partition(END)[0])
    said_units, said_owners = _units(said)
    units, owners = _units(words)
    if not any(labels) or distance(units, said_units) > MAX_EDIT_RATE * len(units):
        return None
    found: dict[int, str] = {}
    for ours, theirs in align(units, said_units).tolist():
        matches = GAP not in (ours, theirs) and units[ours] == said_units[theirs]
        if matches and (label := labels[said_owners[theirs]]):
            found.setdefault(owners[ours], label)
    names = best_map([speakers[at] for at in found], list(found.values()))
    return [names.get(found.get(at, ""), speaker) for at, speaker in enumerate(speakers)]


def _units(words: Sequence[str]) -> tuple[list[str], list[int]]:
    """Units that match however a text is split, cased and punctuated, and the word of each."""
    pairs = [
        (unit, at)
        for at, word in enumerate(words)
        for unit in _UNIT.findall(word.lower()) or [word.strip()]
    ]
    return [unit for unit, _ in pairs], [at for _, at in pairs]


def gate(before: Sequence[int], after: Sequence[int]) -> list[int]:
    """Keep the changes to runs of up to `MAX_RUN` words. Text can't justify longer ones."""
    gated: list[int] = []
    for _, group in groupby(zip(before, after, strict=True), key=lambda pair: pair[0] != pair[1]):
        run = list(group)
        gated += [new if len(run) <= MAX_RUN else old for old, new in run]
    return gated
