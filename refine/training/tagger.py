"""Training the builtin refiner. `refine.tagger` describes the network and runs it."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import torch
from safetensors.torch import save
from torch import nn

from refine.errors import RefineError
from refine.prompts import number_speakers
from refine.tagger import GIVEN, SHAPES, Ints, encode, streams

EMBEDDING, READER, FOLLOWER = 40, 64, 32  # Widths.
ADAM_RATE, MUON_RATE = 8e-3, 0.015
WARM_UP, COOL_DOWN = 30, 0.8  # Steps, and a share of all the steps.

Example = tuple[Sequence[str], Sequence[int], Sequence[int]]  # Words, given and right speakers.


def as_batch(examples: Sequence[Example], vocabulary: Mapping[str, int]) -> Ints:
    """[4, words, examples]: words, shapes, and the given and right speakers. Lengths are equal.

    A word whose right speaker was given no word stays as it is.
    """
    rows = []
    for words, given, right in examples:
        numbers = [number - 1 for number in number_speakers(given)]
        named = dict(zip(given, numbers, strict=True))
        rows.append([*encode(words, given, vocabulary), numbers, [*map(named.get, right, numbers)]])
    return np.array(rows).transpose(1, 2, 0).copy()


class Network(nn.Module):
    def __init__(self, vocabulary: Mapping[str, int]) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.words = nn.Embedding(max(vocabulary.values()) + 1, EMBEDDING)
        self.shapes = nn.Embedding(SHAPES, EMBEDDING)
        self.reader = nn.LSTM(EMBEDDING, READER, bidirectional=True)
        self.narrow = nn.Linear(2 * READER, EMBEDDING - 2)
        self.follower = nn.LSTM(EMBEDDING, FOLLOWER, bidirectional=True)
        self.score = nn.Linear(2 * FOLLOWER, 1)
        nn.init.normal_(self.words.weight, std=0.3)

    def forward(self, batch: Ints) -> torch.Tensor:
        """[words, examples, speakers]: logits."""
        words, shapes = torch.from_numpy(batch[:2])
        read = self.narrow(self.reader(self.words(words) + self.shapes(shapes))[0])
        windows, who, inputs = map(torch.from_numpy, streams(batch[2]))
        followed = self.follower(torch.cat([read[:, windows], inputs], dim=-1))[0]
        logits = torch.full((*words.shape, int(who.max()) + 1), -torch.inf)
        logits[:, windows, who] = GIVEN * (self.score(followed)[..., 0] + (inputs[..., 0] > 0))
        return logits

    def loss(self, batch: Ints) -> torch.Tensor:
        right = torch.from_numpy(batch[3]).flatten()
        return nn.functional.cross_entropy(self(batch).flatten(0, 1), right)

    def to_bytes(self) -> bytes:
        weights = {name: tensor.half() for name, tensor in self.state_dict().items()}
        return save(weights, {"version": "1", "vocabulary": json.dumps(self.vocabulary)})


def train(network: Network, draw: Callable[[], Ints], steps: int) -> Iterator[int]:
    """Take each step on a freshly drawn batch, and yield the count so far."""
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
            optimiser.param_groups[0]["lr"] = rate * ramp
            optimiser.step()
        yield step + 1
