"""Writing a recording's files without ever losing somebody's work.

A receipt in a hidden folder beside the outputs says what was written, from which recording and
with which settings. So a file is known to be finished, ours to replace, or not ours.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from kaldi_stage.types import Samples
from sat.batch.plan import STDIN, Item
from sat.errors import SatError
from sat.files import check_writable, write_atomic
from sat.formats import FORMATS
from sat.runtime.state import digest
from sat.transcript import Transcript

VERSION = 1
WAY_OUT = "choose another -o, or pass --overwrite"


@dataclass(frozen=True)
class Destination:
    folder: Path
    formats: tuple[str, ...]
    with_words: bool = True
    overwrite: bool = False


@dataclass(frozen=True)
class Written:
    """One version of one output. Each field is a hash."""

    content: str
    job: str  # the recording's content and the settings
    recording: str  # its content
    origin: str | None  # its path


@dataclass(frozen=True)
class Receipt:
    version: int = VERSION
    stamp: str | None = None  # While the recording has this stamp, its content is `recording`.
    recording: str = ""
    # By format, latest last. The one before is listed too, in case the write never happened.
    written: dict[str, list[Written]] = field(default_factory=dict)
    summaries: dict[str, dict[str, Any]] = field(default_factory=dict)  # by job


class Outputs:
    """The files of one recording. Making this proves that their folder can be written to."""

    def __init__(self, item: Item, destination: Destination) -> None:
        self.item, self._destination = item, destination
        stem = destination.folder / item.place
        self.paths = {f: stem.with_name(stem.name + FORMATS[f].suffix) for f in destination.formats}
        self.names = tuple(
            p.relative_to(destination.folder).as_posix() for p in self.paths.values()
        )
        self._receipt_path = stem.parent / ".sat" / f"{stem.name}.receipt"
        check_writable(stem.parent)
        on_disk = all(file != STDIN and file.is_file() for file in item.files)
        self._origin = digest([os.path.realpath(file) for file in item.files]) if on_disk else None
        self._stamp = _stamp(item.files) if on_disk else None

    def finished(self, recording: str | None = None) -> dict[str, Any] | None:
        """The summary of the same job done earlier, if its files are all there, edited or not.

        Without the hash of the recording, it is known by its size and date.
        """
        receipt = self._read()
        known = self._stamp is not None and receipt.stamp == self._stamp
        if self._destination.overwrite or not (recording or known):
            return None
        job = self._job(recording or receipt.recording)
        for format, path in self.paths.items():
            versions = receipt.written.get(format)
            if not (versions and path.is_file()):
                return None
            if (_version_on_disk(path, versions) or versions[-1]).job != job:
                return None
        if recording and self._stamp and not known:  # It was copied or touched.
            self._save(replace(receipt, stamp=self._stamp, recording=recording))
        return receipt.summaries.get(job)

    def check(self, recording: str) -> None:
        """Refuse unless every file is new, or is ours and untouched."""
        receipt, item = self._read(), self.item
        for format, path in self.paths.items():
            if not path.exists():
                continue
            if path.is_dir():
                raise SatError(f"{path}: is a folder")
            if _is_among(path, item.files):
                raise SatError(f"{path}: is the recording itself; choose another -o")
            if self._destination.overwrite:
                continue
            if _is_among(path, item.options.files.values()):
                raise SatError(f"{path}: is an input of this run; {WAY_OUT}")
            ours = _version_on_disk(path, receipt.written.get(format, []))
            if not ours:
                cause = "has been edited" if format in receipt.written else "already exists"
                raise SatError(f"{path}: {cause}; {WAY_OUT}")
            if ours.recording != recording and (not ours.origin or ours.origin != self._origin):
                raise SatError(f"{path}: was made from another recording; {WAY_OUT}")

    def write(
        self,
        transcript: Transcript,
        recording: str,
        summary: dict[str, Any],
        audio: Samples | None = None,
        draft: bool = False,  # A draft never counts as finished.
    ) -> None:
        """The receipt goes first, so that a kill at any moment leaves only files that it lists."""
        transcript = replace(transcript, id=self.item.id or transcript.id)
        contents = {format: transcript.render(format, audio) for format in self.paths}
        self.check(recording)  # Again: somebody may have been editing while we worked.
        receipt = self._read()
        job = "draft" if draft else self._job(recording)
        written = dict(receipt.written)
        for format, content in contents.items():
            old = _version_on_disk(self.paths[format], written.get(format, []))
            new = Written(_hash(content), job, recording, self._origin)
            written[format] = [old, new] if old else [new]
        jobs = {version.job for versions in written.values() for version in versions}
        summaries = {j: s for j, s in (receipt.summaries | {job: summary}).items() if j in jobs}
        self._save(Receipt(VERSION, self._stamp, recording, written, summaries))
        for format, content in contents.items():
            write_atomic(self.paths[format], content)

    def _job(self, recording: str) -> str:
        options, with_words = self.item.options, self._destination.with_words
        files = _stamp(options.files.values())
        return digest(recording, with_words, options.settings(with_words), files, self.item.id)

    def _read(self) -> Receipt:
        try:
            receipt = msgspec.convert(json.loads(self._receipt_path.read_bytes()), Receipt)
        except (FileNotFoundError, ValueError):
            return Receipt()  # Then no file is ours, and all are safe.
        if receipt.version > VERSION:
            raise SatError(f"{self._receipt_path}: written by a newer sat; upgrade")
        return receipt

    def _save(self, receipt: Receipt) -> None:
        write_atomic(self._receipt_path, json.dumps(asdict(receipt)))


def _version_on_disk(path: Path, versions: list[Written]) -> Written | None:
    content = _hash(path.read_bytes()) if versions and path.is_file() else None
    return next((version for version in reversed(versions) if version.content == content), None)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _stamp(paths: Iterable[Path]) -> str:
    """Changes when one of these files does, or a file in one of these folders."""
    files = [
        file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    stats = [(os.path.realpath(file), file.stat()) for file in files if file.is_file()]
    return digest([(path, stat.st_size, stat.st_mtime_ns) for path, stat in stats])


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    return any(other.exists() and path.samefile(other) for other in others)
