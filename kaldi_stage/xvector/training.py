"""Train the network to tell voices apart. A run resumes from its last checkpoint."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from kaldi_stage.features import fbank
from kaldi_stage.types import RATE, Floats, ModelError
from kaldi_stage.xvector.augment import Augmenter
from kaldi_stage.xvector.network import DIM, XVectorNetwork

SPEEDS = (0.8, 0.9, 1.0, 1.1, 1.2)  # Each speed of a voice counts as another speaker.
CROP_SECONDS = (0.8, 1.2, 1.6, 2.0)
BATCH = 96
MARGIN = 0.2
SCALE = 30.0
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.08
CHECKPOINT_STEPS = 100


class Batches:
    """Augmented crops that depend on the step alone, so a resumed run sees the same ones."""

    def __init__(self, voices: Sequence[Floats], noises: Sequence[Floats]) -> None:
        rng = np.random.default_rng(0)
        self.voices = voices
        self.augmenters = [Augmenter(round(s * RATE), noises, rng) for s in CROP_SECONDS]
        weights = np.array([len(voice) for voice in voices]) ** 0.7
        self.chances = weights / weights.sum()

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([1, step])
        augmenter = self.augmenters[step % len(self.augmenters)]
        speakers, others = rng.choice(len(self.voices), (2, BATCH), p=self.chances)
        speeds = rng.integers(len(SPEEDS), size=BATCH)
        crops = [
            _disguised(rng, fbank(augmenter.crop(rng, self.voices[s], SPEEDS[v], self.voices[o])))
            for s, v, o in zip(speakers, speeds, others, strict=True)
        ]
        return torch.from_numpy(np.stack(crops)), torch.from_numpy(speakers * len(SPEEDS) + speeds)


def _disguised(rng: np.random.Generator, features: Floats) -> Floats:
    """Most voices come from one session, whose mean spectrum would give them away: recolour it.

    Half of the time, flatten a few bands too.
    """
    if rng.random() < 0.8:
        knots = rng.normal(0, rng.uniform(0.3, 2.2), rng.integers(4, 30))  # 1 is 4.3 dB
        places = np.linspace(0, len(knots) - 1, features.shape[1])
        features += np.interp(places, np.arange(len(knots)), knots).astype(np.float32)
    if rng.random() < 0.5:
        low = rng.integers(features.shape[1])
        bands = features[:, low : low + rng.integers(1, 9)]
        bands[:] = bands.mean()
    return features


class Classifier(nn.Module):
    """The network under an additive-margin softmax."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.network = XVectorNetwork().to(memory_format=torch.channels_last)
        self.centres = nn.Parameter(torch.randn(classes, DIM) * 0.1)

    def forward(self, features: Tensor, labels: Tensor, margin: float) -> Tensor:
        kind = features.device.type
        with torch.autocast(kind, torch.bfloat16, enabled=_fast_bfloat16(kind)):
            xvectors = self.network(features)
        cosines = functional.normalize(xvectors.float()) @ functional.normalize(self.centres).T
        margins = torch.zeros_like(cosines).scatter_(1, labels[:, None], margin)
        return functional.cross_entropy(SCALE * (cosines - margins), labels)


def _fast_bfloat16(kind: str) -> bool:
    return kind == "cuda" or bool(torch.cpu._is_avx512_bf16_supported())


class Optimiser:
    """Orthogonalised momentum (Muon) for the layers' weights, RMS scaling for the rest."""

    def __init__(self, model: nn.Module) -> None:
        self.parameters = dict(model.named_parameters())
        self.state = {
            f"{moment}.{name}": torch.zeros_like(parameter)
            for name, parameter in self.parameters.items()
            for moment in ("mean", "power")
        }

    @torch.no_grad()
    def step(self, rate: float, count: int) -> None:
        for name, parameter in self.parameters.items():
            gradient, parameter.grad = parameter.grad, None
            mean = self.state[f"mean.{name}"].lerp_(gradient, 0.1)
            if parameter.ndim > 1 and name != "centres":
                update = _orthogonal(gradient.lerp(mean, 0.9).flatten(1)).reshape(parameter.shape)
            else:
                power = self.state[f"power.{name}"].lerp_(gradient.square(), 0.01)
                update = mean / (power / (1 - 0.99**count)).sqrt().add_(1e-8)
            if parameter.ndim > 1:
                parameter.mul_(1 - rate * WEIGHT_DECAY)
            parameter.sub_(update, alpha=rate)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1 by Newton-Schulz steps, then scale to an RMS of 0.2."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x = matrix / (matrix.norm() + 1e-9)
    if _fast_bfloat16(x.device.type):
        x = x.bfloat16()
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x.float() * 0.2 * matrix.shape[1] ** 0.5


def train(
    voices: Mapping[str, Floats],
    noises: Sequence[Floats],
    checkpoint: Path,
    steps: int,
    device: str = "cpu",
) -> Iterator[tuple[int, float]]:
    """Train up to step `steps`, yielding each step's number and loss."""
    torch.manual_seed(0)
    batches = Batches([voices[name] for name in sorted(voices)], noises)
    model = Classifier(len(voices) * len(SPEEDS)).to(device)
    optimiser = Optimiser(model)
    done = torch.tensor(0)
    state = {**model.state_dict(), **optimiser.state, "step": done}  # views of the live tensors
    if checkpoint.exists():
        saved = load_file(checkpoint)
        if saved["centres"].shape != model.centres.shape:
            raise ModelError(f"{checkpoint}: this checkpoint was trained on other speakers")
        for name, tensor in state.items():
            tensor.copy_(saved[name])
    for step in range(int(done) + 1, steps + 1):
        features, labels = batches[step]
        loss = model(features.to(device), labels.to(device), MARGIN * min(1, step / 2000))
        loss.backward()
        # Warm up, hold, then fall to nothing over the last 60% of the run.
        optimiser.step(LEARNING_RATE * min(step / 100, 1, (1 - (step - 1) / steps) / 0.6), step)
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            done.fill_(step)
            partial = checkpoint.with_suffix(".partial")
            save_file({name: tensor.contiguous() for name, tensor in state.items()}, partial)
            partial.replace(checkpoint)
        yield step, loss.item()
