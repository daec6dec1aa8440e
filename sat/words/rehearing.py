"""The second hearing: which passages to hear again.

A recogniser follows one voice at a time, and sometimes none. The diarizer's turns say who else
spoke, and a turn that is heard by itself has that person as its main voice.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kaldi_stage.intervals import merge_intervals
from kaldi_stage.types import RATE, Floats, Samples
from sat.transcript import Turn, Word, spans_by_speaker
from sat.words.chunks import MARGIN, Region, find_regions

REACH = 0.2  # seconds: how far from a word its sound may lie
SHORTEST_REPLY = 0.25  # Speech with no word at all is heard again if it is this long...
SHORTEST_SKIP = 0.8  # ...and a stretch between words, if it is this long.
SHORTEST_OVERLAP = 0.5
CONTEXT = 2.0  # seconds of the same turn that are heard on either side


@dataclass(frozen=True)
class Passage:
    region: Region
    speaker: str | None  # None where no turn covers it.
    cut_before: bool = False  # The turn goes on there, so the word at that edge may be a part.
    cut_after: bool = False


def choose(
    samples: Samples,
    regions: Sequence[Region],
    words: Sequence[Word],
    turns: Sequence[Turn],
    sparing: bool,
) -> list[Passage]:
    """Speech that got no words, and speech in overlap. `sparing` leaves out the context."""
    speech = np.array(merge_intervals((region.start, region.end) for region in regions))
    spans = {speaker: np.array(own) for speaker, own in spans_by_speaker(turns).items()}
    missed, crowded = _without_words(speech, words), _common(overlaps(turns), speech)
    wanted = np.reshape(merge_intervals([*missed, *crowded]), (-1, 2))
    chosen: dict[str | None, Floats] = {}
    for speaker, own in spans.items():
        needy = _longer(_common(own, wanted), SHORTEST_REPLY)
        context = 0 if sparing else CONTEXT
        chosen[speaker] = _common(
            own, np.reshape(merge_intervals(needy + np.array([-context, context])), (-1, 2))
        )
    anyone = np.reshape(merge_intervals((turn.start, turn.end) for turn in turns), (-1, 2))
    nobody = np.r_[0, anyone.ravel(), len(samples) / RATE].reshape(-1, 2)
    chosen[None] = _longer(_common(missed, nobody), SHORTEST_REPLY)
    return [
        Passage(region, speaker, *_inside([region.start, region.end], spans.get(speaker or "")))
        for speaker, own in chosen.items()
        for region in find_regions(samples, own, REACH / 2 if sparing else MARGIN)
    ]


def _without_words(speech: Floats, words: Sequence[Word]) -> Floats:
    """[n, 2]: the stretches of speech that have no word."""
    taken = merge_intervals((word.start - REACH, word.end + REACH) for word in words)
    free = _common(speech, np.r_[-np.inf, np.ravel(taken), np.inf].reshape(-1, 2))
    whole = np.isin(free[:, 0], speech[:, 0]) & np.isin(free[:, 1], speech[:, 1])
    return free[np.diff(free)[:, 0] >= np.where(whole, SHORTEST_REPLY, SHORTEST_SKIP)]


def overlaps(turns: Sequence[Turn]) -> Floats:
    """[n, 2]: where two turns or more are under way."""
    found, reach = [], 0.0
    for turn in sorted(turns, key=lambda turn: turn.start):
        if turn.start < reach:
            found.append((turn.start, min(turn.end, reach)))
        reach = max(reach, turn.end)
    return _longer(np.reshape(merge_intervals(found), (-1, 2)), SHORTEST_OVERLAP)


def _common(ones: Floats, others: Floats) -> Floats:
    """What two lists of ordered, disjoint spans share."""
    firsts = np.searchsorted(others[:, 1], ones[:, 0], "right")
    stops = np.searchsorted(others[:, 0], ones[:, 1])
    parts = [others[a:b].clip(*span) for span, a, b in zip(ones, firsts, stops, strict=True)]
    return np.concatenate([np.zeros((0, 2)), *parts])


def _inside(times: Sequence[float], spans: Floats | None) -> list[bool]:
    edges = np.ravel([] if spans is None else spans + np.array([REACH, -REACH]))
    return [bool(place % 2) for place in np.searchsorted(np.maximum.accumulate(edges), times)]


def _longer(spans: Floats, seconds: float) -> Floats:
    return spans[np.diff(spans)[:, 0] >= seconds]
