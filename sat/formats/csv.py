"""A spreadsheet with a row for each paragraph."""

import re
from collections.abc import Iterable, Sequence
from csv import writer
from io import StringIO

from sat.layout.documents import rows
from sat.layout.style import Style
from sat.transcript import Transcript

HEADER = ("start", "end", "speaker", "text")
# Where a cell could open with a formula. In much of the world a semicolon also starts a cell.
FORMULA = re.compile(r'(?:^|(?<=;))(?="?[=+\-@＝＋－＠])')


def dumps(transcript: Transcript, style: Style) -> str:
    return table([HEADER, *cells(transcript, style)])


def cells(transcript: Transcript, style: Style) -> list[tuple[str, ...]]:
    """The rows under `HEADER`."""
    return [(f"{r.start:.3f}", f"{r.end:.3f}", r.name, r.text) for r in rows(transcript, style)]


def table(lines: Iterable[Sequence[object]]) -> str:
    """CSV in which no text is a formula. The byte order mark tells Excel that it is UTF-8."""
    text = StringIO()
    writer(text).writerows(
        [FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in line]
        for line in lines
    )
    return "\ufeff" + text.getvalue()
