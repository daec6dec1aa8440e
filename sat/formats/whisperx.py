"""WhisperX's JSON: segments with speakers. `imports` reads it."""

import json
from typing import Any

from sat.layout.order import in_reading_order
from sat.layout.passages import sentences, whole_words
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
