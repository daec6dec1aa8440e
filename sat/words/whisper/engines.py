"""What decoding asks of a Whisper implementation, and the choice between the two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from kaldi_stage.types import Floats, Ints
from sat import progress
from sat.errors import SatError
from sat.extras import require
from sat.models import devices
from sat.models.checkpoints import DEFAULT_WHISPER, locate
from sat.options import File
from sat.words.whisper.tokens import Tokens


@dataclass(frozen=True)
class Search:
    """How to decode. Nothing is sampled, so the same audio always gives the same tokens."""

    language: str
    prompt: Sequence[int]  # text that the model takes to have come just before
    beams: int
    timestamps: bool
    most_tokens: int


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

    def align(self, encoded: Floats, language: str, text: list[int], steps: int) -> Aligned:
        """Time the text tokens within the window's first `steps`, by cross-attention."""


def load_engine(
    model: File = DEFAULT_WHISPER,
    engine: str = "ctranslate2",
    *,
    device: str = "cpu",
    threads: int = 1,
) -> Engine:
    """Load a model, for `threads` callers at a time. The first use downloads it."""
    place = engine_device(engine, device)
    if engine == "ctranslate2":
        from sat.words.whisper.ct2_engine import CTranslate2Engine, GpuError

        try:
            return CTranslate2Engine(locate(model), place, threads)
        except GpuError as error:  # Too little memory, say, which shows only with the model.
            if device != "auto":
                raise
            progress.notice(f"{error}, so the CPU is used")
            return CTranslate2Engine(locate(model), "cpu", threads)
    from sat.words.whisper.openai_engine import OpenAIEngine

    return OpenAIEngine(locate(model), place)


def engine_device(engine: str, device: str) -> devices.Place:
    """Where the engine would run. It raises, with nothing downloaded, if it couldn't."""
    if engine == "ctranslate2":
        return devices.choose(device, "ctranslate2")
    if engine != "openai-whisper":
        raise SatError(f"{engine}: not an engine; choose ctranslate2 or openai-whisper")
    require("whisper", "whisper")
    return devices.choose(device, "torch")
