"""The list that `replace` and `pseudonymise` take: what is written, and what to write instead."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from unicodedata import normalize

from sat import progress
from sat.errors import SatError
from sat.files import StrPath
from sat.formats.csv import table
from sat.formats.table import Row, read_table
from sat.layout.passages import one_line
from sat.study.headers import Columns, columns
from sat.text.phrases import Entry
from sat.text.tokens import key_of, tokens

Listed = StrPath | Mapping[str, str]

DELETE = "[delete]"  # in a table, where an empty cell is more likely a slip
# A spreadsheet would rewrite a date, drop a number's first zero and run a formula. An apostrophe
# in front keeps such a cell as text.
_CONVERTIBLE = re.compile(r"^(?=[\d./-]+$|(?=.*\d)(\d+ )?[A-Za-z]{3,}( [\d, ]+)?$)")
_AS_TEXT = re.compile(r"^'(?=.*\d|[=+\-@])")


class Rule(NamedTuple):
    old: str
    new: str
    file: str = ""  # the one transcript that it applies to


@dataclass(frozen=True)
class Rules:
    rules: tuple[Rule, ...]
    origin: str  # opens any message about them
    titles: tuple[Row, ...] = ()  # Lone cells above a table with no header, which may be entries.

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """The rules for every file."""
        return tuple(Entry(old, new) for old, new, file in self.rules if not file)

    @cached_property
    def for_some_files(self) -> dict[str, list[str]]:
        """Each text that only single files have rules for, with what they make of it."""
        general = {entry.old for entry in self.entries}
        found = defaultdict(list)
        for old, new, _ in self.rules:
            if old not in general:
                found[old].append(new)
        return found

    def own(self, place: Path) -> dict[str, str]:
        """The rules for one transcript. A row may name it or its recording, with any folders."""
        parts = place.with_suffix("").parts
        names = (key_of("/".join(parts[n:])) for n in reversed(range(len(parts))))
        return {old: new for name in names for old, new in self._by_file.get(name, {}).items()}

    def check_files(self, places: Iterable[Path]) -> None:
        """A mistyped file would give somebody another's pseudonym, so it gets a notice."""
        used = {old_new for place in places for old_new in self.own(place).items()}
        unused = {rule.file: None for rule in self.rules if rule.file and rule[:2] not in used}
        if unused:
            progress.notice(f"{self.origin}: no transcript is called {', '.join(unused)}")

    def check_titles(self, text: str) -> None:
        """What is said in a transcript is no title, but an entry that lacks its second half."""
        for row in self.titles:
            if row.cells[0] in text:
                raise _incomplete(f"{self.origin}: line {row.line}", row.cells[0])

    @cached_property
    def _by_file(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for old, new, file in self.rules:
            if file:
                name = key_of(file.replace("\\", "/"))
                for each in {name, name.removesuffix(PurePosixPath(name).suffix)}:
                    found[each][old] = new
        return found


def read(listed: Listed, argument: str) -> Rules:
    if isinstance(listed, str | os.PathLike):
        return _from_table(Path(listed))
    if not isinstance(listed, Mapping) or not all(
        isinstance(text, str) for pair in listed.items() for text in pair
    ):
        raise TypeError(f"{argument} must be a file or map text to text, not {listed!r:.40}")
    rules = ((argument, Rule(old, new or DELETE)) for old, new in listed.items())
    return Rules(_checked(rules), argument)


def shared(pseudonyms: Iterable[str]) -> str:
    """What to write for a name that several people have."""
    distinct = list(dict.fromkeys(pseudonyms))
    return "/".join(distinct) if len(distinct) <= 3 else "[person]"


def dumps(rules: Sequence[Rule], suggestions: Iterable[tuple[str, str, str, int, str]]) -> str:
    """The list so far, then rows of a name, a pseudonym, a kind, a count and a sentence."""
    width = 6 if any(rule.file for rule in rules) else 5
    rows: list[tuple[object, ...]] = [
        *((old, new, "", "", "", file) for old, new, file in rules),
        *suggestions,
    ]
    as_text = ((_CONVERTIBLE.sub("'", str(row[0])), *row[1:width]) for row in rows)
    return table([("name", "pseudonym", "kind", "count", "sentence", "file")[:width], *as_text])


def _from_table(path: Path) -> Rules:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SatError(f"{path}: is a workbook; save the list as CSV UTF-8")
    rows = [row for row in read_table(path) if not row.cells[0].startswith("# ")]
    first = next((n for n, row in enumerate(rows) if len(row.cells) > 1), None)
    if first is None:
        raise SatError(f"{path}: expected two columns: what is written, and what to write instead")
    header = columns(rows[first:], f"{path}: line {rows[first].line}")
    titles, body = (() if header else tuple(rows[:first])), rows[first:]
    if header:  # Lists that were pasted together repeat it.
        body = [row for row in body if row.cells != rows[first].cells]
    if not body:
        raise SatError(f"{path}: has nothing below its header")
    width = len(rows[first].cells) if header else 2
    rules = _checked(_rules(body, header or Columns(), width, path))
    for row in titles:
        progress.notice(f"{path}: line {row.line} has one column, so it is taken as a title")
    return Rules(rules, str(path), titles)


def _rules(rows: Sequence[Row], at: Columns, width: int, path: Path) -> Iterator[tuple[str, Rule]]:
    """Each row's rule. A first name and a surname in columns also name that person alone."""
    whole: set[tuple[str, str]] = set()
    parts: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        place = f"{path}: line {row.line}"
        if len(row.cells) > width:
            cause = "put quotes round text that holds the separator, or give the table a header"
            raise SatError(f"{place}: has {len(row.cells)} columns, not {width}; {cause}")
        cells = [_AS_TEXT.sub("", cell) for cell in (*row.cells, *[""] * width)]
        names = [cells[n] for n in at.old if cells[n]]
        names = names[:1] + [name for name in names[1:] if name not in names[0].split()]
        rule = Rule(" ".join(names), cells[at.new], "" if at.file is None else cells[at.file])
        whole.add((rule.old, rule.file))
        yield place, rule
        others = (name for n in at.also for name in re.split("[,;/]", cells[n]))
        for name in filter(tokens, [*(cells[n] for n in at.old), *others]):
            parts[name.strip(), rule.file].append(rule.new)
    for (name, file), pseudonyms in parts.items():
        if (name, file) not in whole:
            yield str(path), Rule(name, shared(pseudonyms), file)


def _checked(rules: Iterable[tuple[str, Rule]]) -> tuple[Rule, ...]:
    found: dict[tuple[str, str], str] = {}
    for place, rule in rules:
        old, new = (one_line(normalize("NFC", cell)) for cell in rule[:2])
        if not any(map(str.isalnum, old)) and not tokens(old):
            raise SatError(f"{place}: there is no word to look for in {old!r}")
        if not new:
            raise _incomplete(place, old)
        if (earlier := found.setdefault((old, rule.file), new)) != new:
            mend = "if they differ by transcript, name each in a column headed 'file'"
            raise SatError(f"{place}: {old!r} is listed twice, as {earlier!r} and {new!r}; {mend}")
    return tuple(
        Rule(old, "" if new == DELETE else new, file) for (old, file), new in found.items()
    )


def _incomplete(place: str, old: str) -> SatError:
    mend = f"fill the next column, with {DELETE} to delete it"
    return SatError(f"{place}: there is nothing to write instead of {old!r}; {mend}")
