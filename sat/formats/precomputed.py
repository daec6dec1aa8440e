"""Timed words from elsewhere: openai-whisper, faster-whisper, WhisperX, a Hugging Face pipeline."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from sat.errors import SatError
from sat.formats import native
from sat.formats.passages import is_unspaced
from sat.formats.text import read_json
from sat.transcript import Transcript, Word

USUAL_WORD = 0.4  # seconds given to a word whose start or end is missing
DISORDER = (
    10.0  # Times that go back further than this many seconds are more than an aligner's slip.
)
LISTS = ("words", "segments", "word_segments", "chunks")
NO_WORD_TIMES = (
    "has no word times; make it with word_timestamps=True (Whisper),"
    ' return_timestamps="word" (Hugging Face) or alignment (WhisperX)'
)


@dataclass
class _Draft:
    text: str
    start: float | None
    end: float | None
    confidence: float | None


def read_words(words: Any) -> Transcript:
    """The words and language in a JSON file, or in the objects that those tools return.

    Each word comes back with its leading space, with finite and ordered times, and no speaker.
    """
    where = "the words"
    if isinstance(words, str | os.PathLike):
        where, words = str(words), read_json(Path(words))
    if native.is_transcript(words):
        words = native.from_document(words, where)
    if isinstance(words, Transcript):
        bare = (
            replace(w, speaker=None, speaker_confidence=None, acoustic_speaker=None)
            for w in words.words
        )
        return replace(words, words=tuple(bare), turns=())
    language = _get(words, "language")
    if isinstance(words, tuple) and len(words) == 2 and hasattr(words[1], "duration"):
        words, language = words[0], words[1].language  # faster-whisper's (segments, info)
    try:
        found = _timed(_spaced(list(_drafts(_entries(words)))))
    except ValueError as error:
        raise SatError(f"{where}: {error}") from error
    return Transcript(found, language=language.strip() if isinstance(language, str) else None)


def _get(entry: Any, *keys: str) -> Any:
    """The first of these fields that a dictionary or an object has."""
    for key in keys:
        value = entry.get(key) if isinstance(entry, Mapping) else getattr(entry, key, None)
        if value is not None:
            return value
    return None


def _entries(document: Any) -> Iterable[Any]:
    entries = _get(document, *LISTS)
    if entries is None and _get(document, "text") is not None:
        raise ValueError(NO_WORD_TIMES)
    entries = document if entries is None else entries
    if isinstance(entries, str | Mapping) or not isinstance(entries, Iterable):
        raise ValueError(f"holds no list of timed words (looked for {', '.join(LISTS)})")
    return entries


def _drafts(entries: Iterable[Any]) -> Iterator[_Draft]:
    for entry in entries:
        inner = _get(entry, "words", "chunks")
        if inner:
            words = list(_drafts(_entries(inner)))
            if words and words[0].start is None:
                words[0].start = _number(_get(entry, "start"))
            if words and words[-1].end is None:
                words[-1].end = _number(_get(entry, "end"))
            yield from words
        elif inner is not None:  # WhisperX leaves no words in a segment that it can't align.
            yield from _spread(_draft(entry))
        elif (draft := _draft(entry)).text.strip():
            if _is_segment(entry, draft.text):
                raise ValueError(NO_WORD_TIMES)
            yield draft


def _draft(entry: Any) -> _Draft:
    text = _get(entry, "word", "text")
    times = _get(entry, "timestamp") or (_get(entry, "start"), _get(entry, "end"))
    if not isinstance(text, str) or not isinstance(times, list | tuple) or len(times) != 2:
        raise ValueError(f"{entry!r:.60} is not a word with text, a start and an end")
    chance = _number(_get(entry, "probability", "score", "confidence"))
    chance = chance if chance is not None and 0 <= chance <= 1 else None
    return _Draft(text, _number(times[0]), _number(times[1]), chance)


def _is_segment(entry: Any, text: str) -> bool:
    if isinstance(entry, Word) or _get(entry, "word") is not None:
        return False
    return _get(entry, "tokens") is not None or sum(map(_has_letters, text.split())) > 1


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _spread(segment: _Draft) -> list[_Draft]:
    words = [_Draft(text, None, None, None) for text in segment.text.split()]
    if words:
        words[0].start, words[-1].end = segment.start, segment.end
    return words


def _number(value: Any) -> float | None:
    if value is None:
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{value!r:.40} is not a number") from None
    return number if math.isfinite(number) else None


def _spaced(words: list[_Draft]) -> list[_Draft]:
    """Put back the spaces where a tool strips them, but not in scripts that have none."""
    spaced = sum(word.text != word.text.strip() for word in words)
    if 4 * spaced > sum(not is_unspaced(word.text[0]) for word in words):
        return words
    # WhisperX times Chinese and Japanese by the character, Latin letters included.
    by_character = all(len(word.text) == 1 for word in words) and any(
        is_unspaced(word.text) for word in words
    )
    before = ""
    for word in words:
        seam = before + word.text[0]
        if not (by_character or any(c.isspace() or is_unspaced(c) for c in seam)):
            word.text = f" {word.text}"
        before = word.text[-1]
    return words


def _timed(words: list[_Draft]) -> tuple[Word, ...]:
    """Fill each gap in the times from its neighbours, then keep the times in order."""
    times = [time for word in words for time in (word.start, word.end)]
    if words and all(time is None for time in times):
        raise ValueError(NO_WORD_TIMES)
    filled = list(_filled(times))
    timed, start = [], 0.0
    for word, given_start, end in zip(words, filled[::2], filled[1::2], strict=True):
        if given_start < start - DISORDER:
            raise ValueError(
                f"times go back from {start:g} s to {given_start:g} s at {word.text!r}"
            )
        start = max(start, given_start)
        timed.append(Word(word.text, start, max(start, end), confidence=word.confidence))
    return tuple(timed)


def _filled(times: list[float | None]) -> Iterator[float]:
    """`times` runs start, end, start, end. Untimed words share the room around them evenly."""
    for missing, group in groupby(range(len(times)), lambda index: times[index] is None):
        places = list(group)
        if not missing:
            yield from (times[place] or 0.0 for place in places)
            continue
        first, last = places[0], places[-1] + 1
        count = (last + 1) // 2 - first // 2  # the words that lack a start or an end
        before = times[first - 1] if first else None
        after = times[last] if last < len(times) else None
        if before is None:
            before = (after or 0.0) - count * USUAL_WORD
        room = count * USUAL_WORD if after is None else max(after - before, 0.0)
        step = min(room / count, 2 * USUAL_WORD)
        if first % 2 == 0 and last % 2 == 1:  # Only a later end is known: lean against it.
            before += room - count * step
        yield from (before + ((place + 1) // 2 - first // 2) * step for place in places)
