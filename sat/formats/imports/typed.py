"""A typed transcript as passages: who says what, without the labels and time stamps."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from sat.formats.imports import transcripts
from sat.formats.imports.documents import Line, read_lines
from sat.formats.imports.labels import (
    INVISIBLE,
    find_names,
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
    texts = [text for text in texts if any(map(str.isalnum, text))]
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
    closing = sum(bool(_header(text)) for text in texts) >= often
    entries = []
    for text in texts:
        bare = _OPENING_STAMP.match(text) if opening else None
        rest = text[bare.end() :] if bare else text
        if closing and (header := _header(rest)):
            entries.append(header)
            continue
        stamp = _STAMP.search(rest)
        early = stamp and len(rest[: stamp.start()].split()) <= 4 and rest[stamp.end() :].strip()
        alone = stamp and not _STAMP.sub("", rest).strip()
        time = _seconds(bare[0]) if bare else stamp and (early or alone) and _seconds(stamp[0])
        rest = re.sub(rf"\s*(?:{_STAMP.pattern})", "", rest).strip()
        entries.append(_Entry("", rest, time if isinstance(time, float) else None))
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
    if 2 * len(full) < len(rows):
        return None
    columns = [list(filter(None, column)) for column in zip_longest(*full, fillvalue="")]
    worded = [n for n, cells in enumerate(columns) if 2 * sum(map(_is_figure, cells)) < len(cells)]
    if not worded:
        return None
    speech = max(worded, key=lambda n: (len(set(columns[n])) + _count_words(columns[n]), n))
    short = [n for n in range(speech) if all(len(cell.split()) <= 10 for cell in columns[n])]
    numbered = [n for n in short if 2 * len(set(columns[n])) <= len(columns[n]) and columns[n]]
    names = next((n for n in [*reversed(short), *worded] if n in worded and n != speech), None)
    if names is None or not all(len(cell.split()) <= 10 for cell in columns[names]):
        names = numbered[-1] if numbered else None
    return [_table_row(row, speech, names) for row in rows]


def _table_row(cells: list[str], speech: int, names: int | None) -> _Entry:
    stamp = next((cell for cell in cells[:speech] if _is_figure(cell) and ":" in cell), None)
    if len(cells) <= speech:  # A title, a line that goes on, or a row with nothing said.
        return _Entry("", cells[0] if len(cells) == 1 else "")
    label = visible(cells[names]).removesuffix(":") if names is not None and cells[names:] else ""
    text = re.sub(rf"\s*(?:{_STAMP.pattern})", "", cells[speech])
    return _Entry(_STAMP.sub("", label).strip(), text, _seconds(stamp) if stamp else None)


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
    above = Counter(text for text in texts[:-1] if _may_be_name(text))
    return set(above) if 4 * above.total() >= len(texts) and above.total() > len(above) else set()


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
