"""Turn a stretch of one voice into an x-vector."""

from pathlib import Path
from typing import Protocol

import numpy as np

from kaldi_stage.features import fbank
from kaldi_stage.network import Network
from kaldi_stage.types import RATE, Floats, Ints, ModelError, Runner, Samples

MODELS = Path(__file__).parent / "models"
BUILTIN = MODELS / "builtin.onnx"
BINS = 80
SHORTEST = RATE // 5  # samples; anything shorter is repeated up to this
BATCH = 16  # spans in one item of work
OWN_FEATURES = "sat.features"  # In the metadata of the networks that our recipe trains.
HISS = 10 ** (-55 / 20)  # They never heard digital silence: this is the floor they know.


class SpeakerNetwork(Protocol):
    """Thread-safe: [samples] at RATE to an x-vector."""

    fingerprint: Floats  # Its x-vector for `probe()`.

    def __call__(self, samples: Floats, /) -> Floats: ...


class Embedder:
    """An ONNX speaker network: [1, T, 80] Kaldi filterbank frames to one vector."""

    def __init__(self, path: Path | str, device: str = "cpu") -> None:
        self._network = Network(path, device)
        self.path = self._network.path
        self._own = OWN_FEATURES in self._network.metadata
        shape = self._network.input.shape
        if len(shape) != 3 or shape[2] != BINS:
            cause = f"its input is {shape}, not [batch, frames, {BINS}]"
            raise ModelError(f"{path}: not a speaker network: {cause}")
        self.fingerprint = self(probe())

    def __call__(self, samples: Floats) -> Floats:
        """[samples] at RATE to a unit vector, [dim]."""
        samples = np.resize(samples, max(len(samples), SHORTEST))
        if self._own:
            hiss = np.random.default_rng(0).standard_normal(len(samples), np.float32)
            features = fbank(samples + hiss * np.float32(HISS * samples.std()), BINS)
        else:
            features = fbank(samples, BINS)
            features -= features.mean(axis=0)
        return unit(self._network(features[None]).ravel())


def embed_spans(
    samples: Samples, edges: Ints, embedder: SpeakerNetwork, run: Runner, stage: str
) -> Floats:
    """[spans, dim], from each span's first and last sample, [spans, 2]."""

    def embed(batch: Ints) -> Floats:
        return np.stack([embedder(samples[a:b]) for a, b in batch.tolist()])

    batches = [edges[i : i + BATCH] for i in range(0, len(edges), BATCH)]
    nothing = np.zeros((0, len(embedder.fingerprint)), np.float32)
    return np.concatenate([nothing, *run(stage, embed, batches)])


def same_network(one: Floats, other: Floats) -> bool:
    """Whether two fingerprints come from the same weights, however they were exported."""
    return one.shape == other.shape and float(unit(one) @ unit(other)) > 0.99


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def probe() -> Floats:
    """200 frames of a gliding, pulsing buzz over a sweep that leaves no band empty."""
    time = np.arange(2 * RATE + 240) / RATE
    phase = 2 * np.pi * (140 * time + 6 * np.sin(5 * time))
    buzz = sum(np.sin(k * phase) * (1.2 + np.sin(k * 0.7 + 9 * time)) / k for k in range(1, 45))
    sweep = np.sin(2 * np.pi * 400_000 * (time % 0.01) ** 2)
    return (0.1 * buzz * (1.1 + np.sin(25 * time)) + 0.005 * sweep).astype(np.float32)
