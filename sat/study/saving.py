"""Until its callers have moved to `sat.store.writer.editing`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sat.formats import native
from sat.store.writer import editing
from sat.transcript import Transcript


class Loaded(NamedTuple):
    file: Path
    transcript: Transcript


class Change(NamedTuple):
    before: Loaded
    after: Transcript
    lossy: bool


def load(file: Path) -> Loaded:
    return Loaded(file, native.load(file))


def save(changes: Sequence[Change]) -> list[Path]:
    with editing(change.before.file for change in changes) as edit:
        for before, after, lossy in changes:
            edit.save(before.file, after, backup=lossy)
    return edit.written
