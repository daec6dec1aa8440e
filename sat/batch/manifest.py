"""A spreadsheet of recordings, each with its own speaker count and language."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sat import progress
from sat.errors import SatError
from sat.formats.table import Row, read_table
from sat.options import Options
from sat.text.languages import check_language

NUMBERS = ("speakers", "min_speakers", "max_speakers", "track")
HEADINGS = {
    **{name: name for name in (*NUMBERS, "language", "vocabulary", "channels")},
    **dict.fromkeys(("file", "file_name", "filename", "path", "file_path", "audio"), "file"),
    **dict.fromkeys(("num_speakers", "speaker_count", "number_of_speakers"), "speakers"),
    "lang": "language",
}
BLANKS = ("", "-", "auto", "n/a", "na", "nan", "null", "none")


@dataclass(frozen=True)
class Entry:
    file: str  # as written
    changes: Mapping[str, Any]  # fields of Options
    line: int


def read_manifest(path: Path) -> list[Entry]:
    """Every row under the header. One that can't be understood stops the job before it starts."""
    rows = iter(read_table(path, _is_header, ",;\t|"))
    header = next((row.cells for row in rows if _is_header(row.cells)), None)
    if header is None:
        raise SatError(f"{path}: no header row with a column named 'file'")
    columns = [_column(heading) for heading in header]
    for column in filter(None, columns):
        if columns.count(column) > 1:
            raise SatError(f"{path}: more than one column gives {column!r}")
    if ignored := [h for h, column in zip(header, columns, strict=True) if h and not column]:
        progress.notice(f"{path}: columns not used: {', '.join(ignored)}")
    entries = []
    for row in rows:
        if row.cells != header:
            try:
                entries.append(_entry(columns, row, path.parent))
            except SatError as error:
                raise SatError(f"{path}: line {row.line}: {error}") from None
    if not entries:
        raise SatError(f"{path}: lists no recordings")
    return entries


def _is_header(cells: Sequence[str]) -> bool:
    return "file" in map(_column, cells)


def _column(heading: str) -> str | None:
    return HEADINGS.get(re.sub(r"[\s_.-]+", "_", heading.lower()))


def _entry(columns: list[str | None], row: Row, folder: Path) -> Entry:
    if len(row.cells) > len(columns):
        raise SatError("has more cells than the header; quote a name that holds the separator")
    given = {column: cell for column, cell in zip(columns, row.cells, strict=False) if column}
    if any("\n" in cell for cell in given.values()):
        raise SatError("a cell runs over several lines, as when a quote is never closed")
    file = given.pop("file", "").replace("\0", "")
    if not file:
        raise SatError("names no file")
    changes = {name: _value(name, c) for name, c in given.items() if c.lower() not in BLANKS}
    if os.path.isfile(terms := folder / changes.get("vocabulary", "")):  # noqa: PTH113
        changes["vocabulary"] = terms
    Options(**changes)  # Checks them.
    return Entry(file, changes, row.line)


def _value(name: str, cell: str) -> Any:
    if name in NUMBERS:
        with suppress(ValueError):
            if (number := float(cell.replace(",", "."))).is_integer():
                return int(number)
        raise SatError(f"{name} is {cell!r}, which is not a whole number")
    if name == "language":
        return check_language(cell)
    return cell.lower() if name == "channels" else cell
