"""What the pipeline asks of a speech recogniser."""

from collections.abc import Sequence
from typing import Protocol

from kaldi_stage.types import Floats, Runner, Samples
from sat.transcript import Transcript, Turn


class Recogniser(Protocol):
    """A loaded model. Any number of threads may call it."""

    name: str
    key: str  # Changes with anything about the model that changes its words.
    languages: tuple[str, ...]

    def recognise(
        self,
        samples: Samples,
        speech: Floats,
        run: Runner,
        *,
        language: str | None,
        vocabulary: str,
        turns: Sequence[Turn],
    ) -> Transcript:
        """The words in `speech`, which is [n, 2] seconds, and their language."""
