"""Which of a recording's files a job has made, may replace, or must keep a copy of.

Their receipt says from which recording and with which settings each was written.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kaldi_stage.types import Samples
from sat import progress
from sat.audio.finder import remember_recording
from sat.batch.plan import Item
from sat.batch.report import Row, describe, impersonal
from sat.errors import SatError
from sat.files import check_writable, file_hash
from sat.formats import is_export, native, render_at
from sat.layout.style import PLAIN, Style
from sat.runtime.state import digest
from sat.store.receipts import Exports, Written
from sat.store.transactions import Transaction, recover, transaction
from sat.store.writer import export
from sat.transcript import Transcript

WAY_OUT = "choose another -o, or pass --overwrite, which keeps a copy"


@dataclass(frozen=True)
class Destination:
    folder: Path
    formats: tuple[str, ...]
    with_words: bool = True
    overwrite: bool = False
    style: Style = PLAIN


class Outputs:
    """The files of one recording. Making this proves that their folder can be written to."""

    def __init__(self, item: Item, destination: Destination) -> None:
        self.item, self._where = item, destination
        self._stem = destination.folder / item.place
        check_writable(self._stem.parent)
        recover(self._stem.parent)
        self._exports = Exports(self._stem)
        paths = (self._exports.paths[format] for format in destination.formats)
        self.names = tuple(path.relative_to(destination.folder).as_posix() for path in paths)
        self._stamp = _stamp(item.files) if item.origin else None
        self._sources = [*item.files, *item.options.private_files]

    def finished(self, recording: str | None = None, audio: Samples | None = None) -> Row | None:
        """The row of the same job done earlier, edited since or not. None if there is work to do.

        Files that it lacks, or has in another style, are written from its JSON. Without the hash
        of the recording, that is known by its size and date.
        """
        exports, receipt = self._exports, self._exports.receipt
        known = self._stamp is not None and receipt.stamp == self._stamp
        if self._where.overwrite or not (recording or known):
            return None
        made = self._made(recording or receipt.recording)
        stored = exports.last("json")
        has_json = stored.job == made.job if stored else self._has_json_of(made)
        if has_json and not exports.untouched("json"):
            made = replace(made, edits=exports.hash("json"))
        due = [format for format in self._where.formats if self._is_due(format, made, has_json)]
        if due and (not has_json or ("html" in due and audio is None)):
            return None
        summary = dict(receipt.figures.get(made.job, {}))
        try:
            summary |= describe(native.load(exports.paths["json"])) if has_json else {}
        except SatError as error:
            raise SatError(f"{error}; mend it, or pass --overwrite to transcribe again") from None
        if not known or receipt.job != made.job or (has_json and not stored):
            with self._writing() as change:
                if has_json and not stored:  # With no hash, it never counts as untouched.
                    self._exports.receipt.written["json"] = [made]
                self._exports.write(change, {}, self._sources, **self._asked(made))
        self._remember(made)
        changed = bool(due) and self._export(due, audio)
        return Row(self.item.name, "done" if changed else "skipped", self.names, summary)

    def check(self, recording: str) -> None:
        """Refuse before the work what `write` would refuse after it."""
        made, receipt = self._made(recording), self._exports.receipt
        is_own = receipt.recording == recording or receipt.origin == (self.item.origin or "")
        if is_own and receipt.job != made.job:  # Should this job fail, the files are outdated.
            with self._writing() as change:
                self._exports.write(change, {}, self._sources, job=made.job)
        self._irreplaceable(made)

    def write(
        self,
        transcript: Transcript,
        recording: str,
        summary: dict[str, Any],
        audio: Samples | None = None,
        unrefined: bool = False,  # Such a transcript never counts as finished.
    ) -> None:
        transcript = replace(transcript, id=self.item.id or transcript.id)
        made, style = self._made(recording), self._where.style
        version = replace(made, job="draft") if unrefined else made
        contents = {
            format: (
                render_at(self._exports.paths[format], transcript, format, style, audio),
                version.styled(format, style),
            )
            for format in self._where.formats
        }
        with self._writing() as change:
            exports, backup = self._exports, self._irreplaceable(made)
            jobs = {each.job for versions in exports.receipt.written.values() for each in versions}
            figures = {job: own for job, own in exports.receipt.figures.items() if job in jobs}
            figures[made.job] = impersonal(summary)
            fields = self._asked(made) | {"figures": figures}
            exports.write(change, contents, self._sources, backup, **fields)
        self._remember(made)
        if not unrefined and (left := ", ".join(path.name for path in exports.outdated())):
            with progress.recording():
                progress.notice(f"{self._stem.parent}: from an earlier run, and left as is: {left}")

    @contextmanager
    def _writing(self) -> Iterator[Transaction]:
        """Lock the folder and look at it afresh: somebody may have edited while we worked."""
        with transaction([self._stem.parent]) as change:
            self._exports = Exports(self._stem)
            yield change

    def _remember(self, made: Written) -> None:
        if self.item.origin and self._exports.last("json"):
            files = self.item.files
            remember_recording(self._stem.parent, files, None if files[1:] else made.recording)

    def _has_json_of(self, made: Written) -> bool:
        """Whether a JSON that has no receipt, as from the server, was made by this very job."""
        with suppress(SatError):
            found = native.load(self._exports.paths["json"])
            settings = {k: v for k, v in found.run.settings.items() if k not in ("sat", "tracks")}
            same = settings in self.item.options.accepted_settings(made.with_words)
            return same and found.source is not None and found.source.sha256 == made.recording
        return False

    def _is_due(self, format: str, made: Written, has_json: bool) -> bool:
        last = self._exports.last(format)
        if format == "json":
            return not has_json
        if not last or last.job != made.job:
            return True
        behind = has_json and last.edits != made.edits and self._exports.untouched(format)
        return bool(behind or last.style != made.styled(format, self._where.style).style)

    def _export(self, formats: list[str], audio: Samples | None) -> bool:
        """Write these from the stored transcript, and say whether any file has changed."""
        exports, file = self._exports, self._exports.paths["json"]
        for format in (format for format in formats if exports.paths[format].exists()):
            self._check_place(path := exports.paths[format])
            if not exports.last(format) and not is_export(path, native.load(file), format):
                raise SatError(f"{path}: already exists; move it, or use `sat export`")
        before = [exports.hash(format) for format in formats]
        written = export(file, formats, style=self._where.style, audio=audio)
        return before != [file_hash(path) for path in written]

    def _irreplaceable(self, made: Written) -> list[str]:
        """The formats whose files can't be made again. Most are in the way of a job not told to."""
        backup, same_path = [], self._exports.receipt.origin == (self.item.origin or "")
        for format in self._where.formats:
            path, ours = self._exports.paths[format], self._exports.untouched(format)
            if not path.exists():
                continue
            is_input = self._check_place(path)
            if not ours or ours.edits:
                cause = "has been edited" if self._exports.last(format) else "already exists"
            elif ours.recording != made.recording and not same_path:
                cause = "was made from another recording"
            elif ours.with_words and not made.with_words and format != "rttm":
                cause = "holds words, which `sat diarize` would erase"
            else:
                cause = None
            if cause and not self._where.overwrite:
                raise SatError(f"{path}: {cause}; {WAY_OUT}")
            if cause or is_input or (ours and ours.recording != made.recording):
                backup.append(format)
        return backup

    def _check_place(self, path: Path) -> bool:
        """Refuse what is no output's place. Says whether an option names the file."""
        if path.is_dir():
            raise SatError(f"{path}: is a folder")
        if _is_among(path, self.item.files):
            raise SatError(f"{path}: is the recording itself; choose another -o")
        is_input = _is_among(path, self.item.options.files.values())
        if is_input and not self._where.overwrite:
            raise SatError(f"{path}: is an input of this run; {WAY_OUT}")
        return is_input

    def _made(self, recording: str) -> Written:
        item, with_words = self.item, self._where.with_words
        files, stored = _stamp(item.options.files.values()), self._exports.receipt.written
        accepted = item.options.accepted_settings(with_words)
        jobs = [digest(recording, with_words, settings, files, item.id) for settings in accepted]
        done = [own[-1].job for own in stored.values() if own[-1].job in jobs]
        job = done[0] if done and not self._where.overwrite else jobs[0]
        return Written(recording, job, with_words=with_words)

    def _asked(self, made: Written) -> dict[str, Any]:
        """What the receipt remembers of the latest job."""
        known = {"stamp": self._stamp, "origin": self.item.origin, "naming": self.item.naming}
        return known | {"recording": made.recording, "job": made.job}


def _stamp(paths: Iterable[Path]) -> str:
    """Changes when one of these files does, or a file in one of these folders."""
    files = [
        file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    stats = [(os.path.realpath(file), file.stat()) for file in files if file.is_file()]
    return digest([(path, stat.st_size, stat.st_mtime_ns) for path, stat in stats])


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    return any(other.exists() and path.samefile(other) for other in others)
