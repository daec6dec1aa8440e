"""How alike two voices are, and how alike they must be for a name to be given.

A voice is the mean of unit x-vectors. The bar comes from strangers' scores alone, and rises with
the number of people enrolled, since each is one more chance for a stranger to match.
"""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from kaldi_stage.embedding import SpeakerNetwork, same_network, unit
from kaldi_stage.types import Floats

CALIBRATIONS = Path(__file__).parent / "calibrations"
STRANGERS_NAMED = 0.003  # the aim, in the corpus whose voices are most alike
CHANNEL_DIRECTIONS = 4


class Calibration(Protocol):
    def scores(self, voices: Floats, enrolled: Floats, /) -> Floats:
        """[voices, enrolled], in standard deviations above the mean score of strangers."""
        ...


def threshold(enrolled: int) -> float:
    return float(-ndtri(STRANGERS_NAMED / enrolled))


@dataclass(frozen=True, eq=False)
class Fitted:
    """Cosine similarity, blind to the directions in which a room or a telephone moves a voice."""

    fingerprint: Floats
    mean: Floats  # [dim]
    channel: Floats  # [CHANNEL_DIRECTIONS, dim], orthonormal
    strangers: Floats  # [corpora, 2]: the mean and deviation of the cosine between two people

    def cosines(self, voices: Floats, enrolled: Floats) -> Floats:
        a, b = (x - self.mean for x in (voices, enrolled))
        a, b = (unit(x - x @ self.channel.T @ self.channel) for x in (a, b))
        return a @ b.T

    def scores(self, voices: Floats, enrolled: Floats) -> Floats:
        means, deviations = self.strangers.T
        return np.asarray(
            ((self.cosines(voices, enrolled)[..., None] - means) / deviations).min(-1)
        )

    def save(self, path: Path) -> None:
        np.savez(path, **{name: value.astype(np.float32) for name, value in asdict(self).items()})


class Generic:
    """For any network: the distance between two voices, against each one's own scatter.

    That ratio needs neither the network's mean nor its scale. Its figures for strangers are the
    most cautious among the networks that were measured.
    """

    STRANGERS = (0.6, 0.25)

    def scores(self, voices: Floats, enrolled: Floats) -> Floats:
        lengths = (voices**2).sum(axis=1)[:, None] + (enrolled**2).sum(axis=1)
        apart, scatter = lengths - 2 * voices @ enrolled.T, 2 - lengths
        closeness = np.log(np.maximum(scatter, 1e-6) / np.maximum(apart, 1e-6))
        return (closeness - self.STRANGERS[0]) / self.STRANGERS[1]


def calibration_for(embedder: SpeakerNetwork) -> Calibration:
    for path in sorted(CALIBRATIONS.glob("*.npz")):
        with np.load(path) as stored:
            if same_network(stored["fingerprint"], embedder.fingerprint):
                return Fitted(*(stored[field.name] for field in fields(Fitted)))
    return Generic()


def fit(voices: Floats, corpora: NDArray[np.str_], fingerprint: Floats) -> Fitted:
    """From [people, conditions, dim]. Only people of one corpus are compared: it is harder."""
    _, conditions, dim = voices.shape
    moves = (voices - voices.mean(axis=1, keepdims=True)).reshape(-1, dim)
    channel = np.linalg.svd(moves, full_matrices=False).Vh[:CHANNEL_DIRECTIONS]
    mean = voices.mean(axis=(0, 1))
    space, strangers = Fitted(fingerprint, mean, channel, np.zeros((0, 2))), []
    for corpus, people in zip(*np.unique(corpora, return_counts=True), strict=True):
        if people >= 5:
            heard = voices[corpora == corpus].reshape(-1, dim)
            person = np.arange(len(heard)) // conditions
            cosines = space.cosines(heard, heard)[person[:, None] < person]
            strangers.append((cosines.mean(), cosines.std()))
    return Fitted(fingerprint, mean, channel, np.array(strangers))
