"""Storing changes to several transcripts: all of them or none."""

import glob
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from sat import progress
from sat.files import Stamp, check_writable, stamp_of
from sat.formats import native
from sat.store import receipts
from sat.study import reports, tables
from sat.transcript import Transcript


class Loaded(NamedTuple):
    file: Path
    stamp: Stamp | None
    transcript: Transcript


class Change(NamedTuple):
    before: Loaded
    after: Transcript
    lossy: bool  # No later command undoes it, so the file is copied first.


def load(file: Path) -> Loaded:
    """The stamp is taken first, so that any edit made after it is noticed, and is kept."""
    return Loaded(file, stamp_of(file.stat()) if os.path.isfile(file) else None, native.load(file))  # noqa: PTH113


def save(changes: Sequence[Change]) -> list[Path]:
    """Write each transcript and its untouched exports, and return the files."""
    changed = {change.before.file: change.after for change in changes}
    for folder in {file.parent for file in changed}:
        check_writable(folder)
    written = []
    with ExitStack() as undo:
        for (file, stamp, before), after, lossy in changes:
            written += receipts.save(after, file, before, keep=lossy, stamp=stamp)
            undo.callback(receipts.save, before, file, after)
        undo.pop_all()
    written += reports.refresh(changed)
    return written + tables.refresh(changed)


def backups(file: Path) -> list[Path]:
    """The copies that earlier commands kept of a transcript and its exports."""
    return sorted(file.parent.glob(f"{glob.escape(file.stem)}.*.bak*"))


def mention(copies: Sequence[Path]) -> None:
    if copies:
        progress.notice(f"Earlier copies are left as they were: {', '.join(map(str, copies))}")
