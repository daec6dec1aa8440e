"""What a run produces. Times are seconds on the player's timeline."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from kaldi_stage.intervals import merge_intervals
from sat.errors import SatError
from sat.files import StrPath, as_path

if TYPE_CHECKING:
    from kaldi_stage.types import Samples
    from sat.layout.style import StyleKeywords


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
    language: str | None = None  # Only where a recording is transcribed in several.
    keep: bool = False  # The user wants it in the clean text, even if it looks like a stumble.
    estimated: bool = False  # It was typed and not found in the sound, so its times are a guess.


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
    path: Path | None = field(default=None, compare=False)  # Where it is now. Never stored.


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
    id: str | None = None  # The recording's id in RTTM and the like, if not the source's stem.
    translated_from: str | None = field(default=None, kw_only=True)  # The language that was spoken.
    # Speakers who come first in `speakers`, such as those of tracks in the order of their files.
    speaker_order: tuple[str, ...] = field(default=(), compare=False, repr=False)
    # The files that it was made or loaded from, whose permissions bound its own. Never stored.
    inputs: tuple[Path, ...] = field(default=(), compare=False, repr=False)

    @property
    def speakers(self) -> tuple[str, ...]:
        """Every speaker: those in `speaker_order`, then the rest by first appearance."""
        spans: list[Turn | Word] = [*self.turns, *self.words]
        spans.sort(key=lambda span: span.start)
        heard = dict.fromkeys(span.speaker for span in spans if span.speaker is not None)
        return tuple(dict.fromkeys(name for name in self.speaker_order if name in heard) | heard)

    @property
    def text(self) -> str:
        """The running text. Sentences that overlap come one after the other."""
        from sat.layout.order import in_reading_order

        return "".join(word.text for word in in_reading_order(self.words)).strip()

    @property
    def duration(self) -> float:
        """The recording's length, as far as the transcript knows it."""
        spans: list[Turn | Word] = [*self.turns, *self.words]
        return max([self.source.duration if self.source else 0.0, *(span.end for span in spans)])

    @property
    def talk_time(self) -> dict[str, float]:
        """Each speaker's seconds of speech, in the order of `speakers`."""
        seconds = dict.fromkeys(self.speakers, 0.0)
        for turn in merge_turns(self.turns):
            seconds[turn.speaker] += turn.end - turn.start
        return seconds

    @property
    def paragraphs(self) -> tuple[Paragraph, ...]:
        """The words as a reader meets them: by speaker, with long speeches cut at sentences."""
        from sat.layout.passages import paragraphs

        return tuple(paragraphs(self.words))

    @property
    def clean_paragraphs(self) -> tuple[Paragraph, ...]:
        """`paragraphs` as readable formats show them: no fillers, fragments or repetitions."""
        from sat.layout.documents import clean_paragraphs

        return tuple(clean_paragraphs(self))

    @property
    def clean_text(self) -> str:
        """`text` as readable formats show it."""
        from sat.layout.readable import readable

        return "".join(word.text for word in readable(self).words).strip()

    def rename(self, names: Mapping[str, str] | Mapping[int, str]) -> Transcript:
        """A copy with speakers renamed all at once. Those who end with one name are merged."""
        from sat.layout.order import in_reading_order

        if not isinstance(names, Mapping) or not all(isinstance(n, str) for n in names.values()):
            raise TypeError(f"names must map each old name to a new one as text, not {names!r:.60}")
        speakers, names = self.speakers, {str(old): new for old, new in names.items()}
        for old, new in names.items():
            if old not in speakers:
                known = ", ".join(speakers) or "none"
                raise SatError(f"there is no speaker {old!r}; the speakers are: {known}")
            if not new.strip():
                raise SatError(f"the new name of speaker {old!r} is empty")

        def named(speaker: str | None) -> str | None:
            return speaker and names.get(speaker, speaker)

        merged = len({named(speaker) for speaker in speakers}) < len(speakers)
        # Once two people have one name, only the order can tell their sentences apart.
        words = tuple(
            Word(
                word.text,
                word.start,
                word.end,
                named(word.speaker),
                word.confidence,
                word.speaker_confidence,
                named(word.acoustic_speaker),
                word.language,
                word.keep,
                word.estimated,
            )
            for word in (in_reading_order(self.words) if merged else self.words)
        )
        turns = tuple(Turn(t.start, t.end, names.get(t.speaker, t.speaker)) for t in self.turns)
        turns = merge_turns(turns) if merged else turns
        order = tuple(names.get(name, name) for name in self.speaker_order if name in speakers)
        return replace(self, words=words, turns=turns, speaker_order=order)

    def rounded(self) -> Transcript:
        """A copy as precise as the JSON file: milliseconds, and confidences to three places."""
        words = tuple(
            word
            if _is_round(word)
            else Word(
                word.text,
                _round(word.start),
                _round(word.end),
                word.speaker,
                None if word.confidence is None else _round(word.confidence),
                None if word.speaker_confidence is None else _round(word.speaker_confidence),
                word.acoustic_speaker,
                word.language,
                word.keep,
                word.estimated,
            )
            for word in self.words
        )
        turns = tuple(Turn(_round(t.start), _round(t.end), t.speaker) for t in self.turns)
        source = self.source and replace(self.source, duration=_round(self.source.duration))
        run = replace(self.run, seconds={k: _round(v) for k, v in self.run.seconds.items()})
        return replace(self, words=words, turns=turns, source=source, run=run)

    def to_dict(self) -> dict[str, Any]:
        """What the JSON file holds, as plain values."""
        from sat.formats.native import to_document

        return to_document(self.rounded())

    @staticmethod
    def from_dict(document: Mapping[str, Any]) -> Transcript:
        """The inverse of `to_dict`. The content is checked as a file's is."""
        from sat.formats.native import from_document

        return from_document(document, "document")

    def render(
        self, format: str, audio: StrPath | Samples | None = None, **style: Unpack[StyleKeywords]
    ) -> bytes:
        """The content of a file in `format`. Text is UTF-8.

        `audio` gives the `html` page its sound: a file, or mono samples at 16 kHz.
        The other keywords are the fields of `Style`.
        """
        from sat.formats import Style, render

        return render(self, format, audio, Style(**style))

    def write(
        self,
        path: StrPath,
        format: str | None = None,
        audio: StrPath | Samples | None = None,
        **style: Unpack[StyleKeywords],
    ) -> Path:
        """Write one file atomically, in `format` or else in the format that its suffix names."""
        from sat.formats import Style, write

        return write(self, as_path(path, "path"), format, audio, Style(**style))


@dataclass(frozen=True, slots=True)
class Paragraph:
    """What one speaker says at a stretch."""

    words: tuple[Word, ...]

    @property
    def speaker(self) -> str | None:
        return self.words[0].speaker

    @property
    def start(self) -> float:
        return min(word.start for word in self.words)

    @property
    def end(self) -> float:
        return max(word.end for word in self.words)

    @property
    def text(self) -> str:
        """The running text, on one line."""
        return " ".join("".join(word.text for word in self.words).split())


# Turns as callers have them: `Turn`s, (start, end, speaker) tuples, or dicts with those keys.
Turns = Transcript | str | PathLike[str] | Iterable[Turn | Sequence[Any] | Mapping[str, Any]]


def as_turns(turns: Any, argument: str = "turns") -> tuple[Turn, ...]:
    """A caller's turns, checked and sorted by start."""
    if isinstance(turns, Transcript):
        turns = turns.turns
    if isinstance(turns, str | bytes | Mapping) or not isinstance(turns, Iterable):
        raise TypeError(f"{argument} must be a list of (start, end, speaker), not {turns!r:.40}")
    return tuple(sorted((_as_turn(turn, argument) for turn in turns), key=lambda t: t.start))


def _as_turn(turn: Any, argument: str) -> Turn:
    try:
        if isinstance(turn, Turn | Mapping):
            named = asdict(turn) if isinstance(turn, Turn) else turn
            turn = named["start"], named["end"], named["speaker"]
        start, end, speaker = turn
        possible = 0 <= start <= end < float("inf")
    except (KeyError, TypeError, ValueError):
        raise TypeError(f"{argument}: {turn!r:.60} is not a start, an end and a speaker") from None
    if not possible:
        raise SatError(f"{argument}: a turn can't run from {start} to {end} seconds")
    return Turn(float(start), float(end), str(speaker))


def spans_by_speaker(turns: Iterable[Turn]) -> dict[str, list[tuple[float, float]]]:
    """Each speaker's disjoint spans, with the speakers in order of first appearance."""
    spans: dict[str, list[tuple[float, float]]] = {}
    for turn in sorted(turns, key=lambda turn: turn.start):
        spans.setdefault(turn.speaker, []).append((turn.start, turn.end))
    return {speaker: merge_intervals(own) for speaker, own in spans.items()}


def merge_turns(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    """Sort turns by start, and join those of one speaker that touch or overlap."""
    merged = (Turn(*span, who) for who, own in spans_by_speaker(turns).items() for span in own)
    return tuple(sorted(merged, key=lambda turn: (turn.start, turn.end)))


def _round(value: float) -> float:
    return round(float(value), 3)


def _is_round(word: Word) -> bool:
    """Most words are, and testing one costs far less than making it again."""
    for value in (word.start, word.end, word.confidence, word.speaker_confidence):
        if value is not None and (
            type(value) is not float or (value * 1000 + 0.5) // 1 / 1000 != value
        ):
            return False
    return True
