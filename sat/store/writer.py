"""The one way to change stored transcripts. Their untouched exports follow.

with editing(files) as edit:
    for file in files:
        edit.save(file, edit.load(file).rename(names))
"""

import glob
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from kaldi_stage.types import Samples
from sat import progress
from sat.audio.finder import find_recording, remember_recording
from sat.errors import SatError
from sat.files import file_hash
from sat.formats import is_export, render, render_at
from sat.formats.imports.transcripts import load
from sat.layout.style import PLAIN, Style
from sat.store import reports, tables
from sat.store.folders import own_file, stem_of
from sat.store.receipts import Exports, Written, beside
from sat.store.transactions import Transaction, content_hash, transaction
from sat.transcript import Transcript


class Edit:
    """Changes to transcripts whose folders are locked. Save each file at most once."""

    def __init__(self, change: Transaction) -> None:
        self._change = change
        self._hashes: dict[Path, str] = {}
        self._loaded: dict[Path, Transcript] = {}
        self.changed: dict[Path, Transcript | None] = {}  # None for one that has left its place
        self.written: list[Path] = []

    def hash(self, file: Path) -> str:
        """Of the file when it was first looked at. If that changes, the edit fails."""
        if file not in self._hashes:
            self._hashes[file] = file_hash(file)
        return self._hashes[file]

    def load(self, file: Path) -> Transcript:
        if file not in self._loaded:
            self.hash(file)
            self._loaded[file] = load(file)
        return self._loaded[file]

    def save(
        self, file: Path, transcript: Transcript, *, backup: bool = False, exports: bool = True
    ) -> str:
        """Store a transcript, and return its hash. Another tool's file gets a JSON beside it.

        `backup` is for a change that no command undoes. Without `exports`, call `refresh` later.
        """
        if (own := own_file(file)) != file:
            if own.exists():
                raise SatError(f"{file}: has been imported as {own.name}; change that")
            self.changed[file] = None
        content, earlier = render(transcript, "json"), self.hash(own)
        if exports:
            before = self.load(own) if earlier else transcript
            self._follow(own, transcript, before, content_hash(content))
        self._change.write(own, content, earlier, [file, *transcript.inputs], backup)
        self.written.append(own)
        return content_hash(content)

    def refresh(self, file: Path, before: Transcript) -> None:
        """Have the exports follow a JSON that has been replaced already. It held `before`."""
        self._follow(file, self.load(file), before, self.hash(file))

    def move(self, file: Path, new: Path) -> None:
        """Give a transcript, its exports and its backups another stem, which must be unused."""
        old, moved, transcript = beside(file), beside(new), self.load(file)
        own = {*belongings(file), *(old.paths[f] for f in old.paths if f == "json" or old.last(f))}
        for path in [*own, *backups(file)]:
            target = new.with_name(new.stem + path.name[len(file.stem) :])
            target = {file: new, old.receipt_path: moved.receipt_path}.get(path, target)
            if target.exists() and (path != old.receipt_path or target.samefile(path)):
                raise SatError(f"{target.name}: already exists; choose another name")
            content = path.read_bytes()
            self._change.write(target, content, file_hash(target), [path])
            self._change.write(path, None, content_hash(content))
        self.changed |= {file: None, new: transcript}

    def _follow(self, file: Path, transcript: Transcript, before: Transcript, stored: str) -> None:
        exports, contents = beside(file), {}
        made = _provenance(exports, before, file, stored)
        for format, path in exports.paths.items():
            if format == "json" or not exports.hash(format):
                continue
            style = exports.style(format)
            if exports.is_ours(format, before, made.recording):
                content = render_at(path, transcript, format, style)
                contents[format] = content, made.styled(format, style)
            elif not self.hash(file) or path.absolute() in transcript.inputs:
                continue  # The transcript is new, or this change came from that very file.
            elif not is_export(path, transcript, format, style):
                progress.notice(
                    f"{path} differs from the transcript, so it is left as it is;"
                    f" `sat export --format {format}` writes it again."
                )
        self.changed[file] = transcript
        self.written += exports.write(self._change, contents, [file, *transcript.inputs])


@contextmanager
def editing(files: Iterable[Path]) -> Iterator[Edit]:
    """Lock these transcripts against every other command and server, and change all or none.

    Nothing changes until the block ends. Others wait meanwhile, so run no model in it.
    """
    files = list(files)
    for file in files:
        if not file.parent.is_dir():
            raise SatError(f"{file}: No such file or directory")
    above = sorted({folder for file in files for folder in _absolute(file).parents})
    with_table, with_report = [*filter(tables.exists, above)], [*filter(reports.exists, above)]
    homes = [path.parent for file in files for path in (file, file.resolve())]
    with transaction([*homes, *with_table, *with_report]) as change:
        yield (edit := Edit(change))
        changed = {_absolute(file): transcript for file, transcript in edit.changed.items()}
        for folder in with_report if changed else ():
            edit.written += reports.refresh(change, folder, changed)
        for folder in with_table if changed else ():
            edit.written += tables.refresh(change, folder, changed)


def export(
    file: Path,
    formats: Collection[str],
    *,
    folder: Path | None = None,
    style: Style = PLAIN,
    audio: Path | Samples | None = None,
) -> list[Path]:
    """Write the transcript that is stored in `file` in each format, beside it or in `folder`.

    All are written or none. A file in the way that sat can't make again is copied first.
    """
    stem, stored, transcript = (folder or file.parent) / stem_of(file), file_hash(file), load(file)
    paths = Exports(stem).paths  # A page's sound takes long to pack, so the lock comes after.
    if own_file(file) != file and any(paths[f].resolve() == file.resolve() for f in formats):
        raise SatError(f"{file}: is the transcript itself; choose another folder with -o")
    rendered = {f: render_at(paths[f], transcript, f, style, audio) for f in formats}
    given = audio if isinstance(audio, Path) else None
    sounds = find_recording(transcript, given) if {"html", "json"} & {*formats} else ()
    if given or "json" in formats:
        remember_recording(stem.parent if "json" in formats else file.parent, sounds)
    with transaction([stem.parent]) as change:
        if file_hash(file) == stored:
            exports = Exports(stem)
            made = _provenance(exports, transcript, file, stored)
            own = [f for f in formats if f != "json"]  # A copy of the JSON is a transcript itself.
            contents = {
                f: (rendered[f], made.styled(f, style) if f in own else None) for f in formats
            }
            backup = {*formats} - {f for f in own if exports.is_ours(f, transcript, made.recording)}
            sources = [file, given, *(sounds if "html" in formats else ())]
            return exports.write(change, contents, sources, backup)
    return export(file, formats, folder=folder, style=style, audio=audio)  # It has been edited.


def belongings(file: Path) -> list[Path]:
    """A transcript's untouched exports, and their receipt."""
    exports, transcript = beside(file), load(file)
    recording = _provenance(exports, transcript, file, "").recording
    own = [p for name, p in exports.paths.items() if exports.is_ours(name, transcript, recording)]
    return [path for path in (*own, exports.receipt_path) if path != file and path.is_file()]


def backups(file: Path) -> list[Path]:
    """The copies that earlier commands kept of a transcript and its exports."""
    names = {path.name for path in beside(file).paths.values()}
    found = file.parent.glob(f"{glob.escape(file.stem)}.*.bak*")
    return sorted(path for path in found if path.stem in names)


def _absolute(file: Path) -> Path:
    return Path(os.path.abspath(file))  # noqa: PTH100 (it drops `..`, but follows no link)


def _provenance(exports: Exports, transcript: Transcript, file: Path, stored: str) -> Written:
    """What an export comes from, when the transcript's `file` has the hash `stored`."""
    source, own = transcript.source, own_file(file).resolve()
    is_beside = exports.paths["json"].resolve() == own
    job = exports.last("json") if is_beside else None
    if job and (not source or job.recording == source.sha256):
        return replace(job, edits="" if job.content == stored else stored)
    # Without a recording it goes by its path. Exports beside it need none, and so survive a move.
    address = content_hash(os.fsencode(own))
    earlier = {each.recording for versions in exports.receipt.written.values() for each in versions}
    place = "beside" if is_beside and address not in earlier else address
    return Written(source.sha256 if source else place, "", stored, bool(transcript.words))
