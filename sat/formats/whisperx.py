"""WhisperX's JSON: segments with speakers. OpenAI's `diarized_json` has segments of that shape."""

import json
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any
from unicodedata import normalize

from sat.errors import SatError
from sat.formats.rows import span
from sat.formats.segments import Segment
from sat.layout.order import in_reading_order
from sat.layout.passages import one_line, sentences, whole_words
from sat.text.punctuation import is_unspaced
from sat.transcript import Transcript, Word


def dumps(transcript: Transcript) -> str:
    """A segment for each sentence. Unnamed speakers are `SPEAKER_00` and up, as in WhisperX."""
    labels = _labels(transcript.speakers)
    segments: list[dict[str, Any]] = []
    for line in sorted(sentences(in_reading_order(transcript.words)), key=lambda s: s.start):
        who = {"speaker": labels[line.speaker]} if line.speaker else {}
        words = [_entry(word) | who for word in whole_words(line.words) if word.text.strip()]
        times = {"start": line.start, "end": line.end}
        segments.append(times | {"text": line.text, "words": words} | who)
    document = {
        "segments": segments,
        "word_segments": [word for segment in segments for word in segment["words"]],
        "language": transcript.language,
    }
    return json.dumps(document, ensure_ascii=False) + "\n"


def _labels(speakers: tuple[str, ...]) -> dict[str, str]:
    numbered = {str(n + 1): f"SPEAKER_{n:02}" for n in range(100)}
    labels = {name: numbered.get(name, name) for name in speakers}
    return labels if len(set(labels.values())) == len(labels) else {name: name for name in speakers}


def _entry(word: Word) -> dict[str, Any]:
    score = {} if word.confidence is None else {"score": word.confidence}
    return {"word": word.text.strip(), "start": word.start, "end": word.end} | score


def has_segments(document: Any) -> bool:
    return isinstance(document, Mapping) and isinstance(document.get("segments"), list)


def parse_segments(document: Mapping[str, Any], path: Path) -> list[Segment]:
    """The segments, parted where their words change speaker. The speaker is empty if not given."""
    found = []
    for number, item in enumerate(document["segments"], 1):
        place = f"{path}: segment {number}"
        if not isinstance(item, Mapping) or not isinstance(item.get("text"), str):
            raise SatError(f"{place}: expected an object with text, start, end and speaker")
        times = span(item.get("start"), item.get("end"), place)
        whole = Segment(_speaker(item, ""), normalize("NFC", one_line(item["text"])), *times)
        found += _parted(whole, item.get("words") or [], place)
    return [segment for segment in found if segment.text]


def _parted(whole: Segment, words: Any, place: str) -> list[Segment]:
    if not isinstance(words, list) or not all(isinstance(word, Mapping) for word in words):
        raise SatError(f"{place}: `words` must be a list of objects")
    speakers = [whole.speaker]  # A word that WhisperX couldn't time has no speaker of its own.
    for word in words:
        speakers.append(_speaker(word, speakers[-1]))
    if len(set(speakers[1:])) < 2:
        return [Segment(speakers[-1], whole.text, whole.start, whole.end)]
    parts, reached = [], whole.start
    for speaker, pairs in groupby(zip(speakers[1:], words, strict=True), lambda pair: pair[0]):
        own = [word for _, word in pairs]
        texts = [str(word.get("word", "")) for word in own]
        by_character = any(map(is_unspaced, whole.text)) and all(len(text) < 2 for text in texts)
        text = normalize("NFC", one_line(("" if by_character else " ").join(texts)))
        times = [word[key] for word in own for key in ("start", "end") if word.get(key) is not None]
        times = times or [reached]
        start, reached = span(times[0], times[-1], place)
        parts.append(Segment(speaker, text, start, reached))
    return parts


def _speaker(entry: Mapping[str, Any], otherwise: str) -> str:
    speaker = entry.get("speaker")
    return otherwise if speaker is None else normalize("NFC", str(speaker).strip())
