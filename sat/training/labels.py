"""Label files: RTTM, or `start end speaker` as Audacity, a spreadsheet or a person writes it."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sat.errors import SatError
from sat.files import read_text
from sat.formats import rttm
from sat.transcript import Turn

_SECONDS = r"(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d\d?)?"
_TIME = re.compile(rf"\+?(?:(?:(\d+):)?(\d+):)?({_SECONDS})\s*s?", re.IGNORECASE)
_THOUSANDS = re.compile(r"^(\d{1,3})[,. '](?=\d{3}[.,]\d+$)")  # only where decimals follow
_HAS_TIMES = re.compile(r"^\W*\d|[\t,;]\d|\d\.\d")  # unlike a title
_HEADINGS = {  # Earlier patterns win: a sheet may have both a speaker and a label column.
    "start": [r"start|begin|onset|^from|tmin"],
    "end": [r"\bend|stop|offset|^to\b|tmax"],
    "duration": [r"\bdur|length"],
    "speaker": [r"speaker|spk|talker", r"participant|person|\bwho\b", r"label|name|tier"],
}
# Between spaces a name is one word, unless that word alone would name nobody.
_TITLE = re.compile(r"speaker|spk|participant|(dr|mr|mrs|ms|prof)\.?", re.IGNORECASE)


@dataclass(frozen=True)
class Labels:
    turns: tuple[Turn, ...]
    unreadable: tuple[int, ...]  # line numbers


@dataclass(frozen=True)
class _Columns:
    start: int = 0
    end: int = 1
    speaker: int = 2
    end_is_duration: bool = False
    unit: float = 1.0  # seconds


def read_labels(path: Path) -> Labels:
    """Every turn that can be read. Of an RTTM of several recordings, those of the file's name."""
    recordings: dict[str, list[Turn]] = {}
    unreadable: list[int] = []
    columns = None
    for number, line in enumerate(unicodedata.normalize("NFKC", read_text(path)).split("\n"), 1):
        if _is_filler(line):
            continue
        if found := _rttm_turn(line) or _table_turn(line, columns):
            recordings.setdefault(found[0], []).append(found[1])
        elif heading := _header(line):
            columns = heading
            if not recordings:
                unreadable.clear()  # What stands above the header is a title.
        elif recordings or columns or _HAS_TIMES.search(line):
            unreadable.append(number)
    if len(recordings) > 1 and path.stem not in recordings:
        raise SatError(f"{path}: has turns of {len(recordings)} recordings, none named {path.stem}")
    turns = recordings.get(path.stem) or next(iter(recordings.values()), [])
    return Labels(tuple(turns), tuple(unreadable))


def _is_filler(line: str) -> bool:
    """An empty row, a comment, an RTTM line of another type, or Audacity's frequency range."""
    text = line.strip()
    if not re.search(r"\w", text) or text.startswith((";; ", "\\")):
        return True
    return (text.startswith("#") and not _header(line)) or text.split()[0] in rttm.OTHER_TYPES


def _rttm_turn(line: str) -> tuple[str, Turn] | None:
    try:
        recording, turn = rttm.parse_line(line.split(), "")
    except SatError:
        return None
    return recording, Turn(turn.start, turn.end, _name(turn.speaker))


def _table_turn(line: str, columns: _Columns | None) -> tuple[str, Turn] | None:
    at = columns or _Columns()
    for separator, cells in _splittings(line):
        while not columns and cells and not cells[0]:
            del cells[0]
        if separator == " " and len(cells) > at.speaker + 1 and _TITLE.fullmatch(cells[at.speaker]):
            cells[at.speaker : at.speaker + 2] = [" ".join(cells[at.speaker : at.speaker + 2])]
        if len(cells) <= max(at.start, at.end, at.speaker):
            continue
        speaker = _name(cells[at.speaker])
        # A time where the name should be means that the columns are not what they seem.
        is_named = speaker and (speaker.isdecimal() or not _is_time(speaker))
        if is_named and _is_time(cells[at.start]) and _is_time(cells[at.end]):
            start, end = _seconds(cells[at.start]) * at.unit, _seconds(cells[at.end]) * at.unit
            end += start * at.end_is_duration
            return ("", Turn(start, end, speaker)) if end > start else None
    return None


def _header(line: str) -> _Columns | None:
    for separator, cells in _splittings(line.lower().replace("_", "-").lstrip("#")):
        if separator == " ":
            cells = [c for c in cells if not re.fullmatch(r"time|id|[(\[].*[)\]]", c)]
        start, end, duration, speaker = (_find(cells, patterns) for patterns in _HEADINGS.values())
        last = duration if end is None else end
        if start is not None and last is not None and speaker is not None:
            unit = 0.001 if re.search(r"\b(ms|msec|millis\w*)\b", cells[start]) else 1.0
            if len({start, last, speaker}) == 3:
                return _Columns(start, last, speaker, end is None, unit)
    return None


def _find(cells: list[str], patterns: list[str]) -> int | None:
    return next((i for p in patterns for i, cell in enumerate(cells) if re.search(p, cell)), None)


def _splittings(line: str) -> Iterator[tuple[str, list[str]]]:
    """The line's cells under each separator. Commas come late, as they may be decimal marks."""
    for separator in "\t;|, ":
        text = " ".join(line.split()) if separator == " " else line
        if separator in text and len(text) < csv.field_size_limit():
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            yield separator, [_THOUSANDS.sub(r"\1", cell.strip()) for cell in cells]


def _is_time(text: str) -> bool:
    return _TIME.fullmatch(text) is not None


def _seconds(text: str) -> float:
    """From 75.5, 75,5, 1:15.5 or 0:01:15.5."""
    hours, minutes, seconds = _TIME.findall(text)[0]
    return 3600 * float(hours or 0) + 60 * float(minutes or 0) + float(seconds.replace(",", "."))


def _name(text: str) -> str:
    """One spelling for a name, however it was typed."""
    return " ".join(text.casefold().split()).rstrip(".")
