"""Sliding windows over speech, and the way back from their labels to turns."""

from dataclasses import dataclass

import numpy as np

from kaldi_stage.embedding import unit
from kaldi_stage.types import Diarization, Floats, Ints

WINDOW = 1.5  # seconds
HOP = 0.75  # seconds
STEP = 0.02  # seconds per frame of activity


@dataclass(frozen=True)
class Windows:
    """One recording's x-vectors, in order of time."""

    spans: Floats  # [n, 2] seconds
    xvectors: Floats  # [n, dim]

    @property
    def hop(self) -> float:
        """The usual number of seconds from one window to the next."""
        steps = np.minimum(np.diff(self.spans[:, 0]), np.diff(self.spans[:-1]).ravel())
        return float(np.median(steps[steps > 0])) if (steps > 0).any() else HOP


def cut_windows(speech: Floats) -> Floats:
    """Cover disjoint [n, 2] regions. The last window of a region ends with it."""
    spans = []
    for start, end in speech:
        hops = np.arange(max(0, np.ceil((end - start - WINDOW) / HOP - 1e-6)) + 1)
        starts = np.minimum(start + HOP * hops, max(start, end - WINDOW))
        spans += [(at, min(at + WINDOW, end)) for at in starts]
    return np.array(spans, float).reshape(-1, 2)


def join_windows(spans: Floats, labels: Ints) -> list[tuple[float, float, int]]:
    """Turns. Where two speakers' windows overlap, the change falls in the middle."""
    turns: list[tuple[float, float, int]] = []
    for (start, end), label in zip(spans.tolist(), labels.tolist(), strict=True):
        if turns and start <= turns[-1][1] + 1e-6:
            begun, until, speaker = turns.pop()
            if speaker == label:
                start = begun
            else:
                start = max(begun, (start + min(until, end)) / 2)
                turns += [(begun, start, speaker)] * (start > begun)
            end = max(end, until)
        turns.append((start, end, label))
    return turns


def to_diarization(windows: Windows, labels: Ints) -> Diarization:
    _, firsts, labels = np.unique(labels, return_index=True, return_inverse=True)
    labels = firsts.argsort().argsort()[labels]  # in order of first appearance
    turns = join_windows(windows.spans, labels)
    activity = np.zeros((round(windows.spans.max(initial=0) / STEP), len(firsts)), np.float32)
    seconds = np.zeros(len(firsts))
    for start, end, speaker in turns:
        activity[round(start / STEP) : round(end / STEP), speaker] = 1
        seconds[speaker] += end - start
    weights = np.eye(len(firsts))[labels] * np.diff(windows.spans)
    voices = weights.T @ unit(windows.xvectors) / weights.sum(axis=0)[:, None]
    return Diarization(tuple(turns), activity, STEP, voices, seconds)


def spread_rows(count: int, most: int) -> Ints:
    """At most `most` evenly spaced rows: scoring all pairs of a long recording would not fit."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def extend_labels(x: Floats, rows: Ints, labels: Ints) -> Ints:
    """From the labels of `x[rows]` to all of `x`: the others join the nearest centroid."""
    centroids = unit(np.eye(labels.max() + 1)[labels].T @ x[rows])
    extended = (x @ centroids.T).argmax(axis=1)
    extended[rows] = labels
    return extended
