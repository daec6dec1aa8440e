"""Plans of overlapped clips: AMI's timing, the pool's voices, and a diarizer's mistakes.

Times are in steps of 10 ms. The first track is the target's.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from kaldi_stage.segmentation import runs
from kaldi_stage.types import Floats, Ints, Item

HOP = 160  # samples in a step
STEPS = 1024  # in a clip
TRACKS = 4
PAUSE = 25  # A shorter one is part of the speech around it.
BRIEF = 90  # Speech this short may be a reply such as "yeah".
CORPORA = {"ls": 0.6, "ocean": 0.22, "crema": 0.12, "words": 0.05, "arabic": 0.01}  # their shares

Mask = NDArray[np.bool_]


class Plan(NamedTuple):
    source: Ints  # [TRACKS, STEPS]: which of the pool's steps each one plays
    gain: Floats  # [TRACKS, STEPS]
    reported: Mask  # [2, STEPS]: when the diarizer says that the target and others speak


class Voice(NamedTuple):
    corpus: str
    cuts: Ints  # the pool's steps at which it is quiet, from its first to its last


def find_cuts(power: Floats) -> Ints:
    """The quietest steps, where a cut is least likely to split a word."""
    smooth = uniform_filter1d(power, 5)
    return np.unique(np.r_[0, np.flatnonzero(smooth == minimum_filter1d(smooth, 31)), len(power)])


def read_timing(lines: Iterable[str]) -> Mask:
    """[speakers, steps]: who talks when, from a meeting's rows of start, end and speaker."""
    rows = [line.split("\t")[:3] for line in lines]
    speakers = sorted({who for *_, who in rows})
    talk = np.zeros((len(speakers), int(100 * max(float(row[1]) for row in rows)) + 1), bool)
    for start, end, who in rows:
        talk[speakers.index(who), int(100 * float(start)) : int(100 * float(end))] = True
    return np.array([_bridged(own, PAUSE) for own in talk])


class Planner:
    def __init__(self, meetings: Sequence[Mask], voices: Sequence[Voice]) -> None:
        self._meetings = [(talk, runs(talk.sum(axis=0) > 1)) for talk in meetings]
        self._voices: Mapping[str, list[Voice]] = {
            corpus: own for corpus in CORPORA if (own := [v for v in voices if v.corpus == corpus])
        }
        self._corpora = [c for c in self._voices for _ in range(round(100 * CORPORA[c]))]

    def plan(self, rng: Generator) -> Plan:
        talk = self._timing(rng)
        source, gain = np.zeros((TRACKS, STEPS), np.int32), np.zeros((TRACKS, STEPS), np.float32)
        shared = _pick(rng, self._corpora) if rng.random() < 0.6 else None
        for track, own in enumerate(talk):
            voice, level = self._voice(rng, shared), rng.normal(0, 3.5)
            for start, stop in runs(own).tolist():
                speaker, decibels = voice, level + rng.normal(0, 1.5)
                if stop - start < BRIEF:
                    decibels -= rng.uniform(0, 5)
                    if rng.random() < 0.3:  # The diarizer often mistakes who gave a reply.
                        speaker = self._voice(rng, "words" if rng.random() < 0.6 else shared)
                steps = _excerpt(rng, speaker.cuts, stop - start)[: STEPS - start]
                source[track, start : start + len(steps)] = steps
                gain[track, start : start + len(steps)] = 10 ** (decibels / 20)
        return Plan(source, gain, _as_reported(rng, gain > 0))

    def _voice(self, rng: Generator, corpus: str | None) -> Voice:
        return _pick(rng, self._voices.get(corpus or "") or self._voices[_pick(rng, self._corpora)])

    def _timing(self, rng: Generator) -> Mask:
        """[speakers, STEPS] around one of AMI's overlaps, with one of its speakers first."""
        talk = self._around_overlap(rng)
        if rng.random() < 0.45:  # AMI's overlaps are short, so add long ones from two places.
            pair = [max(own, key=np.sum) for own in (talk, self._around_overlap(rng))]
            pair[1][: rng.integers(STEPS // 2)] = False
            talk = rng.permutation(np.array(pair))[:, :: _pick(rng, (1, -1))]
        return talk[:TRACKS]

    def _around_overlap(self, rng: Generator) -> Mask:
        while True:
            talk, overlaps = _pick(rng, self._meetings)
            at = int(_pick(rng, overlaps).mean()) if len(overlaps) else 0
            start = at - rng.integers(STEPS // 8, STEPS * 7 // 8)
            if 0 <= start <= talk.shape[1] - STEPS:
                return talk[np.argsort(rng.random(len(talk)) - talk[:, at]), start : start + STEPS]


def _pick(rng: Generator, choices: Sequence[Item]) -> Item:
    return choices[rng.integers(len(choices))]


def _excerpt(rng: Generator, cuts: Ints, length: int) -> Ints:
    """About so many steps of a voice, from one cut to another."""
    first = rng.integers(max(1, cuts.searchsorted(cuts[-1] - length)))
    last = min(max(cuts.searchsorted(cuts[first] + length - 10), first + 1), len(cuts) - 1)
    return np.arange(cuts[first], cuts[last])


def _bridged(talk: Mask, pause: float) -> Mask:
    joined = np.zeros_like(talk)
    for start, stop in runs(talk, pause).tolist():
        joined[start:stop] = True
    return joined


def _as_reported(rng: Generator, talk: Mask) -> Mask:
    """[2, STEPS]: turns with loose edges, missed overlap and false overlap."""
    turns = np.zeros_like(talk)
    for track, own in enumerate(talk):
        for span in runs(own, rng.uniform(40, 95)):
            slips = rng.normal((-2, 2), rng.choice((7, 30), 2, p=(0.8, 0.2)))
            start, stop = (span + slips).clip(0).astype(int)
            middle = int(span.mean())
            turns[track, min(start, max(0, middle - 8)) : max(stop, middle + 8)] = True
    reported = np.array([turns[0], turns[1:].any(axis=0)])
    for start, stop in runs(reported.all(axis=0)).tolist():
        if rng.random() < 0.3:  # A part of this overlap is missed, or all of another's share in it.
            who = int(rng.random() < 0.65)
            length = round((stop - start) * rng.uniform(0.2, 1.3 if who else 0.7))
            first = start + rng.integers(max(1, stop - start - length))
            reported[who, first : min(first + length, stop)] = False
    for who in (0, 1):
        if rng.random() < 0.2:
            start = rng.integers(STEPS)
            span = slice(start, start + rng.integers(20, 150))
            reported[who, span] |= reported[1 - who, span]
    return reported
