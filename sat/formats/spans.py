"""Tables of `start end [label]`, as Audacity, a spreadsheet or a person writes them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from unicodedata import normalize

from sat.errors import SatError
from sat.formats.table import SEPARATORS, Row, read_table

_SECONDS = r"(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d\d?)?"
_TIME = re.compile(rf"\+?(?:(?:(\d+):)?(\d+):)?({_SECONDS})\s*s?", re.IGNORECASE)
_THOUSANDS = re.compile(r"^(\d{1,3})[,. '](?=\d{3}[.,]\d+$)")  # only where decimals follow
_SWALLOWED_ROW = re.compile(r"\n\W*\d[\d.,:]*[\t,;| ]+\d")
_SHEET_ERROR = re.compile(r"#([A-Z/0]+[!?]|N/A)|#+ \d")
_HEADINGS = {  # Earlier patterns win: a sheet may have both a speaker and a label column.
    "start": [r"start|begin|onset|^from|tmin"],
    "end": [r"\bend|stop|offset|^to\b|tmax"],
    "duration": [r"\bdur|length"],
    "label": [r"speaker|spk|talker", r"participant|person|\bwho\b", r"label|name|tier"],
    "recording": [r"^(file|recording|audio|uri)([- ]?(id|name|file|path))?$"],
}
_UNIT = re.compile(r"time|id|[(\[].*[)\]]")  # words of a heading that spaces have cut in pieces


@dataclass(frozen=True)
class Span:
    line: int
    start: float
    end: float
    label: str
    recording: str  # its stem, where a column names it


@dataclass(frozen=True)
class Spans:
    spans: tuple[Span, ...]
    unreadable: tuple[int, ...]  # line numbers
    ragged: bool  # With only spaces between cells, a label runs on to the end of its line.


@dataclass(frozen=True)
class _Columns:
    start: int = 0
    end: int = 1
    label: int = 2
    recording: int | None = None
    end_is_duration: bool = False
    unit: float = 1.0  # seconds


def read_spans(path: Path) -> Spans:
    """Every row that can be read. Titles, headers and comments are neither spans nor faults."""
    table = read_table(path, _fits, SEPARATORS + " ")
    ragged = bool(table) and table[0].separator == " "
    spans: list[Span] = []
    unreadable: list[int] = []
    columns = None
    for row in table:
        if any(map(_SWALLOWED_ROW.search, row.cells)):
            raise SatError(f"{path}: line {row.line}: a quote is never closed")
        cells = _cells(row.cells, keep_margin=columns is not None)
        if span := _span(row, cells, columns or _Columns()):
            spans.append(span)
        elif heading := _header(row):
            columns = heading
            if not spans:
                unreadable.clear()  # What stands above the header is a title.
        elif not _is_filler(cells) and (spans or columns or _has_times(cells)):
            unreadable.append(row.line)
    return Spans(tuple(spans), tuple(unreadable), ragged)


def is_time(text: str) -> bool:
    return _TIME.fullmatch(text) is not None


def _fits(cells: Sequence[str]) -> bool:
    return sum(map(is_time, _cells(cells))) >= 2


def _cells(cells: Sequence[str], keep_margin: bool = True) -> list[str]:
    first = 0 if keep_margin else next(i for i, cell in enumerate(cells) if cell)
    return [_THOUSANDS.sub(r"\1", normalize("NFKC", cell)) for cell in cells[first:]]


def _span(row: Row, cells: list[str], at: _Columns) -> Span | None:
    def cell(index: int | None) -> str:
        return cells[index] if index is not None and index < len(cells) else ""

    if not (is_time(cell(at.start)) and is_time(cell(at.end))):
        return None
    start, end = _seconds(cells[at.start]) * at.unit, _seconds(cells[at.end]) * at.unit
    end += start * at.end_is_duration
    runs_on = row.separator == " " and at.label > max(at.start, at.end)
    label = " ".join(cells[at.label :]) if runs_on else cell(at.label)
    recording = re.sub(r"^.*[/\\]|\.[a-z]\w{1,3}$", "", cell(at.recording), flags=re.IGNORECASE)
    return Span(row.line, start, end, label, recording) if end >= start else None


def _header(row: Row) -> _Columns | None:
    cells = [cell.lower().replace("_", "-").lstrip("# ") for cell in row.cells]
    if row.separator == " ":
        cells = [cell for cell in cells if cell and not _UNIT.fullmatch(cell)]
    found: dict[str, int | None] = {}
    for name in ("start", "end", "duration", "recording", "label"):
        free = [(i, cell) for i, cell in enumerate(cells) if i not in found.values()]
        matches = (i for p in _HEADINGS[name] for i, cell in free if re.search(p, cell))
        found[name] = next(matches, None)
    start, end = found["start"], found["duration"] if found["end"] is None else found["end"]
    if start is None or end is None or any(map(is_time, cells)):
        return None
    heading = " ".join(row.cells) if row.separator == " " else cells[start]
    # ELAN heads a column of seconds "ss.msec".
    unit = 0.001 if re.search(r"(?i)(?<!ss\.)(\b|_)(ms|msec|millis\w*)\b", heading) else 1.0
    label = found["label"]
    if label is None:
        label = next(i for i in count() if i not in found.values())
    return _Columns(start, end, label, found["recording"], found["end"] is None, unit)


def _is_filler(cells: Sequence[str]) -> bool:
    """A row of punctuation, a comment, or Audacity's range of frequencies."""
    line = " ".join(cells).strip()
    if _SHEET_ERROR.match(line):
        return False
    return not re.search(r"\w", line) or line.startswith(("#", ";;", "\\"))


def _has_times(cells: Sequence[str]) -> bool:
    """Unlike a title, which opens with a word and holds one number at most."""
    is_word = re.match(r"(?!#).*[^\W\d]{2}", cells[0]) and cells[0].lower() not in ("na", "nan")
    return sum(map(is_time, cells)) >= (2 if is_word else 1)


def _seconds(text: str) -> float:
    """From 75.5, 75,5, 1:15.5 or 0:01:15.5."""
    hours, minutes, seconds = _TIME.findall(text)[0]
    return 3600 * float(hours or 0) + 60 * float(minutes or 0) + float(seconds.replace(",", "."))
