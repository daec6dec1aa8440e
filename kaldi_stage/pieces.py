"""Cut speech into short pieces of one voice, and embed each piece once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from kaldi_stage.embedding import SpeakerNetwork, embed_spans
from kaldi_stage.segmentation import FRAME_SAMPLES, FRAME_SECONDS, Segmentation, runs
from kaldi_stage.types import Floats, Ints, Runner, Samples, run_in_turn

PAUSE = round(0.12 / FRAME_SECONDS)  # frames, as are the next four
SHORTEST = round(0.2 / FRAME_SECONDS)
LONGEST = round(2.5 / FRAME_SECONDS)
SHORTEST_HALF = round(0.7 / FRAME_SECONDS)  # of a piece that is cut only for its length
REACH = round(0.15 / FRAME_SECONDS)  # A change is judged from this far on either side.
CHANGE = 0.15  # The chance of a change of speaker that is worth a cut.


@dataclass(frozen=True)
class Pieces:
    """In order of time, and never overlapping each other."""

    frames: Ints  # [pieces, 2]: start and stop
    solo: NDArray[np.bool_]  # [pieces]: false where two people speak at once
    xvectors: Floats  # [pieces, dim]

    @property
    def spans(self) -> Floats:
        return self.frames * FRAME_SECONDS

    @property
    def seconds(self) -> Floats:
        return (self.frames[:, 1] - self.frames[:, 0]) * FRAME_SECONDS


def embed_pieces(
    samples: Samples,
    segmentation: Segmentation,
    embedder: SpeakerNetwork,
    run: Runner = run_in_turn,
) -> Pieces:
    frames, solo = cut_pieces(segmentation)
    xvectors = embed_spans(samples, frames * FRAME_SAMPLES, embedder, run, "embedding")
    return Pieces(frames, solo, xvectors)


def cut_pieces(segmentation: Segmentation) -> tuple[Ints, NDArray[np.bool_]]:
    """Cut at pauses, at the edges of overlap, at changes of speaker, and then for length."""
    talkers = segmentation.talkers.copy()
    for start, stop in runs(talkers == 1, bridge=PAUSE):
        talkers[start:stop] = 1
    change = _change(segmentation)
    # Where a piece must be cut, a faint hint of a change is the best place, then a quiet spot.
    fitness = 30 * change - uniform_filter1d(segmentation.level, 7)
    pieces = sorted(
        (*piece, count == 1)
        for count in (1, 2)
        for start, stop in runs(talkers == count).tolist()
        if stop - start >= SHORTEST
        for piece in _split(start, stop, change, fitness)
    )
    table = np.array(pieces, np.int64).reshape(-1, 3)
    return table[:, :2], table[:, 2].astype(bool)


def _change(segmentation: Segmentation) -> Floats:
    """[frames]: at its peaks, the chance that one person speaks just before and another after."""
    change = np.zeros(segmentation.frames, np.float32)
    for span, chances, share in segmentation.windows():
        alone = np.pad(chances[:, 1:4], ((REACH, REACH), (0, 0)), "edge")
        before, after = alone[: -2 * REACH], alone[2 * REACH :]
        # One local speaker must lose what another gains: steady doubt between two is no change.
        lost, gained = (before - after).clip(0).sum(axis=1), (after - before).clip(0).sum(axis=1)
        change[span] += np.minimum(lost, gained) * share
    change = uniform_filter1d(change, REACH + 1)
    return change * (change == maximum_filter1d(change, 2 * SHORTEST + 1))


def _split(start: int, stop: int, change: Floats, fitness: Floats) -> Iterator[tuple[int, int]]:
    waiting = [(start, stop)]
    while waiting:
        start, stop = waiting.pop()
        inner = change[start + SHORTEST : max(0, stop - SHORTEST)]
        if len(inner) and inner.max() > CHANGE:
            cut = start + SHORTEST + int(inner.argmax())
        elif stop - start > LONGEST:
            first = start + SHORTEST_HALF
            cut = first + int(fitness[first : stop - SHORTEST_HALF].argmax())
        else:
            yield start, stop
            continue
        waiting += [(start, cut), (cut, stop)]
