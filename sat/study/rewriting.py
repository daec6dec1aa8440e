"""Replacing phrases in timed words, so that what is said keeps its times and speakers."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from sat.layout.passages import reading_order
from sat.layout.readable import disfluent
from sat.study.searching import PHRASE_PAUSE
from sat.text.fillers import is_filler
from sat.text.phrases import Entry, Found, Phrases
from sat.text.punctuation import CLOSERS, capitalised, continues, ends_sentence
from sat.transcript import Word

CONTEXT = 70  # characters of a sentence that are shown on either side of a phrase

_SPACED = re.compile(r"\s*\S+")
_SENTENCE_END = re.compile(r"\n|(?<=\w{3})[.?!…] |[?!…] |[。？！]")
_DELETED = "\0"  # stands for a deleted phrase until the marks round it are mended


@dataclass(frozen=True)
class Place:
    """Where a listed phrase is said. `new` equals `written` if it is left as it is."""

    start: float
    written: str
    new: str
    sentence: str
    entry: Entry
    doubtful: bool  # It could be a name or an ordinary word.


class _Piece(NamedTuple):
    """Characters of one word."""

    word: int
    start: int
    end: int


class _Occurrence(NamedTuple):
    pieces: tuple[_Piece, ...]
    text: str  # in which it was found
    found: Found


def rewrite(
    words: Sequence[Word],
    phrases: Phrases,
    language: str | None,
    own: Mapping[str, str],
    confidence: float | None = None,
) -> tuple[tuple[Word, ...], list[Place]]:
    """The words with each phrase replaced, longest first, and the changed or doubtful places.

    `own` overrides the new text of entries. Changed words get `confidence`, if it is given.
    """
    edits: dict[int, list[tuple[_Piece, str]]] = defaultdict(list)
    joins: dict[int, int] = {}  # from a word to the one in which its phrase begins
    places = []
    for pieces, text, (start, end, entry, doubtful, _) in _chosen(words, phrases, language):
        written = text[start:end]
        new = _cased_like(written, Entry(entry.old, own.get(entry.old, entry.new)))
        if new != written or doubtful:
            sentence = excerpt(text, start, end)
            places.append(
                Place(words[pieces[0].word].start, written, new, sentence, entry, doubtful)
            )
        if new == written:
            continue
        parts = _SPACED.findall(new)
        if len(parts) != len(pieces) or not all(words[p.word].text[0] == " " for p in pieces[1:]):
            parts = [new or _DELETED + written[0], *[""] * (len(pieces) - 1)]
            joins |= {piece.word: pieces[0].word for piece in pieces[1:]}
        for piece, part in zip(pieces, parts, strict=True):
            edits[piece.word].append((piece, part))
    edited = {index: _edited(words[index], own, confidence) for index, own in edits.items()}
    places.sort(key=lambda place: place.start)
    return tuple(_without_deleted(_joined(words, edited, joins))), places


def excerpt(text: str, start: int, end: int) -> str:
    """The sentence that holds this span, or as much of it as lies near."""
    before = _SENTENCE_END.split(text[max(0, start - CONTEXT) : start])[-1]
    after = text[end : end + CONTEXT]
    if stop := _SENTENCE_END.search(text, end, end + CONTEXT):
        after = text[end : stop.end()]
    elif len(after) == CONTEXT:
        after = f"{after.rpartition(' ')[0] or after}…"
    if len(before) == CONTEXT:
        before = f"…{before.partition(' ')[2] or before}"
    return " ".join(f"{before}{text[start:end]}{after}".split())


def is_cased(words: Sequence[Word]) -> bool:
    """Whether the transcript uses both cases, so that a capital says something."""
    text = "".join(word.text for word in words)
    return text not in (text.lower(), text.upper())


def _cased_like(written: str, entry: Entry) -> str:
    if entry.keeps:
        return written
    if entry.old.islower() and written[0].isupper() and entry.new.islower():
        return entry.new[0].upper() + entry.new[1:]
    return entry.new


def _joined(words: Sequence[Word], edited: dict[int, Word], joins: Mapping[int, int]) -> list[Word]:
    """The words with their edits, where each phrase that became one word takes its whole span."""
    hosts: dict[int, int] = {}
    for index, into in joins.items():
        while into in hosts:  # It has been taken in itself.
            into = hosts[into]
        if into != index:
            rest, host = edited.pop(index), edited[into]
            edited[into] = replace(host, text=host.text + rest.text, end=max(host.end, rest.end))
            hosts[index] = into
    result: list[Word] = []
    for index, word in enumerate(words):
        if index not in hosts:
            result += _divided(edited[index]) if index in edited else [word]
    return result


def _without_deleted(words: Sequence[Word]) -> list[Word]:
    """A deleted word's full stop or closing quote goes to its speaker's word before, and its
    opening quote or its sentence's capital to the one after."""
    kept: list[Word] = []
    latest: dict[str | None, int] = {}  # each speaker's last word in `kept`
    owed: dict[str | None, tuple[str, bool]] = {}  # opening marks, and whether a capital is due
    for word in words:
        opening, capital = owed.pop(word.speaker, ("", False))
        text = re.sub(f"-?{_DELETED}.-?", "", word.text)
        if text == word.text or any(map(str.isalnum, text)):
            if capital:
                text = capitalised(text, word.language)
            bare = text.lstrip()
            text = text.removesuffix(bare) + opening + bare
            latest[word.speaker] = len(kept)
            kept.append(word if text == word.text else replace(word, text=text))
            continue
        lead, _, rest = word.text.strip().partition(_DELETED)
        first, trail, opening = rest[0], re.sub(f"{_DELETED}.", "", rest[1:]), opening + lead
        if opening and set(trail) & set(CLOSERS):
            opening, trail = "", "".join(mark for mark in trail if mark not in CLOSERS)
        before = latest.get(word.speaker)
        opens = before is None or ends_sentence(kept[before].text)
        if before is not None and not opens and trail.strip(",;:-–—"):
            kept[before] = replace(kept[before], text=kept[before].text.rstrip(",;:") + trail)
        if not ends_sentence(trail):
            owed[word.speaker] = opening, capital or (opens and first.isupper())
    return kept


def _chosen(words: Sequence[Word], phrases: Phrases, language: str | None) -> Iterator[_Occurrence]:
    """Of occurrences that overlap the longest wins, and then the one that was found first."""
    cased = is_cased(words)
    found = [
        occurrence
        for order in _orders(words, phrases.crosses_speakers, language)
        for occurrence in _occurrences(words, order, phrases, language, cased)
    ]
    taken: set[tuple[int, int]] = set()
    for occurrence in sorted(found, key=lambda o: (o.found.start - o.found.end, o.found.partial)):
        places = {(p.word, at) for p in occurrence.pieces for at in range(p.start, p.end)}
        if taken.isdisjoint(places):
            taken |= places
            yield occurrence


def _orders(words: Sequence[Word], across: bool, language: str | None) -> list[list[int]]:
    """The runs of words in which a phrase may lie: one speaker's, whoever cuts in.

    Half of a name may have been given to the wrong speaker, so `across` also reads the
    words in the orders in which files show them, and without the fillers that some leave out.
    """
    runs: list[list[int]] = []
    latest: dict[str | None, list[int]] = {}
    for index, word in enumerate(words):
        run = latest.get(word.speaker)
        if run is None or word.start - words[run[-1]].end >= PHRASE_PAUSE:
            runs.append(run := [])
            latest[word.speaker] = run
        run.append(index)
    if across:
        stored, read = list(range(len(words))), reading_order(words)
        runs += [stored] if stored == read else [stored, read]
        stumbles = _stumbles(words, language)
        broken = [run for run in runs if not stumbles.isdisjoint(run)]
        runs += [[index for index in run if index not in stumbles] for run in broken]
    return runs


def _stumbles(words: Sequence[Word], language: str | None) -> set[int]:
    """The fillers, fragments and repetitions, which readable formats may leave out."""
    fillers = (n for n, word in enumerate(words) if is_filler(word.text, word.language or language))
    return disfluent(words, language).union(fillers)


def _occurrences(
    words: Sequence[Word], order: list[int], phrases: Phrases, language: str | None, cased: bool
) -> Iterator[_Occurrence]:
    """The phrases in these words, read as one text with a line for each speaker's turn."""
    text, starts, ends, last = [], [], [0], words[order[0]] if order else None
    for word in map(words.__getitem__, order):
        turn = last and word.speaker != last.speaker and not continues(last.text, word.text)
        text.append(f"\n{word.text}" if turn else word.text)
        starts.append(ends[-1] + bool(turn))
        ends.append(starts[-1] + len(word.text))
        last = word
    whole = "".join(text)
    for found in phrases.find(whole, language, cased):
        within = range(bisect_right(starts, found.start) - 1, bisect_right(starts, found.end - 1))
        pieces = tuple(
            _Piece(
                order[n], max(found.start - starts[n], 0), min(found.end, ends[n + 1]) - starts[n]
            )
            for n in within
            if starts[n] < ends[n + 1]
        )
        yield _Occurrence(pieces, whole, found)


def _edited(word: Word, edits: list[tuple[_Piece, str]], confidence: float | None) -> Word:
    text = word.text
    for piece, part in sorted(edits, reverse=True):
        text = text[: piece.start] + part + text[piece.end :]
    return replace(word, text=text, confidence=confidence or word.confidence)


def _divided(word: Word) -> list[Word]:
    """One timed word for each written one, sharing the time by their lengths."""
    parts = _SPACED.findall(word.text)
    if len(parts) < 2:
        return [word]
    lengths = [0, *accumulate(map(len, parts))]
    times = [round(word.start + (word.end - word.start) * n / lengths[-1], 3) for n in lengths]
    parts[-1] += word.text[lengths[-1] :]
    spans = zip(parts, pairwise(times), strict=True)
    return [replace(word, text=text, start=start, end=end) for text, (start, end) in spans]
