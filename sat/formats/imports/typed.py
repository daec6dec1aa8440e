"""A typed transcript as passages: who says what, without the labels and time stamps."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, zip_longest
from pathlib import Path

from sat.formats.imports import transcripts
from sat.formats.imports.conventions import in_usual_form
from sat.formats.imports.documents import Line, read_lines
from sat.formats.imports.labels import (
    INVISIBLE,
    find_names,
    first_label,
    looks_named,
    speaker_of,
    split_label,
    visible,
)
from sat.text.punctuation import ends_clause, ends_sentence

_CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,3}|-\d(?![\d:]))?"
_SPAN = rf"{_CLOCK}(?: *(?:-->|[-–]) *{_CLOCK})?"
_STAMP = re.compile(rf"[\[(#<{{] *{_SPAN} *[\])#>}}]")  # This is a stamp wherever it stands.
_OPENING_STAMP = re.compile(rf"\s*{_SPAN}(?:\s+[-–|])?(?:\s+|$)")
_CLOSING_STAMP = re.compile(rf"(?:\s[-–|])?\s+{_SPAN}(?=:?\s*$|:\s)")
HEADER_LINES = 5
_NUMBER = re.compile(r"\d+[.,]?\d*")
_NOTE = re.compile(r"\[[^\]]*\]|\([^)]*\)")


@dataclass(frozen=True)
class Passage:
    text: str
    speaker: str | None = None
    time: float | None = None  # Its stamp, which may be of another clock than the recording's.
    labelled: bool = False  # It has the label itself, and doesn't only follow one.


@dataclass(frozen=True)
class _Entry:
    """A line with its stamp, and any label that its layout sets apart."""

    label: str
    text: str
    time: float | None = None


def read_passages(path: Path, known: Collection[str] = ()) -> list[Passage]:
    """The passages of a document, of subtitles or of a tool's JSON. `known` labels are names."""
    if transcripts.is_captions(path):
        said = [(s.text, s.speaker, s.start) for s in transcripts.read_captions(path)]
    elif path.suffix.lower() == ".json":
        said = [(p.text, p.speaker or "", p.start) for p in transcripts.load(path).paragraphs]
    else:
        return parse_passages(read_lines(path), known)
    return [Passage(text, name or None, time, bool(name)) for text, name, time in said if text]


def parse_passages(lines: Sequence[Line], known: Collection[str] = ()) -> list[Passage]:
    """A passage for each line of speech. One with no label belongs to the last one named."""
    repeated = Counter(visible(line.text) for line in lines if line.heading)
    texts = [line.text for line in lines if not line.heading or repeated[visible(line.text)] > 1]
    texts = in_usual_form([text for text in texts if any(map(str.isalnum, text))])
    entries = _labelled(_table(texts) or _stamped(texts), known)
    spelling = _spellings([entry.label for entry in entries], known)
    passages: list[Passage] = []
    speaker, time, labelled = None, None, False
    for entry in entries:
        if entry.label:
            speaker, labelled = speaker_of(spelling[entry.label]), True
        time = time if entry.time is None else entry.time
        if text := visible(entry.text):
            passages.append(Passage(text, speaker, time, labelled))
            time, labelled = None, False
    return passages


def _stamped(texts: Sequence[str]) -> list[_Entry]:
    """Take out the time stamps. A bare `10:30` is one only where the lines often have them."""
    often = max(2, len(texts) // 10)
    opening = sum(bool(_OPENING_STAMP.match(text)) for text in texts) >= often
    headers = [bool(_header(text)) for text in texts]
    labelled = sum(
        bool(first_label(t)) for t, is_header in zip(texts, headers, strict=True) if not is_header
    )
    closing = sum(headers) >= max(often, labelled + 1)
    entries = []
    for text in texts:
        bare = _OPENING_STAMP.match(text) if opening else None
        rest = text[bare.end() :] if bare else text
        if closing and (header := _header(rest)):
            entries.append(header)
            continue
        stamp = bare or _STAMP.search(rest)  # A late one, or f4's #...#, marks the line's end.
        is_early = stamp and (bare or len(rest[: stamp.start()].split()) <= 4)
        time = _seconds(stamp[0]) if stamp and is_early and stamp[0][0] != "#" else None
        entries.append(_Entry("", _without_stamps(rest), time))
    return entries


def _header(text: str) -> _Entry | None:
    """A name and then its time, as Teams, Zoom and Otter write them: `Ann Lee  0:03`."""
    if not (stamp := _CLOSING_STAMP.search(text)):
        return None
    name = visible(text[: stamp.start()]).removesuffix(":")
    name = name[1:-1] if name.startswith("[") and name.endswith("]") else name
    if not name or ": " in name or not (looks_named(name) or len(name.split()) <= 2):
        return None
    if ends_sentence(name) and len(name.split()[-1]) > 2:
        return None
    return _Entry(name, text[stamp.end() :].removeprefix(":"), _seconds(stamp[0]))


def _table(texts: Sequence[str]) -> list[_Entry] | None:
    """If most lines are rows: the fullest column is the speech, and one may hold names or times."""
    rows = [[cell.strip() for cell in text.split("\t")] for text in texts]
    full = [row for row in rows if sum(map(bool, row)) > 1]
    columns = [list(filter(None, column)) for column in zip_longest(*full, fillvalue="")]
    worded = [n for n, cells in enumerate(columns) if 2 * sum(map(_is_figure, cells)) < len(cells)]
    if 2 * len(full) <= len(rows) or not worded:
        return None
    speech = max(worded, key=lambda n: (len(set(columns[n])) + _count_words(columns[n]), n))
    names, width = _name_column(columns, speech, worded), max(len(full[0]), speech + 1)
    return [_table_row(row, speech, names, width) for row in rows]


def _name_column(columns: list[list[str]], speech: int, worded: list[int]) -> int | None:
    """Short words left of the speech, or else numbers that repeat, or else short words after it."""
    short = [n for n, cells in enumerate(columns) if all(len(c.split()) <= 10 for c in cells)]
    left = [n for n in reversed(short) if n < speech]
    repeating = [
        n for n in short if n != speech and 0 < 2 * len(set(columns[n])) <= len(columns[n])
    ]
    filled = [n for n in repeating if n < speech or 2 * len(columns[n]) > len(columns[speech])]
    return next((n for n in left if n in worded), filled[0] if filled else None)


def _table_row(cells: list[str], speech: int, names: int | None, width: int) -> _Entry:
    """Cells beyond the table's `width` come from tabs in the speech."""
    stamp = next((cell for cell in cells[:speech] if _is_figure(cell) and ":" in cell), None)
    if len(cells) <= speech:  # A title, a line that goes on, or a row with nothing said.
        said = "" if _is_figure(cells[-1]) or 0 < len(cells) - 1 == names else cells[-1]
        return _Entry("", said)
    label = visible(cells[names]).removesuffix(":") if names is not None and cells[names:] else ""
    text = _without_stamps(" ".join([cells[speech], *cells[width:]]))
    return _Entry(_without_stamps(label), text, _seconds(stamp) if stamp else None)


def _without_stamps(text: str) -> str:
    return re.sub(rf"\s?(?:{_STAMP.pattern})", "", text).strip()


def _is_figure(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (_NUMBER, _OPENING_STAMP, _STAMP))


def _count_words(cells: Sequence[str]) -> int:
    return sum(len(cell.split()) + len(cell) // 20 for cell in cells)


def _labelled(entries: Sequence[_Entry], known: Collection[str]) -> list[_Entry]:
    """Find the labels, unless the layout has given them."""
    if any(entry.label for entry in entries):
        return list(entries)
    texts = [entry.text for entry in entries if entry.text]
    names = find_names(texts, titled=True) | set(known)
    found = [_Entry(*split_label(e.text, names), e.time) for e in entries]
    alone = _names_alone(entries)
    if sum(entry.text in alone for entry in entries) <= sum(bool(e.label) for e in found):
        return found
    return [_Entry(visible(e.text), "", e.time) if e.text in alone else e for e in entries]


def _names_alone(entries: Sequence[_Entry]) -> set[str]:
    """Names with no colon, each on a line of its own above what is said."""
    texts = [entry.text for entry in entries if entry.text]
    named = [_may_be_name(text) for text in texts[:-1]]
    above = Counter(compress(texts, named))
    in_a_row = any(first and second for first, second in pairwise(named[HEADER_LINES:]))
    return (
        set()
        if in_a_row or 3 * above.total() < len(texts) or above.total() == len(above)
        else set(above)
    )


def _may_be_name(text: str) -> bool:
    plain = INVISIBLE.sub("", text)
    if ends_sentence(plain) or ends_clause(plain) or ": " in plain or _NOTE.fullmatch(plain):
        return False
    return looks_named(plain) and any(map(str.isupper, plain)) and len(plain.split()) <= 4


def _spellings(labels: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """Labels that differ only in case are one name, in its commonest spelling."""
    commonest: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        commonest.setdefault(label.casefold(), label)
    return {label: label if label in known else commonest[label.casefold()] for label in labels}


def _seconds(stamp: str) -> float:
    """The first time in a stamp, to the second."""
    clock = re.search(r"\d+(?::\d+)+", stamp)
    parts = reversed(clock[0].split(":") if clock else [])
    return float(sum(int(part) * 60**power for power, part in enumerate(parts)))
