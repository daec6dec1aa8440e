"""What a run produces. Times are seconds on the player's timeline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Word:
    """One timed word. `text` keeps its leading space, so joining words gives the running text."""

    text: str
    start: float
    end: float
    speaker: str | None = None  # None only before attribution.
    confidence: float | None = None  # That the text is right, 0 to 1.
    speaker_confidence: float | None = None  # That the acoustic speaker is right, 0 to 1.
    acoustic_speaker: str | None = None  # The speaker before refinement, once that has run.


@dataclass(frozen=True, slots=True)
class Turn:
    """A stretch of one speaker's voice. Turns of different speakers may overlap."""

    start: float
    end: float
    speaker: str


@dataclass(frozen=True, slots=True)
class Source:
    """The recording that a transcript was made from."""

    name: str
    sha256: str
    duration: float


@dataclass(frozen=True, slots=True)
class Run:
    """How a transcript was made."""

    models: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    seconds: Mapping[str, float] = field(default_factory=dict)
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Transcript:
    """Who spoke when and, unless the recording was only diarized, what they said."""

    words: tuple[Word, ...] = ()
    turns: tuple[Turn, ...] = ()
    language: str | None = None
    source: Source | None = None
    run: Run = field(default_factory=Run)

    @property
    def speakers(self) -> tuple[str, ...]:
        """Every speaker, in order of first appearance."""
        spans: list[Turn | Word] = [*self.turns, *self.words]
        spans.sort(key=lambda span: span.start)
        return tuple(dict.fromkeys(span.speaker for span in spans if span.speaker is not None))

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words).strip()
