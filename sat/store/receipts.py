"""Which of the files beside a transcript are untouched exports, and so may be written again.

A receipt in a hidden folder says what sat last wrote under one stem, from what and in which style.
It holds hashes and numbers, never names or words.
"""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from sat.errors import SatError
from sat.files import Sources, file_hash
from sat.formats import FORMATS, format_of, is_export
from sat.layout.style import PLAIN, Style
from sat.store.transactions import HIDDEN, Transaction, content_hash
from sat.transcript import Transcript

VERSION = 2


@dataclass(frozen=True)
class Written:
    """One file as sat wrote it."""

    recording: str  # the hash of the recording
    job: str = ""  # a hash of the recording and the settings, if a job made the transcript
    edits: str = ""  # the hash of the transcript's JSON, if it was no longer as the job made it
    with_words: bool = True
    content: str = ""  # the hash of the file
    style: dict[str, Any] = field(default_factory=dict)

    def styled(self, format: str, style: Style) -> "Written":
        return replace(self, style=dict(style.keywords()) if FORMATS[format].styled else {})


@dataclass(frozen=True)
class Receipt:
    version: int = VERSION
    stamp: str | None = None  # While the recording has this size and date, its hash is `recording`.
    recording: str = ""
    origin: str | None = None  # a hash of the recording's path
    job: str = ""  # the last one that was asked for
    naming: int = 0  # which of its possible ids the recording has
    figures: dict[str, dict[str, Any]] = field(default_factory=dict)  # for the report, by job
    written: dict[str, list[Written]] = field(default_factory=dict)  # by format, the latest last


Contents = Mapping[str, tuple[bytes, Written | None]]  # by format; None is left off the receipt


class Exports:
    """The files that share a stem, such as `out/talk`. Each is read at most once."""

    def __init__(self, stem: Path) -> None:
        self.paths = {name: stem.with_name(stem.name + f.suffix) for name, f in FORMATS.items()}
        self.receipt_path = stem.parent / HIDDEN / f"{stem.name}.receipt"
        self.receipt = Receipt()  # Without one no file is ours, so all are safe.
        with suppress(OSError, msgspec.DecodeError, UnicodeError):
            self.receipt = msgspec.json.decode(self.receipt_path.read_bytes(), type=Receipt)
        if self.receipt.version > VERSION:
            raise SatError(f"{self.receipt_path}: written by a newer sat; upgrade")
        self.hashes: dict[str, str] = {}

    def hash(self, format: str) -> str:
        """Empty if there is no such file."""
        if format not in self.hashes:
            self.hashes[format] = file_hash(self.paths[format])
        return self.hashes[format]

    def untouched(self, format: str) -> Written | None:
        """What sat wrote, if the file still holds just that."""
        versions = reversed(self.receipt.written.get(format, []))
        return next((each for each in versions if each.content == self.hash(format) != ""), None)

    def last(self, format: str) -> Written | None:
        """What sat wrote, if the file is there, though it may have been edited since."""
        versions = self.receipt.written.get(format)
        if not versions or not os.path.isfile(self.paths[format]):  # noqa: PTH113
            return None
        return (len(versions) > 1 and self.untouched(format)) or versions[-1]

    def outdated(self) -> list[Path]:
        """The files that a job wrote, if another has been asked for under their stem since."""
        job, lasts = self.receipt.job, ((path, self.last(f)) for f, path in self.paths.items())
        return [path for path, last in lasts if job and last and last.job not in ("", job)]

    def style(self, format: str) -> Style:
        last = self.last(format)
        return Style(**last.style) if last else PLAIN

    def is_ours(self, format: str, transcript: Transcript, recording: str) -> bool:
        """Whether the file is an untouched export of this transcript, or of an earlier state."""
        ours = self.untouched(format)
        if ours and ours.recording == recording and (transcript.words or not ours.with_words):
            return True
        return is_export(self.paths[format], transcript, format, self.style(format))

    def write(
        self,
        change: Transaction,
        contents: Contents,
        sources: Sources,
        backup: Collection[str] = (),
        **fields: Any,
    ) -> list[Path]:
        """Stage these formats, and the receipt with its other `fields` changed."""
        written = dict(self.receipt.written)
        for format, (content, version) in contents.items():
            change.write(self.paths[format], content, self.hash(format), sources, format in backup)
            if version:
                written[format] = [replace(version, content=content_hash(content))]
        self.receipt = replace(self.receipt, version=VERSION, written=written, **fields)
        if written:
            path = self.receipt_path
            change.write(path, msgspec.json.encode(self.receipt), file_hash(path), sources)
        return [self.paths[format] for format in contents]


def beside(file: Path) -> Exports:
    """The exports of the transcript that is stored in `file`."""
    exports = Exports(file.with_suffix(""))
    exports.paths = {name: path for name, path in exports.paths.items() if path != file}
    exports.paths["json"] = file
    return exports


def has_receipt(path: Path) -> bool:
    """Whether sat wrote this file, though it may have been edited since."""
    exports = _exports_with(path)
    return bool(exports and exports.last(format_of(path)))


def is_outdated(path: Path) -> bool:
    """Whether a job wrote this file, and other settings have been asked for its recording since."""
    exports = _exports_with(path)
    return bool(exports and path in exports.outdated())


def _exports_with(path: Path) -> Exports | None:
    with suppress(SatError):
        stem = path.name[: -len(FORMATS[format_of(path)].suffix)]
        return Exports(path.with_name(stem)) if stem else None
    return None
