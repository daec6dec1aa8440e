"""The CSV of many transcripts: one table, with the file in its first column."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from sat import progress
from sat.errors import SatError
from sat.files import Sources
from sat.formats import csv, native
from sat.layout.style import Style
from sat.store.receipts import Exports, Written
from sat.study.folders import Stored, in_folder
from sat.transcript import Transcript

STEM = "transcripts"
_OF_FOLDER, _OF_OTHERS = "its folder", "other files"  # what a table's receipt says it is made from

Rows = list[Sequence[object]]


def rows_of(transcript: Transcript, stored: Stored, style: Style) -> Rows:
    name = stored.place.with_suffix("").as_posix()
    return [(name, *row) for row in csv.cells(transcript, style)]


def dumps(tables: Iterable[Rows]) -> bytes:
    text = csv.table([("file", *csv.HEADER), *(row for rows in tables for row in rows)])
    return text.encode(errors="backslashreplace")


def write(path: Path, content: bytes, sources: Sources, style: Style, *, of_folder: bool) -> Path:
    """`of_folder` says that it holds all the transcripts of its folder, and is to follow them."""
    exports = Exports(path.with_suffix(""))
    exports.paths["csv"] = path
    earlier = exports.untouched("csv")
    keep = [] if earlier and earlier.recording in (_OF_FOLDER, _OF_OTHERS) else ["csv"]
    made = Written(_OF_FOLDER if of_folder else _OF_OTHERS, style=dict(style.keywords()))
    exports.write({"csv": (content, made)}, sources, keep)
    return path


def refresh(changed: Iterable[Path]) -> list[Path]:
    """Write again the table of each folder that holds one of these transcripts, if it has one."""
    written = []
    for folder in sorted({parent for path in changed for parent in path.absolute().parents}):
        exports = Exports(folder / STEM)
        path, last, style = exports.paths["csv"], exports.last("csv"), exports.style("csv")
        if not last or last.recording != _OF_FOLDER:
            continue
        try:
            if not exports.untouched("csv"):
                raise SatError("it has been edited")
            files = in_folder(folder)
            content = dumps(rows_of(native.load(each.path), each, style) for each in files)
            sources = [each.path for each in files]
            written.append(write(path, content, sources, style, of_folder=True))
        except SatError as error:
            progress.notice(f"{path} is left as it is, with the earlier text: {error}")
    return written
