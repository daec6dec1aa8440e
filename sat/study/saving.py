"""Storing changes to several transcripts: all of them or none."""

import glob
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from sat import progress
from sat.files import check_writable
from sat.formats import receipts
from sat.study import reports, tables
from sat.transcript import Transcript


class Change(NamedTuple):
    file: Path
    before: Transcript
    after: Transcript
    lossy: bool  # No later command undoes it, so the file is copied first.


def save(changes: Sequence[Change]) -> list[Path]:
    """Write each transcript and its untouched exports, and return the files."""
    for folder in {change.file.parent for change in changes}:
        check_writable(folder)
    written = []
    with ExitStack() as undo:
        for file, before, after, lossy in changes:
            written += receipts.save(after, file, before, keep=lossy)
            undo.callback(receipts.save, before, file, after)
        undo.pop_all()
    written += reports.refresh({change.file: change.after for change in changes})
    return written + tables.refresh(change.file for change in changes)


def backups(file: Path) -> list[Path]:
    """The copies that earlier commands kept of a transcript and its exports."""
    return sorted(file.parent.glob(f"{glob.escape(file.stem)}.*.bak*"))


def mention(copies: Sequence[Path]) -> None:
    if copies:
        progress.notice(f"Earlier copies are left as they were: {', '.join(map(str, copies))}")
