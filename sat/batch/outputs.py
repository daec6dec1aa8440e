"""Which of a recording's files a job has made, may replace, or must keep a copy of.

Their receipt says from which recording and with which settings each was written.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kaldi_stage.types import Samples
from sat import progress
from sat.batch.plan import Item
from sat.batch.report import Row, describe, impersonal
from sat.errors import SatError
from sat.files import check_writable
from sat.formats import native
from sat.layout.style import PLAIN, Style
from sat.runtime.state import digest
from sat.store.receipts import Exports, Written, content_hash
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
        stored = exports.last("json") or self._adopt(made)
        stored = stored if stored and stored.job == made.job else None
        if stored and not exports.untouched("json"):
            made = replace(made, edits=exports.hash("json"))
        due = [format for format in self._where.formats if self._is_due(format, made, bool(stored))]
        if due and (not stored or ("html" in due and audio is None)):
            return None
        changed = self._export(due, made, audio) if due else False
        if not known or receipt.job != made.job:  # It was copied or touched, or is wanted again.
            self._exports.write({}, self._sources, **self._asked(made))
        summary = dict(receipt.figures.get(made.job, {}))
        with suppress(SatError):  # A slip in editing doesn't undo the work.
            summary |= describe(native.load(exports.paths["json"])) if stored else {}
        return Row(self.item.name, "done" if changed else "skipped", self.names, summary)

    def check(self, recording: str) -> None:
        """Refuse before the work what `write` would refuse after it."""
        made = self._made(recording)
        receipt = self._exports.receipt
        is_own = receipt.recording == recording or receipt.origin == (made.origin or "")
        if is_own and receipt.job != made.job:  # Should this job fail, the files are outdated.
            self._exports.write({}, self._sources, job=made.job)
        self._irreplaceable(made)

    def write(
        self,
        transcript: Transcript,
        recording: str,
        summary: dict[str, Any],
        audio: Samples | None = None,
        draft: bool = False,  # A draft never counts as finished.
    ) -> None:
        transcript = replace(transcript, id=self.item.id or transcript.id)
        made, style = self._made(recording), self._where.style
        version = replace(made, job="draft") if draft else made
        contents = {
            format: (
                self._exports.render(transcript, format, style, audio),
                version.styled(format, style),
            )
            for format in self._where.formats
        }
        exports = self._exports = Exports(self._stem)  # Somebody may have edited while we worked.
        keep = self._irreplaceable(made)
        jobs = {each.job for versions in exports.receipt.written.values() for each in versions}
        figures = {job: own for job, own in exports.receipt.figures.items() if job in jobs}
        figures[made.job] = impersonal(summary)
        exports.write(contents, self._sources, keep, figures=figures, **self._asked(made))
        if not draft and (left := ", ".join(path.name for path in exports.outdated())):
            with progress.recording():
                progress.notice(f"{self._stem.parent}: from an earlier run, and left as is: {left}")

    def _adopt(self, made: Written) -> Written | None:
        """A JSON of this very job that has no receipt, as from the server, counts as edited."""
        with suppress(SatError):
            found = native.load(self._exports.paths["json"])
            settings = {k: v for k, v in found.run.settings.items() if k not in ("sat", "tracks")}
            same = settings == self.item.options.settings(made.with_words)
            if same and found.source and found.source.sha256 == made.recording:
                self._exports.adopt("json", made, self._sources)
                return made
        return None

    def _is_due(self, format: str, made: Written, has_json: bool) -> bool:
        last = self._exports.last(format)
        if not last or last.job != made.job:
            return True
        behind = has_json and last.edits != made.edits and self._exports.untouched(format)
        return format != "json" and bool(
            behind or last.style != made.styled(format, self._where.style).style
        )

    def _export(self, formats: list[str], made: Written, audio: Samples | None) -> bool:
        """Write these from the stored transcript, and say whether any file has changed."""
        exports, file, style = self._exports, self._exports.paths["json"], self._where.style
        transcript = native.load(file)
        if transcript.source and self.item.origin:  # ELAN's file links to the recording.
            source = replace(transcript.source, path=self.item.files[0].absolute())
            transcript = replace(transcript, source=source)
        contents, keep = {}, []
        for format in formats:
            path = exports.paths[format]
            if path.exists():
                self._check_place(path)
                if not exports.is_ours(format, transcript, made.recording):
                    if not exports.last(format):
                        raise SatError(f"{path}: already exists; move it, or use `sat export`")
                    keep.append(format)
            content = exports.render(transcript, format, style, audio)
            contents[format] = content, made.styled(format, style)
        changed = any(content_hash(new) != exports.hash(f) for f, (new, _) in contents.items())
        exports.write(contents, [*self._sources, file], keep)
        return changed

    def _irreplaceable(self, made: Written) -> list[str]:
        """The formats whose files can't be made again. Most are in the way of a job not told to."""
        keep = []
        for format in self._where.formats:
            path, ours = self._exports.paths[format], self._exports.untouched(format)
            if not path.exists():
                continue
            is_input = self._check_place(path)
            if not ours or ours.edits:
                cause = "has been edited" if self._exports.last(format) else "already exists"
            elif ours.recording != made.recording and ours.origin != (made.origin or ""):
                cause = "was made from another recording"
            elif ours.with_words and not made.with_words and format != "rttm":
                cause = "holds words, which `sat diarize` would erase"
            else:
                cause = None
            if cause and not self._where.overwrite:
                raise SatError(f"{path}: {cause}; {WAY_OUT}")
            if cause or is_input or (ours and ours.recording != made.recording):
                keep.append(format)
        return keep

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
        settings, files = item.options.settings(with_words), _stamp(item.options.files.values())
        job = digest(recording, with_words, settings, files, item.id)
        return Written(recording, job, item.origin, with_words=with_words)

    def _asked(self, made: Written) -> dict[str, Any]:
        """What the receipt remembers of the latest job."""
        known = {"stamp": self._stamp, "origin": made.origin, "naming": self.item.naming}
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
