"""The CSV of many transcripts: one table, with the file in its first column."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from sat import progress
from sat.errors import SatError
from sat.files import Sources
from sat.formats import csv
from sat.formats.imports.transcripts import load
from sat.layout.style import Style
from sat.store.folders import Stored, in_folder
from sat.store.receipts import Exports, Written
from sat.store.transactions import Transaction, transaction
from sat.transcript import Transcript

STEM = "transcripts"
_OF_FOLDER, _OF_OTHERS = "its folder", "other files"  # what a table's receipt says it is made from
_ROWS_OF_A_FILE = re.compile(rb'("(?:[^"]|"")*"|[^,]*),.*\n(?:\1,.*\n)*')


def rows_of(transcript: Transcript, stored: Stored, style: Style) -> bytes:
    return _lines((_name(stored), *row) for row in csv.cells(transcript, style))


def dumps(rows: Iterable[bytes]) -> bytes:
    return csv.table([("file", *csv.HEADER)]).encode() + b"".join(rows)


def write(path: Path, content: bytes, sources: Sources, style: Style, *, of_folder: bool) -> Path:
    """`of_folder` says that it holds all the transcripts of its folder, and is to follow them."""
    with transaction([path.parent]) as change:
        exports = Exports(path.with_suffix(""))
        exports.paths["csv"] = path
        earlier = exports.untouched("csv")
        backup = [] if earlier and earlier.recording in (_OF_FOLDER, _OF_OTHERS) else ["csv"]
        made = Written(_OF_FOLDER if of_folder else _OF_OTHERS, style=dict(style.keywords()))
        exports.write(change, {"csv": (content, made)}, sources, backup)
    return path


def exists(folder: Path) -> bool:
    """Whether the folder has a table that follows its transcripts."""
    last = Exports(folder / STEM).last("csv")
    return last is not None and last.recording == _OF_FOLDER


def refresh(
    change: Transaction, folder: Path, changed: Mapping[Path, Transcript | None]
) -> list[Path]:
    """Stage the folder's table. Only transcripts that are newer than it are read."""
    exports = Exports(folder / STEM)
    path, style = exports.paths["csv"], exports.style("csv")
    try:
        if not (made := exports.untouched("csv")):
            raise SatError("it has been edited")
        made_at, read = path.stat().st_mtime_ns, []
        known = {rows[1]: rows[0] for rows in _ROWS_OF_A_FILE.finditer(path.read_bytes())}

        def rows(stored: Stored) -> bytes:
            if not (transcript := changed.get(stored.path)):
                status, key = stored.path.stat(), _lines([[_name(stored)]])[:-2]
                if key in known and max(status.st_mtime_ns, status.st_ctime_ns) < made_at:
                    return known[key]
            read.append(stored.path)
            return rows_of(transcript or load(stored.path), stored, style)

        with progress.watching(Silence()):
            files = {stored.path for stored in in_folder(folder, read_only=True)}
        files |= {file for file in changed if folder in file.parents and not file.exists()}
        files -= {file for file, transcript in changed.items() if not transcript}
        content = dumps(rows(Stored(file, folder)) for file in sorted(files))
    except (SatError, OSError) as error:
        progress.notice(f"{path} is left as it is, with the earlier text: {error}")
        return []
    return exports.write(change, {"csv": (content, made)}, read)


class Silence(progress.Watcher):
    def notice(self, text: str) -> None:
        pass


def _name(stored: Stored) -> str:
    return stored.place.with_suffix("").as_posix()


def _lines(rows: Iterable[Iterable[object]]) -> bytes:
    return csv.table(map(tuple, rows)).removeprefix("\ufeff").encode(errors="backslashreplace")
