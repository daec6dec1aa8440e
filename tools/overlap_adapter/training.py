"""Distillation: on a mixture, the adapted Parakeet must give what it gives on the target alone."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from kaldi_stage.types import Floats
from tools.overlap_adapter.mixtures import Clips, Mixer
from tools.overlap_adapter.networks import BLANK, LAYERS, Adapter, Parakeet
from tools.overlap_adapter.turns import Plan, Planner

BATCH = 64  # clips
GROUP = 8  # batches that the teacher decodes at once, since decoding goes a step at a time
COMPARED = (12, 18, LAYERS)  # the layers whose outputs must match the teacher's
MATRIX_RATE, VECTOR_RATE = 2.5e-3, 2e-3
WEIGHT_DECAY = 0.05
WARM_UP = 30  # steps


class Lesson(NamedTuple):
    """A batch of clips, and what the frozen model makes of the target alone."""

    clips: Clips
    states: Tensor  # [clips, COMPARED, frames, width]
    places: Tensor  # [clips, points]: the frames at which outputs are compared...
    predictions: Tensor  # [clips, points, width]: ...and the predictor's output there


class Plans(IterableDataset):
    def __init__(self, planner: Planner, size: int) -> None:
        self._planner, self._size = planner, size

    def __iter__(self) -> Iterator[Plan]:
        worker = get_worker_info()
        rng = np.random.default_rng(worker.id if worker else 0)
        while True:
            plans = [self._planner.plan(rng) for _ in range(self._size)]
            yield Plan(*map(np.stack, zip(*plans, strict=True)))


def in_half_precision(like: Tensor) -> torch.autocast:
    return torch.autocast("cuda", torch.bfloat16, enabled=like.is_cuda)


def planned(planner: Planner, size: int, workers: int) -> Iterator[Plan]:
    """Endless stacks of `size` plans."""
    return iter(DataLoader(Plans(planner, size), None, num_workers=workers, collate_fn=Plan._make))


@torch.no_grad()
def teach(parakeet: Parakeet, clips: Clips, batch: int) -> list[Lesson]:
    """Outputs are compared along the teacher's path, and at every frame with its text so far.

    That text may lag by a frame or two, so that a token which was missed can still come late.
    """
    with in_half_precision(clips.alone):
        encoded = map(parakeet.encode, clips.alone.split(batch))
        states = torch.cat([torch.stack([own[n] for n in COMPARED], 1) for own in encoded])
    frames = states.shape[2]
    path, predictions = parakeet.greedy_path(parakeet.project(states[:, -1]), frames)
    every = torch.arange(frames, device=path.device).expand_as(path)
    steps = torch.searchsorted(path, every - torch.randint_like(path, 3)).clamp(max=frames - 1)
    lagging = predictions.take_along_dim(steps[..., None], 1)
    parts = states, torch.cat([path, every], 1), torch.cat([predictions, lagging], 1)
    return [
        Lesson(Clips(*own[: len(clips)]), *own[len(clips) :])
        for own in zip(*(part.split(batch) for part in (*clips, *parts)), strict=True)
    ]


def lessons(
    parakeet: Parakeet, mixer: Mixer, plans: Iterable[Plan], batch: int
) -> Iterator[Lesson]:
    for plan in plans:
        yield from teach(parakeet, mixer.mix(plan), batch)


@torch.no_grad()
def calibrate(adapter: Adapter, parakeet: Parakeet, clips: Clips) -> None:
    with in_half_precision(clips.mixed):
        inputs = torch.stack(parakeet.encode(clips.mixed)[:-1]).flatten(1, 2)
    adapter.mean.copy_(inputs.mean(1))
    adapter.deviation.copy_(_deviation(inputs, 1)[:, 0])
    for size, w in zip(adapter.attention_size, parakeet.layers, strict=True):
        lengths = (w["qkv"] * w["norm_self_att.weight"]).norm(dim=1).view(3, -1)
        size.view(3, -1).copy_(lengths.mean(1, keepdim=True))


def _deviation(values: Tensor, axes: int | tuple[int, ...]) -> Tensor:
    """With a floor, since some of the encoder's values are all but constant."""
    deviation = values.std(axes, keepdim=True)
    return deviation.maximum(deviation.median(-1, keepdim=True).values / 4)


def losses(parakeet: Parakeet, adapter: Adapter, lesson: Lesson) -> Tensor:
    """The divergence from the teacher's outputs, and the relative error of the inner states."""
    clips, frames = lesson.clips, lesson.states.shape[2]
    places, inside = lesson.places.clamp(max=frames - 1)[..., None], lesson.places < frames
    with in_half_precision(clips.mixed):
        states = parakeet.encode(clips.mixed, clips.classes, adapter)
        own, wanted = (
            parakeet.join(parakeet.project(last).take_along_dim(places, 1) + lesson.predictions)
            for last in (states[-1], lesson.states[:, -1])
        )
    divergence = sum(
        share * _divergence(own[..., part], wanted[..., part])
        for share, part in ((1, slice(BLANK + 1)), (0.5, slice(BLANK + 1, None)))
    )
    errors = torch.stack([states[n] for n in COMPARED], 1) - lesson.states
    errors = (errors / _deviation(lesson.states, (0, 2))).square().mean((1, 3))
    weights = 0.2 + clips.speaking + clips.classes[..., 3]
    return torch.stack(
        [(divergence * inside).sum() / inside.sum(), (errors * weights).sum() / weights.sum()]
    )


def _divergence(scores: Tensor, wanted: Tensor) -> Tensor:
    own, wanted = (F.log_softmax(each, -1, dtype=torch.float32) for each in (scores, wanted))
    return (wanted.exp() * (wanted - own)).sum(-1)


class Optimiser:
    """AdamW for the classes' vectors, and Muon (Jordan et al. 2024) for the stacked matrices."""

    def __init__(self, parameters: Iterable[tuple[str, Tensor]]) -> None:
        named = dict(parameters)
        self._all = list(named.values())
        vectors = [named.pop(name) for name in list(named) if name.startswith("class_")]
        self._adam = torch.optim.AdamW(vectors, betas=(0.9, 0.98), weight_decay=0)
        self._momenta = [(matrices, torch.zeros_like(matrices)) for matrices in named.values()]
        self._steps = count(1)

    @torch.no_grad()
    def step(self, done: float) -> None:
        """`done` is the share of the training that has passed."""
        rate = min(next(self._steps) / WARM_UP, 1, (1 - done) / 0.7)
        for parameter in self._all:
            parameter.grad.nan_to_num_(0, 0, 0)
        torch.nn.utils.clip_grad_norm_(self._all, 1)
        self._adam.param_groups[0]["lr"] = rate * VECTOR_RATE
        self._adam.step()
        for matrices, momentum in self._momenta:
            momentum.lerp_(matrices.grad, 0.07)
            update = _orthogonal(matrices.grad.lerp(momentum, 0.93))
            matrices *= 1 - rate * MATRIX_RATE * WEIGHT_DECAY
            matrices -= rate * MATRIX_RATE * 0.2 * max(matrices.shape[1:]) ** 0.5 * update
        for parameter in self._all:
            parameter.grad = None


def _orthogonal(matrices: Tensor) -> Tensor:
    """With singular values near 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        square = x @ x.mT
        x = 3.4445 * x + (2.0315 * square @ square - 4.775 * square) @ x
    return x


def train(
    loss: Callable[[Lesson], Tensor],
    optimiser: Optimiser,
    course: Iterator[Lesson],
    schedule: Iterable[float],
) -> Iterator[Tensor]:
    """One step for each share of the training in `schedule`. Yields its losses."""
    for done, lesson in zip(schedule, course, strict=False):
        found = loss(lesson)
        found.sum().backward()
        optimiser.step(done)
        yield found.detach()


def exported(adapter: Adapter) -> dict[str, Floats]:
    """Matrices in int8, with a step for each column; the rest in float32."""
    arrays = {}
    for name, tensor in adapter.state_dict().items():
        arrays[name] = values = tensor.cpu().numpy()
        if values.ndim == 3 and not name.startswith("class_"):
            step = np.abs(values).max(axis=1, keepdims=True).clip(min=1e-12) / 127
            arrays |= {name: np.rint(values / step).astype(np.int8), f"{name}_step": step}
    return arrays
