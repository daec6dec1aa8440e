"""What decoding asks of a Whisper implementation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from kaldi_stage.types import Floats, Ints
from sat.words.whisper.tokens import Tokens


@dataclass(frozen=True)
class Search:
    """How to decode. Nothing is sampled, so the same audio always gives the same tokens."""

    language: str
    prompt: Sequence[int]  # text that the model takes to have come just before
    beams: int
    timestamps: bool
    most_tokens: int
    translate: bool = False


@dataclass(frozen=True)
class Decoded:
    tokens: list[int]  # text and timestamps
    silence: float  # the model's own chance that nobody speaks


@dataclass(frozen=True)
class Aligned:
    steps: Ints  # [tokens + 1]: the encoder step at which each token starts, then the last ends
    chances: Floats  # [tokens]

    @classmethod
    def along(cls, path: Ints, chances: Sequence[float]) -> Self:
        """From a warping path, [2, n]: a rising row of tokens over a rising row of steps."""
        entries = np.searchsorted(path[0], np.arange(len(chances) + 1))
        return cls(path[1][entries.clip(max=path.shape[1] - 1)], np.array(chances))


class Engine(Protocol):
    """A loaded model. Any number of threads may call it, and each call uses one core."""

    name: str
    key: str  # Changes with anything about the engine that changes its words.
    tokens: Tokens
    mel_bins: int
    takes_short_windows: bool  # whether `encode` takes fewer than 3000 frames
    batch_size: int  # windows to decode together

    def encode(self, mel: Floats) -> Floats:
        """[mel_bins, 3000] to [1500, width]."""

    def languages(self, encoded: Floats) -> Floats:
        """The chance of each of `tokens.languages`."""

    def generate(self, batch: Floats, search: Search) -> list[Decoded]:
        """Decode [windows, 1500, width]."""

    def align(self, encoded: Floats, search: Search, text: list[int], steps: int) -> Aligned:
        """Time the text tokens within the window's first `steps`, by cross-attention."""
