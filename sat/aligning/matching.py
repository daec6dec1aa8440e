"""Which heard token each typed token is: anchors first, then the gaps between them.

People talk at once, so passages may overlap in time. Only the words within a passage, and the
passages of one speaker, must keep their order.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from math import inf
from statistics import median

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from kaldi_stage.intervals import Span
from kaldi_stage.types import Floats
from sat.aligning.anchors import GRAM, NEAR, find_anchors
from sat.aligning.path import best_path
from sat.aligning.tokens import Heard, Typed
from sat.text.punctuation import ends_sentence

# A pair of equal words scores EQUAL, and a pair with no letter in common UNLIKE.
EQUAL, UNLIKE = 2.0, 0.1
OTHER_VOICE = 1.0  # lost where the typed speaker has never had that voice
SKIP = 0.05  # lost for each heard word that is passed over
PER_SECOND, MOST_FOR_PAUSE = 0.5, 1.5  # lost for a pause within a sentence, beyond PAUSE
PAUSE = 1.5  # seconds
LOOK_BACK = 30.0  # seconds before the last word above at which a passage may start
RUN_ON = 10.0  # seconds of pauses that the end of a passage may hold
DISORDER = 0.5  # seconds by which passages may be out of order
STAMP_ERROR = 1.5  # seconds
LONG_WORD = 0.6  # seconds
MAX_CELLS = 4_000_000  # A gap this large with no anchor in it is left unmatched.


class Matching:
    """`pairs` has each typed token's index in `heard`, or None. It starts with the anchors."""

    def __init__(self, typed: Sequence[Typed], heard: Sequence[Heard]) -> None:
        self.typed, self.heard = typed, heard
        self.pairs: list[int | None] = [None] * len(typed)
        self.free = [True] * len(heard)
        self.stamps: dict[int, float] = {}  # by passage, on the recording's clock
        self._by_start = np.argsort([token.start for token in heard], kind="stable")
        self._starts = np.array([heard[index].start for index in self._by_start])
        anchors = list(_anchors(typed, heard))
        self.anchored = sum(map(len, anchors))
        for pair in _firm_pairs(anchors, typed):
            self._pair(*pair)
        self.voices = self._voice_shares()

    def use_stamps(self, stamps: Sequence[float | None]) -> None:
        """Take the passages' time stamps as hints, if they keep time with the anchors."""
        offsets = [
            heard.start - stamp
            for index, (typed, heard) in self.matched()
            if (stamp := stamps[typed.passage]) is not None
            if index == 0 or self.typed[index - 1].passage != typed.passage
        ]
        offset = median(offsets or [0.0])
        if sum(abs(each - offset) < STAMP_ERROR for each in offsets) >= max(2, 0.8 * len(offsets)):
            self.stamps = {n: stamp + offset for n, stamp in enumerate(stamps) if stamp is not None}

    def fill_gaps(self) -> None:
        """Gaps that anchors enclose go first, then the longest: their matches are the surest."""
        for gap in sorted(self.gaps(), key=lambda gap: (None in self.ends(gap), -len(gap))):
            candidates = self._candidates(gap)
            if 0 < len(gap) * len(candidates) <= MAX_CELLS:
                before, after = (end is not None for end in self.ends(gap))
                skips = [SKIP * (not self.heard[index].minor) for index in candidates]
                for row, column in best_path(self._scores(gap, candidates), skips, before, after):
                    self._pair(gap[row], candidates[column])
        self.voices = self._voice_shares()

    def drop(self, passages: Collection[int]) -> None:
        """Take these passages out of the text."""
        kept = [token.passage not in passages for token in self.typed]
        for stays, index in zip(kept, self.pairs, strict=True):
            if not stays and index is not None:
                self.free[index] = True
        self.typed = [token for token, stays in zip(self.typed, kept, strict=True) if stays]
        self.pairs = [index for index, stays in zip(self.pairs, kept, strict=True) if stays]

    def matched(self, indices: range | None = None) -> Iterator[tuple[int, tuple[Typed, Heard]]]:
        """The index and both tokens of each pair."""
        for index in range(len(self.typed)) if indices is None else indices:
            if (partner := self.pairs[index]) is not None:
                yield index, (self.typed[index], self.heard[partner])

    def gaps(self) -> list[range]:
        """The runs of unmatched typed tokens."""
        return self.runs([index for index, partner in enumerate(self.pairs) if partner is None])

    def runs(self, indices: Sequence[int]) -> list[range]:
        """Indices of typed tokens as runs of neighbours, each within one passage."""
        grouped = groupby(enumerate(indices), lambda n: (n[1] - n[0], self.typed[n[1]].passage))
        runs = ([index for _, index in run] for _, run in grouped)
        return [range(run[0], run[-1] + 1) for run in runs]

    def ends(self, run: range) -> tuple[int | None, int | None]:
        """The partners of the tokens on either side, if those are in the same passage."""
        passage = self.typed[run.start].passage
        before, after = (
            self.pairs[index]
            if 0 <= index < len(self.typed) and self.typed[index].passage == passage
            else None
            for index in (run.start - 1, run.stop)
        )
        return before, after

    def window(self, gap: range) -> Span:
        """The times between which the gap's words must start, given what is matched so far."""
        before, after = self.ends(gap)
        length = LONG_WORD * len(gap)
        low = self._earliest(gap) if before is None else self.heard[before].start
        if after is not None:
            high = self.heard[after].start
        else:
            high, next_passage = self._latest(gap)
            reach = next_passage + DISORDER if before is None else low + RUN_ON + length
            high = min(high, reach + length)
        stamp = self.stamps.get(self.typed[gap.start].passage) if before is None else None
        if stamp is None or not low - STAMP_ERROR <= stamp <= high:
            return low, high
        latest = high if after is not None else stamp + STAMP_ERROR + 2 * length
        return max(low, stamp - STAMP_ERROR), min(high, latest)

    def _earliest(self, gap: range) -> float:
        """After the start of the passage above, and after the speaker's own last word."""
        above = self._nearby(range(gap.start - 1, -1, -1))
        if not above:
            return 0.0
        start = min(heard.start for typed, heard in above if typed.passage == above[0][0].passage)
        speaker = self.typed[gap.start].speaker
        own = next((heard.end for typed, heard in above if speaker and typed.speaker == speaker), 0)
        return max(start - DISORDER, own, 0.0)

    def _latest(self, gap: range) -> Span:
        """The start of the speaker's own next word, and that of anybody's."""
        below, speaker = (
            self._nearby(range(gap.stop, len(self.typed))),
            self.typed[gap.start].speaker,
        )
        own = (heard.start for typed, heard in below if speaker and typed.speaker == speaker)
        return next(own, inf), below[0][1].start if below else inf

    def _nearby(self, indices: range) -> list[tuple[Typed, Heard]]:
        """The pairs among these tokens, from the first to LOOK_BACK seconds beyond it."""
        pairs: list[tuple[Typed, Heard]] = []
        for _, pair in self.matched(indices):
            if pairs and abs(pair[1].start - pairs[0][1].start) > LOOK_BACK:
                break
            pairs.append(pair)
        return pairs

    def _candidates(self, gap: range) -> list[int]:
        (before, after), (low, high) = self.ends(gap), self.window(gap)
        first, stop = np.searchsorted(self._starts, [low - 0.05, high + 0.001])
        found = set(self._by_start[first:stop].tolist())
        if before is not None and after is not None:
            found.update(range(before + 1, after))
        return sorted((j for j in found if self.free[j]), key=lambda j: (self.heard[j].start, j))

    def _scores(self, gap: range, candidates: list[int]) -> Floats:
        typed, heard = [self.typed[i] for i in gap], [self.heard[j] for j in candidates]
        keys = [token.key for token in typed], [token.key for token in heard]
        likeness = cdist(*keys, scorer=Indel.normalized_similarity, dtype=np.float64)
        omitted = np.array([token.omitted for token in heard])
        scores = UNLIKE + (EQUAL - UNLIKE) * likeness**3 - UNLIKE * omitted
        if shares := self.voices.get(typed[0].speaker):
            scores -= [OTHER_VOICE * max(0, 1 - 3 * shares.get(h.speaker, 0)) for h in heard]
        scores -= (PER_SECOND * self._strays(gap, heard)).clip(max=MOST_FOR_PAUSE)
        only_if_equal = np.array([token.silent for token in typed])[:, None] | omitted
        return np.where(only_if_equal & (likeness < 1), -inf, scores)

    def _strays(self, gap: range, heard: Sequence[Heard]) -> Floats:
        """For each pair, the seconds by which it would be too far from the rest of its sentence."""
        starts, (before, after) = np.array([token.start for token in heard]), self.ends(gap)
        ended = [ends_sentence(self.typed[i].text) for i in range(gap.start - 1, gap.stop)]
        opened, closed = np.cumsum(ended)[:-1, None], np.cumsum(ended[::-1])[-2::-1, None]
        reach = PAUSE + LONG_WORD * np.arange(len(gap))[:, None]
        strays = np.zeros((len(gap), len(heard)))
        if before is not None:
            strays += (opened == 0) * (starts - self.heard[before].end - reach).clip(0)
        if after is not None:
            strays += (closed == 0) * (self.heard[after].start - starts - reach[::-1]).clip(0)
        # Within one sentence, a long way from one end is near the other.
        return strays * (before is None or after is None or any(ended))

    def _pair(self, typed: int, heard: int) -> None:
        self.pairs[typed], self.free[heard] = heard, False

    def _voice_shares(self) -> dict[str | None, dict[str | None, float]]:
        """For each typed speaker, the share of their matched words that each voice said."""
        counts: dict[str | None, Counter[str | None]] = {}
        for _, (typed, heard) in self.matched():
            if typed.speaker:
                counts.setdefault(typed.speaker, Counter())[heard.speaker] += 1
        return {name: {v: n / own.total() for v, n in own.items()} for name, own in counts.items()}


def _anchors(typed: Sequence[Typed], heard: Sequence[Heard]) -> Iterator[list[tuple[int, int]]]:
    ours = [index for index, token in enumerate(typed) if not token.minor]
    theirs = [index for index, token in enumerate(heard) if not token.minor]
    for i, j, length in find_anchors([typed[i].key for i in ours], [heard[j].key for j in theirs]):
        yield list(zip(ours[i : i + length], theirs[j : j + length], strict=True))


def _firm_pairs(
    anchors: Sequence[list[tuple[int, int]]], typed: Sequence[Typed]
) -> Iterator[tuple[int, int]]:
    """Without the few words that may match by chance, which the gaps' search judges better.

    They are a short anchor soon after another, and an anchor's brief reach into a passage.
    """
    reached = -inf
    for anchor in anchors:
        if len(anchor) <= GRAM and anchor[0][0] - reached < NEAR:
            continue
        parts = [list(own) for _, own in groupby(anchor, lambda pair: typed[pair[0]].passage)]
        for index, part in enumerate(parts):
            if len(part) >= GRAM or 0 < index < len(parts) - 1 or len(anchors) == 1:
                yield from part
                reached = part[-1][0]
