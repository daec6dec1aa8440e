"""A recording that the networks have heard, set beside its reference."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kaldi_stage.pieces import Pieces
from kaldi_stage.segmentation import FRAME_SECONDS, Segmentation
from kaldi_stage.types import Floats

SHORTEST = 0.7  # seconds of a piece that is worth training on
PURITY = 0.85  # The share of such a piece that its speaker covers; others cover at most the rest.


@dataclass(frozen=True, eq=False)
class Example:
    segmentation: Segmentation
    pieces: Pieces
    turns: tuple[tuple[float, float, str], ...] = ()  # A name means one person in every example.

    @cached_property
    def speakers(self) -> list[str]:
        return sorted({speaker for _, _, speaker in self.turns})

    @cached_property
    def shared_seconds(self) -> Floats:
        """[pieces, speakers]: how long the reference has each speaker speak in each piece."""
        speaks = np.zeros((self.segmentation.frames + 1, len(self.speakers)), np.int32)
        for start, end, speaker in self.turns:
            frames = slice(round(start / FRAME_SECONDS) + 1, round(end / FRAME_SECONDS) + 1)
            speaks[frames, self.speakers.index(speaker)] = 1
        sums = speaks.cumsum(axis=0)[self.pieces.frames]
        return (sums[:, 1] - sums[:, 0]) * FRAME_SECONDS

    @property
    def clean(self) -> NDArray[np.bool_]:
        """[pieces]: those of one voice, and long enough to learn from."""
        return self.pieces.solo & (self.pieces.seconds >= SHORTEST)

    def labelled(self) -> tuple[Floats, list[str]]:
        """The x-vectors of the clean pieces that the reference gives to one speaker, and who."""
        shares = self.shared_seconds / self.pieces.seconds[:, None]
        others = shares.sum(axis=1, keepdims=True) - shares
        rows, who = np.nonzero(self.clean[:, None] & (shares >= PURITY) & (others <= 1 - PURITY))
        return self.pieces.xvectors[rows], [self.speakers[index] for index in who]
