"""The one reader of timed transcripts: sat's JSON, other tools' JSON, SRT and WebVTT."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from sat.errors import SatError
from sat.files import StrPath, as_path
from sat.formats import native
from sat.formats.imports.spelling import split_words
from sat.formats.imports.timing import spread
from sat.formats.imports.vendors import field
from sat.formats.imports.words import LISTS, parse_document, read_document
from sat.formats.segments import Segment
from sat.formats.srt import read_srt
from sat.formats.vtt import read_vtt
from sat.transcript import Transcript, Turn, Word, merge_turns

_CAPTION_READERS = {".srt": read_srt, ".vtt": read_vtt}
# What tools put between a recording's name and the suffix.
_ENDING = re.compile(r"\.(whisperx|seglst|diarized|transcript|cc|nvivo|maxqda)$", re.IGNORECASE)


def load(path: StrPath) -> Transcript:
    """Read a transcript: sat's JSON, or another tool's JSON, SRT or WebVTT with its speakers.

    Another tool's has no `source`. Where it times only segments, its words are `estimated`.
    """
    path = as_path(path, "path")
    if is_captions(path):
        transcript = replace(from_segments(read_captions(path)), id=recording_stem(path))
    else:
        transcript = from_document(read_document(path), path)
    return replace(transcript, inputs=(path.absolute(),))


def is_foreign(path: Path) -> bool:
    """Whether the file is another tool's transcript. Subtitles are known by their suffix alone."""
    if path.suffix.lower() != ".json":
        return is_captions(path)
    try:
        return is_foreign_document(read_document(path))
    except SatError:
        return False


def is_captions(path: Path) -> bool:
    return _suffix(path) in _CAPTION_READERS


def read_captions(path: Path) -> list[Segment]:
    return _CAPTION_READERS[_suffix(path)](path)


def recording_stem(path: Path) -> str:
    """The name of the recording that a file is of: `talk` for `talk.transcript.vtt`."""
    return _ENDING.sub("", _without_txt(path).stem) or path.stem


def from_document(document: Any, path: Path) -> Transcript:
    if native.is_transcript(document):
        return native.from_document(document, str(path), path.parent)
    if not is_foreign_document(document):
        raise SatError(f"{path}: not a sat transcript, nor one from another tool that sat knows")
    return replace(parse_document(document, str(path)), id=recording_stem(path)).rounded()


def is_foreign_document(document: Any) -> bool:
    """Whether parsed JSON has the shape of another tool's transcript."""
    if isinstance(document, Mapping):
        if {"format", "turns"} & document.keys():  # sat's own, even if it is damaged
            return False
        if field(document.get("results"), "channels", "transcripts") is not None:
            return True
        document = field(document, "transcription", *LISTS)
        if document == []:
            return True
    first = document[0] if isinstance(document, list) and document else None
    timed = field(first, "start", "timestamp", "offsets", "words") is not None
    return isinstance(field(first, "word", "text"), str) and timed


def from_segments(segments: Iterable[Segment]) -> Transcript:
    """Each segment is a turn, and its words share its time, as do those of one cue's speakers."""
    words: list[Word] = []
    turns = []
    by_start = sorted(segments, key=lambda segment: segment.start or 0.0)
    for (start, end), group in groupby(by_start, lambda s: (s.start or 0.0, s.end or 0.0)):
        said = [(text, each.speaker) for each in group for text in split_words(each.text)]
        spans = spread([text for text, _ in said], start, end)
        words += (
            Word(text, round(first, 3), round(last, 3), speaker or None, estimated=True)
            for (text, speaker), (first, last) in zip(said, spans, strict=True)
        )
        turns += [Turn(start, end, name) for name in dict.fromkeys(s for _, s in said) if name]
    return Transcript(tuple(words), merge_turns(turns))


def _suffix(path: Path) -> str:
    return _without_txt(path).suffix.lower()


def _without_txt(path: Path) -> Path:
    """Notepad saves `talk.srt` as `talk.srt.txt`."""
    doubled = path.suffix.lower() == ".txt" and Path(path.stem).suffix.lower() in _CAPTION_READERS
    return Path(path.stem) if doubled else path
