"""The transcript JSON, from which docs/transcript.schema.json is made.

Files outlive releases, so these definitions stand apart from the library's own types, and any
change to them is a new version. Unknown fields are refused, as rewriting would drop them.

Version 2 adds `translated_from`, and a word's `keep` and `estimated`. A file says version 2 only
if it has one of them.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, json

FORMAT = "sat-transcript"
VERSION = 2

Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Chance = Annotated[float, Meta(ge=0, le=1)]
Name = Annotated[str, Meta(min_length=1)]


class Closed(Struct, forbid_unknown_fields=True):
    pass


class Word(Closed):
    """One timed word. Its text keeps its leading space, so joining words gives the running text."""

    text: str
    start: Seconds
    end: Seconds
    speaker: Name | None = None
    confidence: Chance | None = None
    speaker_confidence: Chance | None = None
    acoustic_speaker: Name | None = None
    language: str | None = None
    keep: bool = False
    estimated: bool = False


class Turn(Closed):
    """A stretch of one speaker's voice. Turns of different speakers may overlap."""

    start: Seconds
    end: Seconds
    speaker: Name


class Source(Closed):
    """The recording that the transcript was made from."""

    name: str
    sha256: str
    duration: Seconds


class Run(Closed):
    """How the transcript was made. The keys of models, settings and seconds are open."""

    models: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    seconds: dict[str, Seconds] = field(default_factory=dict)
    notices: tuple[str, ...] = ()


class Transcript(Closed):
    """Who said each word of a recording. Times are seconds, and nothing ends before it starts."""

    format: Literal["sat-transcript"]
    version: Literal[1, 2]
    turns: list[Turn]
    words: list[Word]
    id: Name | None = None
    language: str | None = None
    translated_from: str | None = None
    source: Source | None = None
    speakers: list[Name] = field(default_factory=list)
    run: Run = field(default_factory=Run)


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **json.schema(Transcript)}
