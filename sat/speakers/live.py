"""Who is speaking now: the diarizer's own steps, on the latest window and a bounded memory.

All remembered pieces are clustered afresh at each step, so an early mistake doesn't breed more.
A cluster then takes the label that most of its pieces were first given.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from kaldi_stage.clustering import Evidence, cluster, place
from kaldi_stage.embedding import unit
from kaldi_stage.links import Links, link_pieces
from kaldi_stage.pieces import SHORTEST, cut_pieces
from kaldi_stage.segmentation import FRAME_SAMPLES, FRAME_SECONDS, Segmentation
from kaldi_stage.types import Diarization, Floats, Ints, Samples, SpeakerCount
from sat.speakers.networks import SpeakerModels
from sat.speakers.voices.matching import Voices, labelled, name_voices
from sat.transcript import Turn

MEMORY = 240  # pieces: about five minutes of talk, shared out among the speakers
EAGERNESS = 0.08  # on the threshold, which was set for whole recordings and not for a first turn
OPEN_FRAMES = round(2.0 / FRAME_SECONDS)  # A piece that ends this near the present may yet change.


@dataclass(frozen=True)
class Piece:
    start: int  # frames since the recording began
    stop: int
    xvector: Floats
    label: int = -1

    @property
    def seconds(self) -> float:
        return (self.stop - self.start) * FRAME_SECONDS


class LiveSpeakers:
    def __init__(self, models: SpeakerModels, most: int | None, voices: Voices | None) -> None:
        self._models, self._most, self._voices = models, most, voices
        self._memory: list[Piece] = []  # in order of time
        self._links: Floats = np.zeros((2, 0, 0))  # same and differ, among those pieces
        self._settled = 0  # the frame up to which the pieces are in memory
        self._labels = 0
        self.turns: list[Turn] = []  # the recent ones
        self.names: dict[str, str] = {}  # by label

    def hear(self, samples: Samples, window: Segmentation, first: int, since: float) -> None:
        """Take in the `window` that starts at frame `first`. Turns before `since` are dropped."""
        new = self._new_pieces(samples, window, first)
        if not new:
            return
        known, pieces = len(self._memory), [*self._memory, *new]
        links = self._linked(pieces, window, first)
        labels = self._label(self._cluster(pieces, links))
        new = [replace(p, label=int(label)) for p, label in zip(new, labels[known:], strict=True)]
        spans = ((p.start * FRAME_SECONDS, p.stop * FRAME_SECONDS) for p in pieces)
        turns = (Turn(*span, str(label + 1)) for span, label in zip(spans, labels, strict=True))
        self.turns = [turn for turn in turns if turn.end > since]
        self.names = self._named(pieces, labels)
        self._remember([p for p in new if p.stop <= first + window.frames - OPEN_FRAMES], links)

    def _new_pieces(self, samples: Samples, window: Segmentation, first: int) -> list[Piece]:
        frames, solo = cut_pieces(window)
        spans = np.maximum(frames[solo] + first, self._settled).tolist()
        embed = self._models.embedder
        return [
            Piece(start, stop, embed(samples[start * FRAME_SAMPLES : stop * FRAME_SAMPLES]))
            for start, stop in spans
            if stop - start >= SHORTEST
        ]

    def _linked(self, pieces: list[Piece], window: Segmentation, first: int) -> Floats:
        """[2, pieces, pieces]. A pair's link is from the window in which the later was new."""
        known, links = len(self._memory), np.zeros((2, len(pieces), len(pieces)))
        frames = np.array([(p.start, p.stop) for p in pieces if p.stop > first]) - first
        found = link_pieces(window, frames)
        links[:, -len(frames) :, -len(frames) :] = found.same.toarray(), found.differ.toarray()
        links[:, :known, :known] = self._links
        return links

    def _cluster(self, pieces: list[Piece], links: Floats) -> Ints:
        backend, seconds = self._models.backend, np.array([piece.seconds for piece in pieces])
        psi, xvectors = backend.plda.psi, np.array([piece.xvector for piece in pieces])
        x = place(backend.project(xvectors), psi, seconds)
        evidence = Evidence(x, psi, seconds, Links(*map(sparse.csr_array, links)))
        tuning = replace(backend.tuning, threshold=backend.tuning.threshold + EAGERNESS)
        # There is no least count: somebody may not have spoken yet.
        return cluster(evidence, tuning, SpeakerCount(1, self._most)).argmax(axis=1)

    def _label(self, clusters: Ints) -> Ints:
        """Each piece's label. Clusters with no claim to one get new ones, in order of time."""
        _, firsts, clusters = np.unique(clusters, return_index=True, return_inverse=True)
        count = len(firsts)
        fresh = min(count, self._most - self._labels) if self._most else count
        claims = np.zeros((count, self._labels + fresh))
        claims[:, self._labels :] = 1e-3 / np.outer(firsts + 1, np.arange(1, fresh + 1))
        for piece, index in zip(self._memory, clusters, strict=False):
            claims[index, piece.label] += piece.seconds
        return linear_sum_assignment(claims, maximize=True)[1][clusters]

    def _named(self, pieces: list[Piece], labels: Ints) -> dict[str, str]:
        if self._voices is None:
            return {}
        seconds = np.eye(labels.max() + 1)[labels].T * [piece.seconds for piece in pieces]
        talk = seconds.sum(axis=1)
        voices = seconds @ unit(np.array([p.xvector for p in pieces])) / (talk[:, None] + 1e-12)
        heard = Diarization((), np.zeros((0, len(talk))), FRAME_SECONDS, voices, talk)
        return name_voices(self._voices, labelled(heard))

    def _remember(self, settled: list[Piece], links: Floats) -> None:
        """Past the limit, whoever has the most pieces loses their oldest."""
        pieces = [*self._memory, *settled]
        kept = list(range(len(pieces)))
        while len(kept) > MEMORY:
            labels = [pieces[index].label for index in kept]
            del kept[labels.index(int(np.bincount(labels).argmax()))]
        self._memory, self._links = [pieces[i] for i in kept], links[:, kept][:, :, kept]
        if settled:
            self._settled = settled[-1].stop
            self._labels = max(self._labels, *(piece.label + 1 for piece in settled))
