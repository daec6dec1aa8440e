"""A back-end: how one network's x-vectors are normalised, compared and clustered."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from kaldi_stage.embedding import MODELS, SpeakerNetwork, same_network, unit
from kaldi_stage.plda import Plda
from kaldi_stage.types import Floats


@dataclass(frozen=True)
class Tuning:
    """The clustering's free parameters."""

    scale: float = 0.2  # VBx's Fa: the worth of one second's acoustic evidence.
    threshold: float = 0.69  # Clusters merge while they score above it: higher keeps more speakers.
    drift: float = 0.0  # What that score gains as the clusters' mean talk grows by a factor of e.


@dataclass(frozen=True, eq=False)
class Backend:
    mean: Floats  # [dim]
    transform: Floats  # [kept, dim]
    plda: Plda  # over `normalise`d vectors
    tuning: Tuning

    def normalise(self, xvectors: Floats) -> Floats:
        """Centre, transform and scale to length sqrt(kept), as Kaldi does before PLDA."""
        return unit((xvectors - self.mean) @ self.transform.T) * len(self.transform) ** 0.5

    def project(self, xvectors: Floats) -> Floats:
        """Into the space where one speaker's vectors have unit covariance."""
        return self.plda.project(self.normalise(xvectors))


def stock_backend(embedder: SpeakerNetwork) -> Backend:
    """The shipped back-end that was fitted to this network, else one that needs no fitting."""
    for path in sorted(MODELS.glob("*.npz")):
        with np.load(path) as stored:
            if same_network(stored["fingerprint"], embedder.fingerprint):
                plda = Plda(*(stored[f"plda_{part}"] for part in ("mean", "transform", "psi")))
                tuning = Tuning(**{name: float(stored[name]) for name in asdict(Tuning())})
                return Backend(stored["mean"], np.eye(len(plda.mean)), plda, tuning)
    return generic_backend(len(embedder.fingerprint))


def generic_backend(dim: int) -> Backend:
    """Cosine scoring in PLDA's terms: every direction is alike."""
    within = 0.55  # of a unit vector's squared length, for a second or two of speech
    plda = Plda(np.zeros(dim), np.eye(dim) / within**0.5, np.full(dim, (1 - within) / within))
    return Backend(np.zeros(dim), np.eye(dim), plda, Tuning())


def save_stock(path: Path, backend: Backend, fingerprint: Floats) -> None:
    plda = {
        f"plda_{part}": value.astype(np.float32) for part, value in asdict(backend.plda).items()
    }
    np.savez(path, fingerprint=fingerprint, mean=backend.mean, **plda, **asdict(backend.tuning))
