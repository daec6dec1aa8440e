"""The one reader of tables, as a spreadsheet saves them or a person types them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from sat.errors import SatError
from sat.files import read_text

SEPARATORS = "\t;|,"  # Ties go to the earliest: names and decimals hold commas, but seldom tabs.
Fits = Callable[[Sequence[str]], object]


@dataclass(frozen=True)
class Row:
    line: int  # where it starts, from 1
    cells: tuple[str, ...]  # stripped, without the empty ones at the end
    separator: str = ","


def read_table(path: Path, fits: Fits | None = None, separators: str = SEPARATORS) -> list[Row]:
    """Every row that isn't empty, titles and headers too: only the caller can tell those from data.

    The separator is the one with which the most rows pass `fits`, which by default asks for two
    cells or more. A space among `separators` stands for any run of white space.
    """
    text = normalize("NFC", read_text(path)).replace("\ufeff", "")  # Joined files keep their marks.
    if hint := re.match(r'"?sep=(.)"?\1*\n', text, re.IGNORECASE):  # Excel's way to name it.
        text, separators = text[hint.end() - 1 :], hint[1]
    tables, errors = [], []
    for separator in [each for each in separators if each in text or each == separators[0]]:
        try:
            tables.append(_rows(text, separator))
        except csv.Error as error:
            errors.append(error)
    if not tables:
        raise SatError(f"{path}: is not a table: {errors[0]}")
    return _without_margin(max(tables, key=lambda rows: _merit(_without_margin(rows), fits)))


def _rows(text: str, separator: str) -> list[Row]:
    if separator == " ":
        text = re.sub(r"[^\S\n]+", " ", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    for found in reader:
        cells = [cell.strip() for cell in found]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, tuple(cells), separator))
        line = reader.line_num + 1
    return rows


def _without_margin(rows: list[Row]) -> list[Row]:
    """A sheet's table need not start in its first column."""
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [replace(row, cells=row.cells[margin:]) for row in rows] if margin else rows


def _merit(rows: list[Row], fits: Fits | None) -> tuple[int, int]:
    """How many rows fit, and how many of those are of one width."""
    fitting = [row.cells for row in rows if (fits(row.cells) if fits else len(row.cells) > 1)]
    return len(fitting), max(Counter(map(len, fitting)).values(), default=0)
