"""The transcript JSON: the one format that holds everything, and that is read back."""

import json
import re
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from sat.errors import SatError
from sat.files import StrPath, as_path
from sat.formats import schema
from sat.formats.json_values import read_json
from sat.transcript import Run, Source, Transcript, Turn, Word

WORD_FIELDS = tuple(field.name for field in fields(Word))
# Lone surrogates, but for those that stand for the bytes of a track's file name.
_SURROGATE = re.compile("[\ud800-\udc7f\udd00-\udfff]")


def dumps(transcript: Transcript) -> str:
    """JSON with a line for each word and turn, so that it can be read, edited and compared."""
    document = to_document(transcript)
    from_document(document, "the transcript")  # Never write a file that would not open.
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def entry(key: str, value: Any) -> str:
        if key in ("turns", "words") and value:
            return f'  "{key}": [\n    ' + ",\n    ".join(map(encode, value)) + "\n  ]"
        return f'  "{key}": {encode(value)}'

    return "{\n" + ",\n".join(entry(*item) for item in document.items()) + "\n}\n"


def to_document(transcript: Transcript) -> dict[str, Any]:
    source, run = transcript.source, transcript.run
    spoken = transcript.translated_from
    flagged = any(word.keep or word.estimated for word in transcript.words)
    return {
        "format": schema.FORMAT,
        "version": 2 if spoken or flagged else 1,
        "id": transcript.id,
        "language": transcript.language,
        **({"translated_from": spoken} if spoken else {}),
        "source": source
        and {"name": source.name, "sha256": source.sha256, "duration": source.duration},
        "speakers": list(transcript.speakers),
        "run": {
            "models": dict(run.models),
            "settings": dict(run.settings),
            "seconds": dict(run.seconds),
            "notices": list(run.notices),
        },
        "turns": [{"start": t.start, "end": t.end, "speaker": t.speaker} for t in transcript.turns],
        "words": [
            {
                key: value
                for key in WORD_FIELDS
                if (value := getattr(word, key)) is not None and value is not False
            }
            for word in transcript.words
        ],
    }


def load(path: StrPath) -> Transcript:
    """Read a transcript's JSON file."""
    path = as_path(path, "path")
    transcript = from_document(read_json(path, schema.FORMAT), str(path), path.parent)
    return replace(transcript, inputs=(path.absolute(),))


def is_transcript(document: Any) -> bool:
    return isinstance(document, dict) and document.get("format") == schema.FORMAT


def from_document(document: Any, where: str, folder: Path | None = None) -> Transcript:
    """The transcript in parsed JSON. `where` opens any message; `folder` may hold the recording."""
    stored = _checked(document, where)
    source = None
    if stored.source:
        beside = folder and folder / Path(stored.source.name).name
        source = Source(**asdict(stored.source), path=beside)
    return Transcript(
        words=tuple(Word(**asdict(word)) for word in stored.words),
        turns=tuple(Turn(**asdict(turn)) for turn in stored.turns),
        language=stored.language,
        source=source,
        run=Run(**asdict(stored.run)),
        id=stored.id,
        translated_from=stored.translated_from,
        speaker_order=tuple(stored.speakers),
    )


def _checked(document: Any, where: str) -> schema.Transcript:
    if not is_transcript(document):
        raise SatError(f'{where}: not a sat transcript (it lacks "format": "{schema.FORMAT}")')
    version = document.get("version")
    if isinstance(version, int) and version > schema.VERSION:
        raise SatError(
            f"{where}: format version {version} is newer than this release reads"
            f" ({schema.VERSION}); upgrade sat"
        )
    try:
        stored = msgspec.convert(document, schema.Transcript)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SatError(f"{where}: not a valid transcript: {error}") from error
    for key in ("turns", "words"):
        for index, span in enumerate(getattr(stored, key)):
            if span.end < span.start:
                raise SatError(f"{where}: `$.{key}[{index}]` ends before it starts")
    for name in {span.speaker for spans in (stored.turns, stored.words) for span in spans}:
        if name and _SURROGATE.search(name):
            raise SatError(f"{where}: the speaker's name {name!a} is not valid Unicode")
    try:
        json.dumps(stored.run.settings, allow_nan=False)
    except ValueError:
        raise SatError(f"{where}: `$.run.settings` holds NaN or an infinite number") from None
    return stored
