"""Replacing phrases in timed words, so that what is said keeps its times and speakers."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from sat.layout.passages import reading_order
from sat.layout.readable import readable
from sat.layout.style import PLAIN
from sat.study.phrases import Entry, Phrases
from sat.study.searching import PHRASE_PAUSE
from sat.text.fillers import is_filler
from sat.transcript import Transcript, Word

_SPACED = re.compile(r"\s*\S+")


class _Piece(NamedTuple):
    """Characters of one word."""

    word: int
    start: int
    end: int


class _Occurrence(NamedTuple):
    pieces: tuple[_Piece, ...]
    written: str
    entry: Entry


def rewrite(
    words: Sequence[Word], phrases: Phrases, language: str | None
) -> tuple[tuple[Word, ...], Counter[Entry]]:
    """The words with each phrase replaced, longest first, and how often each entry was used."""
    edits: dict[int, list[tuple[_Piece, str]]] = defaultdict(list)
    joins: dict[int, int] = {}  # from a word to the one in which its phrase begins
    counts = Counter[Entry]()
    for pieces, written, entry in _chosen(words, phrases, language):
        new = entry.new
        if entry.old.islower() and written[0].isupper() and new.islower():
            new = new[0].upper() + new[1:]
        if entry.keeps or new == written:
            continue
        counts[entry] += 1
        parts = _SPACED.findall(new)
        if len(parts) != len(pieces) or not all(words[p.word].text[0] == " " for p in pieces[1:]):
            parts = [new, *[""] * (len(pieces) - 1)]
            joins |= {piece.word: pieces[0].word for piece in pieces[1:]}
        for piece, part in zip(pieces, parts, strict=True):
            edits[piece.word].append((piece, part))

    edited = {index: _edited(words[index], own) for index, own in edits.items()}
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
    return tuple(result), counts


def _chosen(words: Sequence[Word], phrases: Phrases, language: str | None) -> Iterator[_Occurrence]:
    found = (
        occurrence
        for order in _orders(words, phrases.thorough, language)
        for occurrence in _occurrences(words, order, phrases, language)
    )
    taken: set[tuple[int, int]] = set()
    for occurrence in sorted(dict.fromkeys(found), key=lambda each: -len(each.written)):
        places = {(p.word, at) for p in occurrence.pieces for at in range(p.start, p.end)}
        if taken.isdisjoint(places):
            taken |= places
            yield occurrence


def _orders(words: Sequence[Word], thorough: bool, language: str | None) -> list[list[int]]:
    """The runs of words in which a phrase may lie: one speaker's, whoever cuts in.

    Half of a name may have been given to the wrong speaker, so a thorough search also reads the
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
    if thorough:
        stored, read = list(range(len(words))), reading_order(words)
        runs += [stored] if stored == read else [stored, read]
        stumbles = _stumbles(words, language)
        broken = [run for run in runs if not stumbles.isdisjoint(run)]
        runs += [[index for index in run if index not in stumbles] for run in broken]
    return runs


def _stumbles(words: Sequence[Word], language: str | None) -> set[int]:
    """The fillers and broken words, which readable formats may leave out."""
    fluent = readable(Transcript(tuple(words), language=language), PLAIN).words
    kept = {(word.start, word.end, word.speaker) for word in fluent}
    return {
        index
        for index, word in enumerate(words)
        if (word.start, word.end, word.speaker) not in kept
        or is_filler(word.text, word.language or language)
    }


def _occurrences(
    words: Sequence[Word], order: list[int], phrases: Phrases, language: str | None
) -> Iterator[_Occurrence]:
    text = "".join(words[index].text for index in order)
    starts = [0, *accumulate(len(words[index].text) for index in order)]
    for start, end, entry in phrases.find(text, language):
        within = range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
        pieces = tuple(
            _Piece(order[n], max(start - starts[n], 0), min(end, starts[n + 1]) - starts[n])
            for n in within
            if starts[n] < starts[n + 1]
        )
        yield _Occurrence(pieces, text[start:end], entry)


def _edited(word: Word, edits: list[tuple[_Piece, str]]) -> Word:
    text = word.text
    for piece, part in sorted(edits, reverse=True):
        text = text[: piece.start] + part + text[piece.end :]
    return replace(word, text=text)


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
