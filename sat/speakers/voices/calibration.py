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
SHRINKAGE = 0.5  # of the within-person covariance towards a sphere


class Calibration(Protocol):
    def scores(self, voices: Floats, enrolled: Floats, /) -> Floats:
        """[voices, enrolled], in standard deviations above the mean score of strangers."""
        ...


def threshold(enrolled: int) -> float:
    return float(-ndtri(STRANGERS_NAMED / enrolled))


@dataclass(frozen=True, eq=False)
class Fitted:
    """Cosine similarity, discounting the directions in which one person's voice varies."""

    fingerprint: Floats
    mean: Floats  # [dim]
    transform: Floats  # [dim, dim]
    strangers: Floats  # [corpora, 2]: the mean and deviation of two people's likeness

    def scores(self, voices: Floats, enrolled: Floats) -> Floats:
        likeness = _likeness(*((x - self.mean) @ self.transform for x in (voices, enrolled)))
        means, deviations = self.strangers.T
        return np.asarray(((likeness[..., None] - means) / deviations).min(axis=-1))

    def save(self, path: Path) -> None:
        np.savez(path, **{name: value.astype(np.float16) for name, value in asdict(self).items()})


def _likeness(a: Floats, b: Floats) -> Floats:
    """Fisher's z of the cosine, which is close to normal far into its tail."""
    return np.asarray(np.arctanh(np.clip(unit(a) @ unit(b).T, -0.9999, 0.9999)))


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
            fitted = Fitted(*(stored[field.name].astype(np.float64) for field in fields(Fitted)))
        if same_network(fitted.fingerprint, embedder.fingerprint):
            return fitted
    return Generic()


def fit(halves: Floats, corpora: NDArray[np.str_], fingerprint: Floats) -> Fitted:
    """From two halves of each person's speech in each condition: [people, conditions, 2, dim].

    Only people of one corpus are compared, since a shared studio or accent is the hard case.
    """
    _, conditions, _, dim = halves.shape
    mean = halves.mean(axis=(0, 1, 2))
    within = (halves - halves.mean(axis=(1, 2), keepdims=True)).reshape(-1, dim)
    variances, axes = np.linalg.eigh(within.T @ within)
    transform = axes / np.sqrt(variances / variances.mean() + SHRINKAGE)
    strangers = []
    for corpus, people in zip(*np.unique(corpora, return_counts=True), strict=True):
        if people >= 5:
            pairs = (halves[corpora == corpus].reshape(-1, 2, dim) - mean) @ transform
            voices = pairs.mean(axis=1)
            person = np.arange(len(voices)) // conditions
            likeness = _likeness(voices, voices)[person[:, None] < person]
            # These voices are short, and their noise lowers every cosine. People who talk at
            # length have none, so take it out (Spearman's correction for attenuation).
            reliability = (pairs[:, 0] * pairs[:, 1]).sum() / (voices**2).sum()
            strangers.append(np.array([likeness.mean(), likeness.std()]) / reliability)
    return Fitted(fingerprint, mean, transform, np.array(strangers))
