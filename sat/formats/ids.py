"""The ids of recordings and speakers in formats such as RTTM and STM."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from sat import progress
from sat.errors import SatError
from sat.files import StrPath
from sat.layout.passages import one_line, title
from sat.transcript import Transcript

Value = TypeVar("Value")


def recording_id(transcript: Transcript) -> str:
    return field_id(title(transcript))


def field_id(name: str) -> str:
    """One field of a line: no white space, and nothing that reads as a comment or as `<NA>`."""
    printable = one_line(unicodedata.normalize("NFC", name))
    return re.sub(r"^#|[ ;<>/\\]", "_", printable) or "_"


def speaker_ids(speakers: Iterable[str | None]) -> dict[str | None, str]:
    """Distinct ids, even for `Dr A` and `Dr_A`. A name that is a valid id is always its own."""
    ids: dict[str | None, str] = {}
    for speaker in sorted(speakers, key=lambda name: field_id(name or "") != name):
        candidate = field_id(speaker or "unknown")
        while candidate in ids.values():
            candidate += "_"
        ids[speaker] = candidate
    return ids


def key_of(keys: Collection[str], name: str) -> str | None:
    """The key that means the recording `name`: itself, or one with the same id."""
    if name in keys:
        return name
    own = field_id(name)
    return next((key for key in keys if key and field_id(key) == own), None)


def pick(recordings: Mapping[str, Value], name: str, path: StrPath, exact: bool = False) -> Value:
    """What the file at `path` says of the recording `name`, or unless `exact`, of its only one."""
    if (key := key_of(recordings, name)) is not None:
        return recordings[key]
    if exact or len(recordings) != 1:
        raise SatError(f"{path}: names no recording {name}")
    ((other, value),) = recordings.items()
    if other:
        progress.notice(f"{Path(path).name}: taking its only recording, {other}, for {name}")
    return value
