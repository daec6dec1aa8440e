"""What a speech recogniser must do. Cutting speech up and joining words are the same for all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from kaldi_stage.intervals import Span
from kaldi_stage.types import Floats
from sat.transcript import Word


@dataclass(frozen=True)
class Target:
    """When the speaker to follow talks, and when others do, in seconds from a clip's start."""

    own: tuple[Span, ...]
    others: tuple[Span, ...]


@dataclass(frozen=True)
class Request:
    """All that a clip's words depend on, but for the model."""

    language: str
    vocabulary: str = ""
    translate: bool = False  # into English
    again: bool = False  # The first pass found no words here, so there may be none.
    target: Target | None = None  # Only this speaker's words are wanted.

    @property
    def written(self) -> str:
        """The language of the words."""
        return "en" if self.translate else self.language


class Recogniser(Protocol):
    """A loaded model. Any number of threads may call it, and each call uses one core."""

    family: str  # "whisper" or "parakeet"
    name: str
    key: str  # Changes with anything about the model that changes its words.
    languages: tuple[str, ...]
    longest_clip: float  # seconds
    batch_size: int  # clips that are best heard in one call
    pads_clips: bool  # If so, a short clip costs as much as the longest.
    follows_speakers: bool  # If so, a request may have a target.

    def recognise(self, clips: Sequence[Floats], request: Request) -> list[list[Word]]:
        """Each clip's words, in order and timed from its start."""

    def unused_terms(self, vocabulary: str) -> str:
        """The part of a vocabulary that the model has no room for."""
