"""What services and whisper.cpp return, as the list of words in seconds that the others give."""

from collections.abc import Mapping
from typing import Any

from sat.text.punctuation import continues

Entry = dict[str, Any]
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
            return _whisper_cpp(document)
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


def _whisper_cpp(document: Entry) -> Entry:
    """Offsets are milliseconds. With `-ojf` segments have tokens; with `-ml 1` they are tokens."""
    words: list[Entry] = []
    for segment in document["transcription"]:
        tokens = [t for t in segment.get("tokens", ()) if not t["text"].startswith(("[_", "<|"))]
        # A token may hold half a character, and then only the segment's text is right.
        whole = "".join(token["text"] for token in tokens) == segment["text"]
        timed = tokens and whole and all("offsets" in token for token in tokens)
        for piece in tokens if timed else [segment]:
            text, chance = piece["text"], piece.get("p")
            start, end = (piece["offsets"][key] / 1000 for key in ("from", "to"))
            if words and (continues(words[-1]["text"], text) or not _is_spoken(text)):
                words[-1].update(text=words[-1]["text"] + text, end=max(end, words[-1]["end"]))
            else:
                words.append({"text": text, "start": start, "end": end, "confidence": chance})
    said = [word for word in words if word["text"].strip() != "[BLANK_AUDIO]"]
    return {"words": said, "language": field(field(document, "result"), "language")}


def _is_spoken(text: str) -> bool:
    return text[:1].isspace() or any(map(str.isalnum, text))


def _deepgram(results: Any) -> Entry:
    """Times are seconds. Each channel has its own alternatives, the best first."""
    channels = field(results, "channels")
    words = [
        _entry(word, field(word, "punctuated_word") or field(word, "word"), 1, number)
        for number, channel in enumerate(channels)
        for best in field(channel, "alternatives")[:1]
        for word in field(best, "words")
    ]
    return {"words": words, "language": field(next(iter(channels), None), "detected_language")}


def _amazon(results: Entry) -> Entry:
    """Times are seconds, as text. Punctuation is an item of its own, with no times."""
    channels = field(field(results, "channel_labels"), "channels") or [results]
    words = [word for n, each in enumerate(channels) for word in _amazon_words(each["items"], n)]
    return {"words": words, "language": results.get("language_code")}


def _amazon_words(items: list[Entry], channel: int) -> list[Entry]:
    words: list[Entry] = []
    opening = ""
    for item in items:
        best = item["alternatives"][0]
        if item["type"] != "punctuation":
            times = {"start": item["start_time"], "end": item["end_time"]}
            known = {"confidence": best.get("confidence"), "speaker": channel}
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


def _assemblyai(document: Any) -> Entry:
    words = [
        _entry(word, field(word, "text"), 1000, field(word, "channel", "speaker"))
        for word in field(document, "words") or document
    ]
    response = field(document, "json_response") or document  # Its SDK keeps the JSON there.
    return {"words": words, "language": field(response, "language_code")}


def _entry(word: Any, text: str, per_second: int, voice: object) -> Entry:
    times = {key: field(word, key) / per_second for key in ("start", "end")}
    return {"word": text, "confidence": field(word, "confidence"), "speaker": voice} | times
