"""The exports that lie beside a transcript, and writing them without losing anybody's work.

A receipt in a hidden folder says what sat last wrote under one stem, from what and in which style.
It holds hashes and numbers, never names or words.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from sat import progress
from sat.errors import SatError
from sat.files import Sources, Stamp, StrPath, stamp_of, write_together
from sat.formats import FORMATS, format_of, identified, is_export, native, render
from sat.layout.style import PLAIN, Style
from sat.transcript import Transcript

if TYPE_CHECKING:
    from kaldi_stage.types import Samples

VERSION = 2
_is_file = os.path.isfile  # Unlike a Path's method, it allows a name that is too long to exist.


@dataclass(frozen=True)
class Written:
    """One version of one file. All but the style are hashes."""

    recording: str  # its content
    job: str = ""  # the recording and the settings, if a job made the transcript
    origin: str | None = None  # the recording's path
    edits: str = ""  # the transcript's JSON, if it was no longer as the job made it
    with_words: bool = True
    content: str = ""
    style: dict[str, Any] = field(default_factory=dict)

    def styled(self, format: str, style: Style) -> Written:
        return replace(self, style=dict(style.keywords()) if FORMATS[format].styled else {})


@dataclass(frozen=True)
class Receipt:
    version: int = VERSION
    stamp: str | None = None  # While the recording has this stamp, its content is `recording`.
    recording: str = ""
    origin: str | None = None
    job: str = ""  # the last one that was asked for
    naming: int = 0  # which of its possible ids the recording has
    figures: dict[str, dict[str, Any]] = field(default_factory=dict)  # by job
    # By format, latest last. The one before is listed too, in case the write never happened.
    written: dict[str, list[Written]] = field(default_factory=dict)


def read_receipt(stem: Path) -> Receipt:
    path = _receipt_path(stem)
    try:
        receipt = msgspec.json.decode(path.read_bytes(), type=Receipt)
    except (OSError, msgspec.DecodeError, UnicodeError):
        return Receipt()  # Then no file is ours, and all are safe.
    if receipt.version > VERSION:
        raise SatError(f"{path}: written by a newer sat; upgrade")
    return receipt


def _receipt_path(stem: Path) -> Path:
    return stem.parent / ".sat" / f"{stem.name}.receipt"


class Exports:
    """The files that share a stem, such as `out/talk`, as they are when this is made."""

    def __init__(self, stem: Path) -> None:
        self.paths = {name: stem.with_name(stem.name + f.suffix) for name, f in FORMATS.items()}
        self.receipt_path, self.receipt = _receipt_path(stem), read_receipt(stem)
        self._hashes: dict[str, str] = {}

    def hash(self, format: str) -> str:
        if format not in self._hashes:
            path = self.paths[format]
            self._hashes[format] = content_hash(path.read_bytes()) if _is_file(path) else ""
        return self._hashes[format]

    def untouched(self, format: str) -> Written | None:
        """What sat wrote, if the file still holds just that."""
        versions = reversed(self.receipt.written.get(format, []))
        return next((each for each in versions if each.content == self.hash(format)), None)

    def last(self, format: str) -> Written | None:
        """What sat wrote, if the file is there, though it may have been edited since."""
        versions = self.receipt.written.get(format)
        if not versions or not _is_file(self.paths[format]):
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

    def render(
        self,
        transcript: Transcript,
        format: str,
        style: Style,
        audio: StrPath | Samples | None = None,
    ) -> bytes:
        path = self.paths[format]
        if format == "html" and audio is None:
            from sat.editor.sound import find_audio

            audio = find_audio(transcript, [path])
        return render(identified(transcript, path, format), format, audio, style)

    def write(
        self,
        contents: Mapping[str, tuple[bytes, Written | None]],
        sources: Sources,
        keep: Collection[str] = (),
        **changes: Any,
    ) -> list[Path]:
        """Write these formats, all or none, and copy those in `keep`. `changes` are the receipt's.

        The receipt goes first, so that a kill at any moment leaves only files that it lists.
        """
        written = dict(self.receipt.written)
        for format, (content, version) in contents.items():
            if version:
                new = replace(version, content=content_hash(content))
                written[format] = [*filter(None, [self.untouched(format)]), new]
        receipt = replace(self.receipt, version=VERSION, written=written, **changes)
        files = {self.paths[format]: content for format, (content, _) in contents.items()}
        listed = {self.receipt_path: msgspec.json.encode(receipt)} if written else {}
        write_together(listed | files, sources=sources, keep=[self.paths[name] for name in keep])
        self.receipt, self._hashes = receipt, {}
        return list(files)

    def adopt(self, format: str, made: Written, sources: Sources) -> None:
        """List a file that is there already. With no hash, it never counts as untouched."""
        self.receipt = replace(self.receipt, written=self.receipt.written | {format: [made]})
        self.write({}, sources)


def export(
    transcript: Transcript,
    file: Path,
    formats: Iterable[str],
    *,
    folder: Path | None = None,
    style: Style = PLAIN,
    audio: Path | None = None,
) -> list[Path]:
    """Write the transcript that is stored in `file` in each format, beside it or in `folder`.

    All are written or none. A file in the way that sat can't make again is copied first.
    """
    exports = Exports((folder or file.parent) / file.stem)
    made = _made(exports, transcript, file, content_hash(file.read_bytes()))
    contents = {
        format: (
            exports.render(transcript, format, style, audio),
            None if format == "json" else made.styled(format, style),
        )
        for format in formats
    }
    keep = [
        format
        for format in contents
        if format == "json" or not exports.is_ours(format, transcript, made.recording)
    ]
    return exports.write(contents, [file, audio, *sounds(transcript, contents)], keep)


def save(
    transcript: Transcript,
    file: Path,
    before: Transcript | None = None,
    *,
    keep: bool = False,
    stamp: Stamp | None = None,
) -> list[Path]:
    """Store a changed transcript in `file`, and refresh its untouched exports, each in its style.

    All are written or none; an edited export is left, with a notice. `before` is what `file` holds
    now, if the caller has it. `keep` copies that first, for a change that can't be undone.
    If `file` no longer has the `stamp` that it was read with, nothing is written.
    """
    exports, stored = beside(file), render(transcript, "json")
    before = before or (native.load(file) if file.exists() else transcript)
    contents = _refreshed(exports, transcript, before, content_hash(stored))
    contents["json"] = stored, None  # Last, so that a run that is killed can be repeated.
    if stamp and not (file.exists() and stamp_of(file.stat()) == stamp):
        raise SatError(f"{file}: was changed meanwhile by another program; run this again")
    return exports.write(contents, [file], ["json"] if keep else [])


def refresh(file: Path, before: Transcript | None = None) -> list[Path]:
    """The second half of `save`, for a `file` that has been replaced. Earlier, it held `before`."""
    exports, transcript = beside(file), native.load(file)
    contents = _refreshed(exports, transcript, before or transcript, exports.hash("json"))
    return exports.write(contents, [file])


def beside(file: Path) -> Exports:
    """The exports of the transcript that is stored in `file`."""
    exports = Exports(file.with_suffix(""))
    exports.paths = {name: path for name, path in exports.paths.items() if path != file}
    exports.paths["json"] = file
    return exports


def belongings(file: Path) -> list[Path]:
    """What should move with a transcript's file: its untouched exports, and their receipt."""
    exports, transcript = beside(file), native.load(file)
    recording = _made(exports, transcript, file, "").recording
    own = [p for name, p in exports.paths.items() if exports.is_ours(name, transcript, recording)]
    return [path for path in (*own, exports.receipt_path) if path != file and _is_file(path)]


def _refreshed(
    exports: Exports, transcript: Transcript, before: Transcript, stored: str
) -> dict[str, tuple[bytes, Written | None]]:
    made = _made(exports, before, exports.paths["json"], stored)
    contents: dict[str, tuple[bytes, Written | None]] = {}
    for format, path in exports.paths.items():
        if format == "json" or not _is_file(path):
            continue
        style = exports.style(format)
        if exports.is_ours(format, before, made.recording):
            content = exports.render(transcript, format, style)
            contents[format] = content, made.styled(format, style)
        elif not is_export(path, transcript, format, style):
            progress.notice(
                f"{path} differs from the transcript, so it is left as it is;"
                f" `sat export --format {format}` writes it again."
            )
    return contents


def is_outdated(path: Path) -> bool:
    """Whether a job wrote this file, and other settings have been asked for its recording since."""
    with suppress(SatError):
        stem = path.name[: -len(FORMATS[format_of(path)].suffix)]
        return bool(stem) and path in Exports(path.with_name(stem)).outdated()
    return False


def sounds(transcript: Transcript, formats: Collection[str]) -> list[Path]:
    """The recording, where a page will carry its sound."""
    if "html" not in formats:
        return []
    from sat.editor.sound import find_audio

    found = find_audio(transcript, [])
    return [found] if isinstance(found, Path) else list(found or ())


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _made(exports: Exports, transcript: Transcript, file: Path, content: str) -> Written:
    """What an export comes from, when the transcript's `file` has this content."""
    source, address = transcript.source, os.path.realpath(file)
    stored = exports.last("json") if os.path.realpath(exports.paths["json"]) == address else None
    if stored and (not source or stored.recording == source.sha256):
        return replace(stored, edits="" if stored.content == content else content)
    recording = source.sha256 if source else content_hash(os.fsencode(address))
    return Written(recording, edits=content, with_words=bool(transcript.words))
