"""Which passages are recognised again.

Whisper follows one voice at a time, and sometimes none. The diarizer's turns say who else
spoke, and a turn that is recognised by itself has that person as its main voice.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from kaldi_stage.intervals import (
    Span,
    at_least,
    covers,
    intersect,
    merge_intervals,
    overlapping,
    subtract,
)
from kaldi_stage.types import Samples
from sat.text.punctuation import ends_sentence
from sat.transcript import Turn, Word, spans_by_speaker
from sat.words.chunks import MARGIN, Region, find_regions

REACH = 0.2  # seconds: how far from a word its sound may lie
SHORTEST_REPLY = 0.25  # A region with no word at all is tried again if it is this long...
SHORTEST_SKIP = 0.8  # ...and a stretch between words, if it is this long.
SHORTEST_OVERLAP = 0.5
LEAD = 0.3  # seconds before a region in which its first word may lie


@dataclass(frozen=True)
class Passage:
    region: Region
    speaker: str | None  # None where no turn covers it.
    cut_before: bool = False  # The turn goes on there, so the word at that edge may be cut.
    cut_after: bool = False


def choose(
    samples: Samples,
    regions: Sequence[Region],
    words: Sequence[Word],
    turns: Sequence[Turn],
) -> list[Passage]:
    """Each speaker's part in speech that got no words, and in overlapped speech."""
    speech = merge_intervals((region.start, region.end) for region in regions)
    missed = _without_words(speech, words)
    wanted = merge_intervals([*missed, *intersect(overlaps(turns), speech)])
    passages = []
    for speaker, own in spans_by_speaker(turns).items():
        parts = at_least(intersect(own, wanted), SHORTEST_REPLY)
        inner = at_least(((start + REACH, end - REACH) for start, end in own), 0)
        passages += [
            Passage(region, speaker, covers(inner, region.start), covers(inner, region.end))
            for region in find_regions(samples, np.array(parts), REACH / 2)
        ]
    anyone = merge_intervals((turn.start, turn.end) for turn in turns)
    unclaimed = np.array(at_least(subtract(missed, anyone), SHORTEST_REPLY))
    return passages + [Passage(r, None) for r in find_regions(samples, unclaimed, REACH / 2)]


def cut_openings(
    regions: Sequence[Region], heard: Sequence[Sequence[Word]]
) -> dict[Region, Region]:
    """An earlier start for each region whose words, in `heard`, open in the middle of a sentence.

    The segmentation can miss a soft first word.
    """
    return {
        region: replace(region, start=region.start - LEAD)
        for (before, said), (region, words) in pairwise(zip(regions, heard, strict=True))
        if said and words and ends_sentence(said[-1].text) and words[0].text.islower()
        if words[0].start < region.start + REACH and region.start - before.end > LEAD + 2 * MARGIN
    }


def overlaps(turns: Sequence[Turn]) -> list[Span]:
    """Where two people or more talk at once, for long enough to hide a word."""
    return at_least(overlapping((turn.start, turn.end) for turn in turns), SHORTEST_OVERLAP)


def _without_words(speech: Sequence[Span], words: Sequence[Word]) -> list[Span]:
    taken = merge_intervals((word.start - REACH, word.end + REACH) for word in words)
    whole = set(speech)
    return [
        (start, end)
        for start, end in subtract(speech, taken)
        if end - start >= (SHORTEST_REPLY if (start, end) in whole else SHORTEST_SKIP)
    ]
