"""What one side of an evaluation says about a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sat.formats.segments import Segment
from sat.layout.order import in_reading_order
from sat.text.punctuation import continues
from sat.transcript import Transcript, Word

Regions = list[tuple[float, float]]
Turns = Sequence[tuple[float, float, str]]
Text = tuple[Sequence[str], Sequence[str]]  # words or whole segments, and the speaker of each


@dataclass(frozen=True)
class Annotation:
    """A part is None where the format doesn't hold it, and empty where nobody spoke."""

    turns: Turns | None = None
    text: Text | None = None
    origins: tuple[str, ...] = ()  # the files that it was read from
    language: str | None = None
    spans: Regions | None = None  # the times of each part of `text`
    ignored: Regions | None = None  # stretches that a reference says are not to be scored
    attributed: bool = True  # The text has speakers.

    @property
    def origin(self) -> str:
        return ", ".join(self.origins)


def of_transcript(transcript: Transcript, origin: str, reorder: bool = True) -> Annotation:
    words = _written(in_reading_order(transcript.words) if reorder else transcript.words)
    text = [word.text for word in words], [word.speaker or "unknown" for word in words]
    turns = [(turn.start, turn.end, turn.speaker) for turn in transcript.turns]
    timed, worded = turns or not words, words or not turns  # With neither, it was silence.
    return Annotation(
        turns if timed else None,
        text if worded else None,
        (origin,),
        transcript.language,
        spans=[(word.start, word.end) for word in words],
        attributed=not words or any(word.speaker for word in words),
    )


def of_segments(segments: Sequence[Segment], origin: str) -> Annotation:
    spans = [(s.start, s.end) for s in segments if s.start is not None and s.end is not None]
    speakers = [segment.speaker or "unknown" for segment in segments]
    timed = len(spans) == len(segments)
    attributed = not segments or any(segment.speaker for segment in segments)
    turns = [(*span, speaker) for span, speaker in zip(spans, speakers, strict=False)]
    return Annotation(
        turns if timed and attributed else None,
        ([segment.text for segment in segments], speakers),
        (origin,),
        spans=spans if timed else None,
        attributed=attributed,
    )


def _written(words: Sequence[Word]) -> list[Word]:
    """The words with their pieces, and any punctuation that no space sets apart, joined."""
    whole: list[Word] = []
    for word in words:
        if whole and whole[-1].speaker == word.speaker and _joined(whole[-1].text, word.text):
            last = whole[-1]
            whole[-1] = replace(last, text=last.text + word.text, end=max(last.end, word.end))
        else:
            whole.append(word)
    return whole


def _joined(before: str, text: str) -> bool:
    if text[:1].isspace() or before[-1:].isspace():
        return False
    return continues(before, text) or not all(any(map(str.isalnum, t)) for t in (before, text))
