"""The JSON of other recognisers, or the objects that they return: Whisper's kin and `vendors`."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from sat.errors import SatError
from sat.formats import native
from sat.formats.ctm import read_ctm
from sat.formats.ids import pick
from sat.formats.imports.labels import visible
from sat.formats.imports.raw import RawWord
from sat.formats.imports.spelling import restore_spaces, spell, split_words
from sat.formats.imports.timing import in_time_order, spread, with_times
from sat.formats.imports.vendors import field, in_common_shape
from sat.formats.json_values import read_json
from sat.layout.passages import PAUSE, one_line
from sat.text.languages import language_code
from sat.transcript import Transcript, Turn, Word, merge_turns

LISTS = ("words", "segments", "word_segments", "chunks")
# A large file is read only if it has one of these near its start.
_OPENING = (
    r'"(sat-transcript|words?|segments|chunks|text|transcription|results|metadata|audio_url'
    r'|utterances|session_id)"'
)
NO_WORD_TIMES = (
    "has no word times; time it with `sat align`, or make it with word_timestamps=True (Whisper),"
    ' return_timestamps="word" (Hugging Face), alignment (WhisperX),'
    " -ojf (whisper.cpp) or the word granularity (OpenAI)"
)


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
    if not isinstance(words, Transcript):
        words = parse_document(words, where, need_word_times=True)
    bare = (
        replace(word, speaker=None, speaker_confidence=None, acoustic_speaker=None)
        for word in words.words
    )
    return replace(words, words=tuple(bare), turns=(), speaker_order=())


def parse_document(document: Any, where: str, need_word_times: bool = False) -> Transcript:
    """Another tool's result with its own speakers. `where` opens any message.

    Unless word times are needed, the words of a segment that has none share its time.
    """
    try:
        document = in_common_shape(document)
        listed = list(_raw_words(_entries(document), need_word_times))
        if listed and all(word.start is None and word.end is None for word in listed):
            raise ValueError(NO_WORD_TIMES)
        text = field(document, "text")
        if isinstance(text, str) and not any(word.opens_text for word in listed):
            spell(listed, one_line(text))
        restore_spaces(listed)
        words = with_times(listed)
        transcript = Transcript(in_time_order(words), _turns(words, listed))
    except ValueError as error:
        raise SatError(f"{where}: {error}") from error
    language = _code(field(document, "language"))
    if field(document, "task") == "translate" and language != "en":
        return replace(transcript, language="en", translated_from=language)
    return replace(transcript, language=language)


def read_document(path: Path) -> Any:
    """A JSON file. Only whisper.cpp's may hold bytes that aren't UTF-8: it splits characters."""
    try:
        return read_json(path, _OPENING)
    except SatError as error:
        if isinstance(error.__context__, UnicodeDecodeError):
            with suppress(OSError, ValueError, RecursionError):
                document = json.loads(path.read_text("utf-8", "surrogateescape"))
                if field(document, "transcription") is not None:
                    return document
        raise


def _read(path: Path, recording: str | None, exact: bool) -> Any:
    if path.suffix.lower() in (".srt", ".vtt", ".docx", ".md"):
        raise SatError(f"{path}: has no word times; time it with `sat align`")
    if not path.name.lower().removesuffix(".txt").endswith("ctm"):
        return read_document(path)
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


def _raw_words(entries: Iterable[Any], need_word_times: bool) -> Iterator[RawWord]:
    for entry in entries:
        inner = field(entry, "words", "chunks")
        if inner:
            yield from _in_segment(list(_raw_words(_entries(inner), need_word_times)), entry)
        elif inner is not None:  # WhisperX leaves no words in a segment that it can't align.
            yield from _split_segment(_raw_word(entry))
        elif (word := _raw_word(entry)).text.strip():
            if not _is_segment(entry, word.text):
                yield word
            elif need_word_times:
                raise ValueError(NO_WORD_TIMES)
            else:
                yield from _split_segment(word)


def _in_segment(words: list[RawWord], segment: Any) -> list[RawWord]:
    """The words, with what they lack taken from their segment or from the word before."""
    if not words:
        return words
    if words[0].start is None:
        words[0].start = _number(field(segment, "start"))
    if words[-1].end is None:
        words[-1].end = _number(field(segment, "end"))
    if isinstance(text := field(segment, "text"), str):
        spell(words, one_line(text))
    speaker = _speaker(segment)
    for word in words:
        word.speaker = speaker = word.speaker or speaker
        word.in_segment = word is not words[0]
    return words


def _split_segment(segment: RawWord) -> list[RawWord]:
    words = [
        RawWord(text, None, None, speaker=segment.speaker, in_segment=index > 0, estimated=True)
        for index, text in enumerate(split_words(one_line(segment.text)))
    ]
    if segment.start is not None and segment.end is not None:
        spans = spread([word.text for word in words], segment.start, segment.end)
        for word, span in zip(words, spans, strict=True):
            word.start, word.end = span
    elif words:
        words[0].start, words[-1].end = segment.start, segment.end
    return words


def _raw_word(entry: Any) -> RawWord:
    text = field(entry, "word", "text")
    times = field(entry, "timestamp") or (field(entry, "start"), field(entry, "end"))
    if not isinstance(text, str) or not isinstance(times, list | tuple) or len(times) != 2:
        raise ValueError(f"{entry!r:.60} is not a word with text, a start and an end")
    chance = _number(field(entry, "probability", "score", "confidence"))
    chance = chance if chance is not None and 0 <= chance <= 1 else None
    return RawWord(text, _number(times[0]), _number(times[1]), chance, _speaker(entry))


def _speaker(entry: Any) -> str | None:
    label = field(entry, "speaker", "speaker_id")
    return None if label is None else visible(str(label)) or None


def _is_segment(entry: Any, text: str) -> bool:
    if isinstance(entry, Word) or field(entry, "word") is not None:
        return False
    if field(entry, "tokens") is not None or field(entry, "type") == "transcript.text.segment":
        return True
    return sum(any(map(str.isalpha, word)) for word in text.split()) > 1


def _turns(words: Sequence[Word], listed: Sequence[RawWord]) -> tuple[Turn, ...]:
    """A turn for each speaker in each segment. Where there are no segments, a pause ends one."""
    segmented = any(word.in_segment for word in listed)
    turns: list[Turn] = []
    for word, raw in zip(words, listed, strict=True):
        last = turns[-1] if turns and turns[-1].speaker == word.speaker else None
        if last and (raw.in_segment if segmented else abs(word.start - last.end) < PAUSE):
            turns[-1] = replace(last, end=max(last.end, word.end))
        elif word.speaker:
            turns.append(Turn(word.start, word.end, word.speaker))
    return merge_turns(turns)


def _number(value: Any) -> float | None:
    if value is None:
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{value!r:.40} is not a number") from None
    return number if math.isfinite(number) else None
