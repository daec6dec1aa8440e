"""Two-covariance PLDA (Ioffe 2006), trained, adapted and scored as Kaldi does it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from kaldi_stage.types import Floats


@dataclass(frozen=True, eq=False)
class Plda:
    """In `transform @ (x - mean)` one speaker's vectors have unit covariance, and the speakers'
    means have the variances `psi`, largest first."""

    mean: Floats  # [dim]
    transform: Floats  # [dim, dim]
    psi: Floats  # [dim]

    @classmethod
    def from_covariances(cls, mean: Floats, between: Floats, within: Floats) -> "Plda":
        """Diagonalise both at once. `within` must be positive definite."""
        psi, directions = linalg.eigh(np.asarray(between, float), np.asarray(within, float))
        transform = np.ascontiguousarray(directions.T[::-1])
        return cls(np.asarray(mean, float), transform, np.maximum(psi[::-1], 0))

    def covariances(self) -> tuple[Floats, Floats]:
        """Between and within speakers, in the space of `x`."""
        back = np.linalg.inv(self.transform)
        return (back * self.psi) @ back.T, back @ back.T

    def project(self, x: Floats) -> Floats:
        """[..., dim] into the diagonal space."""
        return (x - self.mean) @ self.transform.T

    def mapped(self, matrix: Floats) -> "Plda":
        """The model of `matrix @ x`, for a [fewer, dim] matrix of full rank."""
        between, within = (matrix @ c @ matrix.T for c in self.covariances())
        return Plda.from_covariances(matrix @ self.mean, between, within)

    def score(self, enrolled: Floats, tested: Floats) -> Floats:
        """Log-likelihood ratios of one speaker against two: [n, dim] and [m, dim] to [n, m]."""
        a, b = self._normalise(enrolled), self._normalise(tested)
        total = 1 + self.psi
        gain = self.psi / total  # Given `a`, its speaker's mean is expected at `gain * a`...
        spread = 1 + gain  # ...and another of their vectors has this variance.
        of_a = (gain * a) ** 2 @ (1 / spread)
        of_b = b**2 @ (1 / spread - 1 / total)
        constant = np.log(spread / total).sum()
        return (a * gain / spread) @ b.T - (of_a[:, None] + of_b + constant) / 2

    def _normalise(self, x: Floats) -> Floats:
        """Project, then scale each vector to the length that the model expects."""
        y = self.project(x)
        energy = np.mean(y**2 / (1 + self.psi), axis=-1, keepdims=True)
        return y / np.sqrt(np.maximum(energy, 1e-20))


def speaker_means(x: Floats, labels: NDArray[Any]) -> tuple[Floats, Floats, Floats]:
    """Each speaker's mean [speakers, dim] and count [speakers], and `x` less its speaker's mean."""
    _, index, counts = np.unique(labels, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), x.shape[1]))
    np.add.at(sums, index, x)
    means = sums / counts[:, None]
    return means, counts.astype(float), x - means[index]


def train_plda(x: Floats, labels: NDArray[Any], iterations: int = 10) -> Plda:
    """Kaldi's EM, from unit covariances. Like Kaldi's, it suits vectors of length sqrt(dim)."""
    means, counts, offsets = speaker_means(x, labels)
    scatter, n, dim = offsets.T @ offsets, counts[:, None], x.shape[1]
    plda = Plda(means.mean(axis=0), np.eye(dim), np.ones(dim))
    for _ in range(iterations):
        # In the diagonal space each speaker's posterior is diagonal too.
        observed = plda.project(means)
        variance = plda.psi / (1 + n * plda.psi)
        expected = n * variance * observed
        rest = observed - expected
        between = np.diag(variance.sum(axis=0)) + expected.T @ expected
        within = np.diag((n * variance).sum(axis=0)) + (n * rest).T @ rest
        back = np.linalg.inv(plda.transform)
        plda = Plda.from_covariances(
            plda.mean,
            back @ between @ back.T / len(means),
            (scatter + back @ within @ back.T) / len(x),
        )
    return plda


def adapt_plda(plda: Plda, x: Floats, within_share: float = 0.3) -> Plda:
    """Without labels: where `x` varies more than the model expects, share out the excess."""
    mean = x.mean(axis=0, dtype=float)
    offsets = x - plda.mean  # The shift of the mean counts as variance too.
    between, within = plda.covariances()
    total = between + within
    ratios, directions = linalg.eigh(offsets.T @ offsets / len(x), total)
    back = total @ directions
    excess = (back * np.maximum(ratios - 1, 0)) @ back.T
    return Plda.from_covariances(
        mean, between + (1 - within_share) * excess, within + within_share * excess
    )


def interpolate_plda(first: Plda, second: Plda, weight: float) -> Plda:
    """Means and covariances `weight` of the way from the first model's to the second's."""
    mean, between, within = (
        (1 - weight) * a + weight * b
        for a, b in zip(
            (first.mean, *first.covariances()), (second.mean, *second.covariances()), strict=True
        )
    )
    return Plda.from_covariances(mean, between, within)
