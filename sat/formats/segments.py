"""What STM and SegLST hold: stretches of text, each with a speaker and perhaps times."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Segment:
    speaker: str
    text: str
    start: float | None = None
    end: float | None = None


def in_order(segments: list[Segment]) -> list[Segment]:
    """One recording's segments by start, ties in file order, with placeholder times removed.

    Both formats are used for untimed text, by giving every segment the same span or none.
    """
    spans = {(segment.start, segment.end) for segment in segments}
    if (None, None) not in spans:
        segments = sorted(segments, key=lambda segment: segment.start or 0.0)
        if any(start != end for start, end in spans) and (len(spans) > 1 or len(segments) == 1):
            return segments
    return [replace(segment, start=None, end=None) for segment in segments]
