"""A word as another tool lists it, before its spaces and times are settled."""

from dataclasses import dataclass


@dataclass
class RawWord:
    text: str
    start: float | None
    end: float | None
    confidence: float | None = None
    speaker: str | None = None  # The tool's own label for the speaker or channel.
    spelling: str | None = None  # With the spaces and marks that it has in the running text.
    opens_text: bool = False  # The running text can't say whether a space goes before it.
    in_segment: bool = False  # It follows another word of the same segment.
    estimated: bool = False  # It was cut from a segment's text, with its space.
