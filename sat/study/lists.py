"""The list that `replace` and `pseudonymise` take: what is written, and what to write instead."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from sat import progress
from sat.errors import SatError
from sat.files import StrPath
from sat.formats.csv import table
from sat.formats.table import Row, read_table
from sat.layout.passages import one_line
from sat.study.phrases import Entry, tokens

Listed = StrPath | Mapping[str, str]

# The words of a header's two cells. Any other first row is taken as an entry.
_OLD = (
    "actual as before find from heard identifier incorrect misheard mistake name names old"
    " original phrase real search source term text transcribed word wrong alt falsch klarname"
    " suchen nom nombre naam"
)
_NEW = (
    "after alias be code correct corrected correction fix new pseudonym pseudonyms replace"
    " replacement right substitute target to with ersetzen neu richtig pseudonyme seudonimo"
    " pseudoniem"
)
_PSEUDONYM = ("pseudon", "seudon")


@dataclass(frozen=True)
class Entries:
    entries: tuple[Entry, ...]
    origin: str  # opens any message about them
    titles: tuple[Row, ...] = ()  # Lone cells above a table with no header, which may be entries.

    def check_titles(self, text: str) -> None:
        """What is said in a transcript is no title, but an entry that lacks its second half."""
        for row in self.titles:
            if row.cells[0] in text:
                raise _incomplete(f"{self.origin}: line {row.line}", row.cells[0])


def read(listed: Listed, argument: str) -> Entries:
    if isinstance(listed, str | os.PathLike):
        return _from_table(Path(listed))
    if not isinstance(listed, Mapping) or not all(
        isinstance(text, str) for pair in listed.items() for text in pair
    ):
        raise TypeError(f"{argument} must be a file or map text to text, not {listed!r:.40}")
    return Entries(_checked((argument, *pair) for pair in listed.items()), argument)


def dumps(entries: Iterable[Entry]) -> str:
    return table([("name", "pseudonym"), *((entry.old, entry.new) for entry in entries)])


def _from_table(path: Path) -> Entries:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SatError(f"{path}: is a workbook; save the list as CSV UTF-8")
    rows = [row for row in read_table(path) if not row.cells[0].startswith("# ")]
    first = next((n for n, row in enumerate(rows) if len(row.cells) > 1), None)
    if first is None:
        raise SatError(f"{path}: expected two columns: what is written, and what to write instead")
    header = _columns(rows[first], path)
    titles = () if header else tuple(rows[:first])
    (old, new), width = header or (0, 1), len(rows[first].cells) if header else 2
    found = []
    for row in rows[first + bool(header) :]:
        place, cells = f"{path}: line {row.line}", (*row.cells, *[""] * width)
        if len(row.cells) > width:
            cause = "put quotes round text that holds the separator, or give the table a header"
            raise SatError(f"{place}: has {len(row.cells)} columns, not {width}; {cause}")
        found.append((place, cells[old], cells[new]))
    if not found:
        raise SatError(f"{path}: has nothing below its header")
    for row in titles:
        progress.notice(f"{path}: line {row.line} has one column, so it is taken as a title")
    return Entries(_checked(found), str(path), titles)


def _columns(row: Row, path: Path) -> tuple[int, int] | None:
    """If the row is a header, which columns it says are the old text and the new."""
    words = [{token.key for token in tokens(cell, in_parts=True)} for cell in row.cells]
    new = [n for n, own in enumerate(words) if own & set(_NEW.split())]
    new = [n for n in new if any(word.startswith(_PSEUDONYM) for word in words[n])] or new
    old = [n for n, own in enumerate(words) if own and own <= set(_OLD.split())]
    named = [n for n, own in enumerate(words) if own & {"name", "names"} and n not in new]
    old = [n for n in old if n in named] or old or (named if len(words) > 2 else [])
    if not (old and new):
        return None
    if len(old) > 1 or len(new) > 1:
        rivals = " or ".join(repr(row.cells[n]) for n in (old if len(old) > 1 else new))
        mend = "keep two columns, or head those two 'name' and 'pseudonym'"
        raise SatError(f"{path}: line {row.line}: can't tell whether to use {rivals}; {mend}")
    return old[0], new[0]


def _checked(rows: Iterable[Sequence[str]]) -> tuple[Entry, ...]:
    found: dict[str, str] = {}
    for place, *cells in rows:
        old, new = (one_line(normalize("NFC", cell)) for cell in cells)
        if not tokens(old):
            raise SatError(f"{place}: there is no word to look for in {old!r}")
        if not new:
            raise _incomplete(place, old)
        if found.setdefault(old, new) != new:
            raise SatError(f"{place}: {old!r} is listed twice, as {found[old]!r} and as {new!r}")
    return tuple(Entry(*pair) for pair in found.items())


def _incomplete(place: str, old: str) -> SatError:
    return SatError(f"{place}: there is nothing to write instead of {old!r}; fill the next column")
