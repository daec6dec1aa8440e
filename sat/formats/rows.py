"""What RTTM, STM and UEM share: one record a line, with times in seconds."""

import math
import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from unicodedata import normalize

from sat.errors import SatError
from sat.files import read_text

Row = tuple[str, list[str]]  # "file: line N", fields

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


def read_rows(path: Path) -> Iterator[Row]:
    """Every line that should be a record: not blank, a comment, or a title above the records."""
    # Files joined with `cat` keep their byte-order marks.
    lines = enumerate(normalize("NFC", read_text(path)).replace("\ufeff", "").split("\n"), 1)
    rows = [(f"{path}: line {number}", line.split()) for number, line in lines]
    rows = [row for row in rows if row[1] and not row[1][0].startswith((";", "#"))]
    # A file of nothing but titles is some other kind of file, which its reader should refuse.
    yield from list(dropwhile(_is_title, rows)) or rows


def _is_title(row: Row) -> bool:
    return not any(map(is_number, row[1]))


def is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field) is not None


def seconds(value: object, name: str, place: str) -> float:
    """A time or a duration, given as a number or as text."""
    try:
        time = float(str(value))
    except ValueError:
        time = math.nan
    if not 0 <= time < math.inf:
        raise SatError(f"{place}: the {name} must be seconds from 0 up, like 12.5, not {value!r}")
    return time


def span(start: object, end: object, place: str) -> tuple[float, float]:
    first, last = seconds(start, "start", place), seconds(end, "end", place)
    if last < first:
        raise SatError(f"{place}: the end ({end}) is before the start ({start})")
    return first, last
