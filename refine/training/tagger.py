"""Training the builtin refiner. `refine.tagger` describes the network and runs it."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import save
from torch import nn

from refine.errors import RefineError
from refine.prompts import number_speakers
from refine.tagger import GIVEN, LABEL_INPUTS, SHAPES, Floats, Ints, encode, streams

ADAM_RATE, MUON_RATE = 8e-3, 0.015
WARM_UP, COOL_DOWN = 30, 0.8  # Steps, and a share of all the steps.


class Example(NamedTuple):
    words: Sequence[str]
    given: Sequence[int]
    right: Sequence[int]
    lengths: Floats  # `talk_lengths` over the whole transcript that the words are cut from


class Batch(NamedTuple):
    """Each has [words, examples] in its shape. Speakers are from 0."""

    encoded: Ints
    given: Ints
    right: Ints  # A word whose right speaker was given no word stays as it is.
    lengths: Floats


def as_batch(examples: Sequence[Example], vocabulary: Mapping[str, int]) -> Batch:
    """The examples are of one length."""
    given = [[number - 1 for number in number_speakers(each.given)] for each in examples]
    right = [
        [*map(dict(zip(each.given, own, strict=True)).get, each.right, own)]
        for each, own in zip(examples, given, strict=True)
    ]
    return Batch(
        np.stack([encode(each.words, each.given, vocabulary) for each in examples], axis=-1),
        np.array(given).T,
        np.array(right).T,
        np.stack([each.lengths for each in examples], axis=1),
    )


class Network(nn.Module):
    def __init__(self, vocabulary: Mapping[str, int], width: int) -> None:
        """`width` is the reader's. The other layers' follow from it."""
        super().__init__()
        self.vocabulary, narrow = vocabulary, 5 * width // 8
        self.words = nn.Embedding(max(vocabulary.values()) + 1, narrow)
        self.shapes = nn.Embedding(SHAPES, narrow)
        self.reader = nn.LSTM(narrow, width, bidirectional=True)
        self.narrow = nn.Linear(2 * width, narrow - LABEL_INPUTS)
        self.follower = nn.LSTM(narrow, width // 2, bidirectional=True)
        self.score = nn.Linear(width, 1)
        nn.init.normal_(self.words.weight, std=0.3)

    def forward(self, batch: Batch) -> torch.Tensor:
        """[words, examples, speakers]: logits."""
        words, shapes = torch.from_numpy(batch.encoded)
        read = self.narrow(self.reader(self.words(words) + self.shapes(shapes))[0])
        windows, who, inputs = map(torch.from_numpy, streams(batch.given, batch.lengths))
        followed = self.follower(torch.cat([read[:, windows], inputs], dim=-1))[0]
        logits = torch.full((*words.shape, int(who.max()) + 1), -torch.inf)
        logits[:, windows, who] = GIVEN * (self.score(followed)[..., 0] + (inputs[..., 0] > 0))
        return logits

    def loss(self, batch: Batch) -> torch.Tensor:
        right = torch.from_numpy(batch.right.flatten())
        return nn.functional.cross_entropy(self(batch).flatten(0, 1), right)

    def to_bytes(self) -> bytes:
        weights = {name: tensor.half() for name, tensor in self.state_dict().items()}
        return save(weights, {"version": "2", "vocabulary": json.dumps(self.vocabulary)})


def train(
    network: Network, draw: Callable[[], Batch], steps: int, pace: float = 1
) -> Iterator[int]:
    """Take each step on a fresh batch, and yield the count so far. `pace` scales the rates."""
    hidden = network.reader, network.narrow, network.follower
    matrices = [each for layer in hidden for each in layer.parameters() if each.ndim == 2]
    rest = [each for each in network.parameters() if all(each is not own for own in matrices)]
    optimisers = {
        torch.optim.Muon(matrices, momentum=0.9, weight_decay=0.02): MUON_RATE,
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.02, fused=True): ADAM_RATE,
    }
    for step in range(steps):
        network.zero_grad()
        network.loss(draw()).backward()
        if not nn.utils.clip_grad_norm_(network.parameters(), 0.5).isfinite():
            raise RefineError(f"training diverged at step {step}")
        ramp = min((step + 1) / WARM_UP, 1, (1 - step / steps) / COOL_DOWN)
        for optimiser, rate in optimisers.items():
            optimiser.param_groups[0]["lr"] = pace * rate * ramp
            optimiser.step()
        yield step + 1
