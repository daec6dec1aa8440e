"""Whose voice a phrase is in, from an x-vector of just that phrase."""

from dataclasses import dataclass

import numpy as np

from kaldi_stage.clustering import directions
from kaldi_stage.embedding import embed_spans, unit
from kaldi_stage.types import RATE, Floats, Runner, Samples
from sat.speakers.networks import SpeakerModels

MARGIN = 0.04  # seconds that are heard on either side
SECONDS = (0.1, 5.0)  # the least and the most of one phrase that is heard
LEAST_APART = 0.15  # what is left of the scale of likeness for two voices that are the same


@dataclass(frozen=True)
class Listener:
    samples: Samples
    models: SpeakerModels
    run: Runner

    def __call__(self, spans: Floats, voices: Floats) -> Floats:
        """[spans, speakers]: how far each voice falls short of the one that fits best.

        The unit is the distance between those two voices, so that a line or a room which makes
        everybody sound alike costs no evidence.
        """
        if not len(spans):
            return np.zeros((0, len(voices)))
        starts = (spans[:, 0] - MARGIN).clip(0, max(0, len(self.samples) / RATE - SECONDS[0]))
        ends = (spans[:, 1] + MARGIN).clip(starts + SECONDS[0], starts + SECONDS[1])
        edges = np.rint(np.c_[starts, ends] * RATE).astype(np.int64)
        xvectors = embed_spans(self.samples, edges, self.models.embedder, self.run, "short turns")
        phrases, people = self._placed(unit(xvectors)), self._placed(voices)
        likeness = phrases @ people.T
        apart = 1 + LEAST_APART - people[likeness.argmax(axis=1)] @ people.T
        return np.asarray((likeness.max(axis=1, keepdims=True) - likeness) / apart)

    def kinship(self, voices: Floats) -> Floats:
        """[speakers]: each voice's likeness to the nearest other, where strangers have about 0."""
        people = self._placed(voices)
        return np.asarray((people @ people.T - np.eye(len(people))).max(axis=1))

    def _placed(self, xvectors: Floats) -> Floats:
        """From unit x-vectors or their means. Those of Kaldi's networks were longer."""
        backend, length = self.models.backend, np.linalg.norm(self.models.embedder.fingerprint)
        return directions(backend.project(xvectors * length), backend.plda.psi)
