"""What the services and whisper.cpp return, in the shape that Whisper and its kin use."""

from collections.abc import Mapping
from typing import Any

from sat.formats.imports import whisper_cpp

Json = dict[str, Any]
LONGEST_WORD = 30  # seconds; a word that seems longer is timed in milliseconds


def field(entry: Any, *keys: str) -> Any:
    """The first of these fields that a dictionary or an object has."""
    for key in keys:
        value = entry.get(key) if isinstance(entry, Mapping) else getattr(entry, key, None)
        if value is not None:
            return value
    return None


def in_common_shape(document: Any) -> Any:
    """`{"words": [...], "language": ...}` for a shape that is known here; any other as it is."""
    if isinstance(document, tuple) and len(document) == 2 and hasattr(document[1], "duration"):
        return {"words": document[0], "language": document[1].language}  # faster-whisper
    results = field(document, "results")
    try:
        if field(document, "transcription") is not None:
            return whisper_cpp.from_command(document)
        if whisper_cpp.is_from_server(document):
            return whisper_cpp.from_server(document)
        if field(results, "channels") is not None:
            return _deepgram(results)
        if field(results, "transcripts") is not None:
            return _amazon(results)
        if _is_assemblyai(document):
            return _assemblyai(document)
    except (AttributeError, IndexError, KeyError, TypeError) as error:
        raise ValueError(
            f"is not as its tool writes it ({type(error).__name__}: {error})"
        ) from None
    return document


def _deepgram(results: Any) -> Json:
    """Times are seconds. Each channel has its own alternatives, the best first."""
    channels = field(results, "channels")
    words = [
        _word(word, field(word, "punctuated_word", "word"), 1)
        | {"speaker": _label(number if len(channels) > 1 else None, field(word, "speaker"))}
        for number, channel in enumerate(channels)
        for best in field(channel, "alternatives")[:1]
        for word in field(best, "words")
    ]
    return {"words": words, "language": field(next(iter(channels), None), "detected_language")}


def _amazon(results: Json) -> Json:
    """Times are seconds, as text. Older jobs give speakers only in a list of their own."""
    channels = field(field(results, "channel_labels"), "channels") or [results]
    speakers = {
        item["start_time"]: item["speaker_label"]
        for segment in field(field(results, "speaker_labels"), "segments") or ()
        for item in segment["items"]
    }
    words = [
        word
        for number, channel in enumerate(channels)
        for word in _amazon_words(channel["items"], speakers, number if channels[1:] else None)
    ]
    return {"words": words, "language": results.get("language_code")}


def _amazon_words(items: list[Json], speakers: Json, channel: int | None) -> list[Json]:
    """Punctuation is an item of its own, with no times."""
    words: list[Json] = []
    opening = ""
    for item in items:
        best = item["alternatives"][0]
        if item["type"] != "punctuation":
            times = {"start": item["start_time"], "end": item["end_time"]}
            speaker = item.get("speaker_label") or speakers.get(item["start_time"])
            known = {"confidence": best.get("confidence"), "speaker": _label(channel, speaker)}
            words.append({"word": opening + best["content"]} | times | known)
            opening = ""
        elif words and best["content"] not in "¿¡":
            words[-1]["word"] += best["content"]
        else:
            opening += best["content"]
    return words


def _is_assemblyai(document: Any) -> bool:
    """Its words have text, a confidence and whole milliseconds, with or without the rest."""
    words = field(document, "words") or document
    if not isinstance(words, list) or not words:
        return False
    shaped = all(
        type(field(word, "start")) is type(field(word, "end")) is int
        and None not in (field(word, "text"), field(word, "confidence"))
        for word in words
    )
    return shaped and any(field(w, "end") - field(w, "start") > LONGEST_WORD for w in words)


def _assemblyai(document: Any) -> Json:
    words = [
        _word(word, field(word, "text"), 1000) | {"speaker": field(word, "speaker", "channel")}
        for word in field(document, "words") or document
    ]
    response = field(document, "json_response") or document  # Its SDK keeps the JSON there.
    return {"words": words, "language": field(response, "language_code")}


def _word(word: Any, text: str, per_second: int) -> Json:
    times = {key: field(word, key) / per_second for key in ("start", "end")}
    return {"word": text, "confidence": field(word, "confidence")} | times


def _label(channel: int | None, speaker: object) -> object:
    """Speakers are numbered anew on each channel, so where there are several it is in the label."""
    if channel is None:
        return speaker
    return channel if speaker is None else f"{channel}-{speaker}"
