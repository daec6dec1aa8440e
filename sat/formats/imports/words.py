"""Timed words from elsewhere: Whisper and its kin, the services in `vendors`, and CTM."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sat.errors import SatError
from sat.formats import native
from sat.formats.ctm import read_ctm
from sat.formats.ids import pick
from sat.formats.imports.drafts import NO_WORD_TIMES, Draft, finished, spell
from sat.formats.imports.vendors import field, in_common_shape
from sat.formats.json_values import read_json
from sat.layout.passages import one_line
from sat.text.languages import language_code
from sat.transcript import Transcript, Word

LISTS = ("words", "segments", "word_segments", "chunks")


def read_words(words: Any, recording: str | None = None, exact: bool = False) -> Transcript:
    """The words and language in a file, or in the objects that those tools return.

    Each word comes back with its leading space, with finite times, and with no speaker.
    `recording` and `exact` choose among those of a CTM file, as in `pick`.
    """
    where = "the words"
    if isinstance(words, str | os.PathLike):
        where, words = str(words), _read(Path(words), recording, exact)
    if native.is_transcript(words):
        words = native.from_document(words, where)
    if isinstance(words, Transcript):
        bare = (
            replace(w, speaker=None, speaker_confidence=None, acoustic_speaker=None)
            for w in words.words
        )
        return replace(words, words=tuple(bare), turns=(), speaker_order=())
    try:
        document = in_common_shape(words)
        drafts = list(_drafts(_entries(document)))
        if isinstance(text := field(document, "text"), str) and not any(d.first for d in drafts):
            spell(drafts, one_line(text))
        return Transcript(finished(drafts), language=_code(field(document, "language")))
    except ValueError as error:
        raise SatError(f"{where}: {error}") from error


def _read(path: Path, recording: str | None, exact: bool) -> Any:
    if not path.name.lower().removesuffix(".txt").endswith("ctm"):
        return read_json(path)
    recordings = read_ctm(path) or {"": []}
    if recording is not None:
        return pick(recordings, recording, path, exact)
    if len(recordings) > 1:
        raise SatError(f"{path}: has the words of {len(recordings)} recordings, not of one")
    return next(iter(recordings.values()))


def _code(language: Any) -> str | None:
    """`en` for `english` and `en-US`. A language that Whisper lacks stays as it is given."""
    return language_code(language) or language.strip() if isinstance(language, str) else None


def _entries(document: Any) -> Iterable[Any]:
    entries = field(document, *LISTS)
    if entries is None and field(document, "text") is not None:
        raise ValueError(NO_WORD_TIMES)
    entries = document if entries is None else entries
    if isinstance(entries, str | Mapping) or not isinstance(entries, Iterable):
        raise ValueError(f"holds no list of timed words (looked for {', '.join(LISTS)})")
    return entries


def _drafts(entries: Iterable[Any]) -> Iterator[Draft]:
    for entry in entries:
        inner = field(entry, "words", "chunks")
        if inner:
            words = list(_drafts(_entries(inner)))
            if words and words[0].start is None:
                words[0].start = _number(field(entry, "start"))
            if words and words[-1].end is None:
                words[-1].end = _number(field(entry, "end"))
            if isinstance(text := field(entry, "text"), str):
                spell(words, one_line(text))
            for word in words:
                word.voice = field(entry, "speaker") if word.voice is None else word.voice
            yield from words
        elif inner is not None:  # WhisperX leaves no words in a segment that it can't align.
            yield from _spread(_draft(entry))
        elif (draft := _draft(entry)).text.strip():
            if _is_segment(entry, draft.text):
                raise ValueError(NO_WORD_TIMES)
            yield draft


def _draft(entry: Any) -> Draft:
    text = field(entry, "word", "text")
    times = field(entry, "timestamp") or (field(entry, "start"), field(entry, "end"))
    if not isinstance(text, str) or not isinstance(times, list | tuple) or len(times) != 2:
        raise ValueError(f"{entry!r:.60} is not a word with text, a start and an end")
    chance = _number(field(entry, "probability", "score", "confidence"))
    chance = chance if chance is not None and 0 <= chance <= 1 else None
    return Draft(text, _number(times[0]), _number(times[1]), chance, field(entry, "speaker"))


def _is_segment(entry: Any, text: str) -> bool:
    if isinstance(entry, Word) or field(entry, "word") is not None:
        return False
    return field(entry, "tokens") is not None or sum(map(_has_letters, text.split())) > 1


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _spread(segment: Draft) -> list[Draft]:
    words = [Draft(text, None, None) for text in segment.text.split()]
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
