"""whisper.cpp's JSON, from its command and from its server. Both list tokens, not words."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from sat.text.punctuation import continues

Json = dict[str, Any]
VAD_SHIFT = 0.25  # seconds; a token this far before its segment was timed with the silence removed


@dataclass(frozen=True)
class _Piece:
    """A token, or a segment with its tokens."""

    text: str
    start: float | None
    end: float | None
    confidence: float | None = None
    speaker: str | None = None
    tokens: list["_Piece"] = field(default_factory=list)


def from_command(document: Json) -> Json:
    """Offsets are milliseconds. With `-ojf` segments have tokens; with `-ml 1` they are tokens."""

    def piece(entry: Json, offsets: Json | None) -> _Piece:
        start, end = (offsets["from"] / 1000, offsets["to"] / 1000) if offsets else (None, None)
        tokens = [piece(token, token.get("offsets")) for token in entry.get("tokens", ())]
        return _Piece(entry["text"], start, end, entry.get("p"), entry.get("speaker"), tokens)

    segments = [piece(segment, segment["offsets"]) for segment in document["transcription"]]
    task = "translate" if document.get("params", {}).get("translate") else "transcribe"
    language = document.get("result", {}).get("language")
    return {"segments": _entries(segments), "language": language, "task": task}


def is_from_server(document: Any) -> bool:
    """Its `verbose_json` has OpenAI's shape, but what it calls words are tokens, with `t_dtw`."""
    segments = document.get("segments") if isinstance(document, dict) else None
    return isinstance(segments, list) and any(
        isinstance(words := segment.get("words"), list) and words and "t_dtw" in words[0]
        for segment in segments
        if isinstance(segment, dict)
    )


def from_server(document: Json) -> Json:
    def piece(entry: Json, text: str) -> _Piece:
        tokens = [piece(token, token["word"]) for token in entry.get("words", ())]
        times = entry.get("start"), entry.get("end")
        return _Piece(text, *times, entry.get("probability"), entry.get("speaker"), tokens)

    segments = [piece(segment, segment["text"]) for segment in document["segments"]]
    return document | {"segments": _entries(segments), "text": None}


def _entries(segments: list[_Piece]) -> list[Json]:
    """Words, and in their place any segment whose tokens don't spell it."""
    segments = [replace(each, tokens=list(filter(_is_text, each.tokens))) for each in segments]
    if any(map(_is_shifted, segments)):
        segments = [_fitted(segment) for segment in segments]
    entries: list[Json] = []
    for piece in _joined([token for segment in segments for token in _tokens(segment)]):
        entry = {"start": piece.start, "end": piece.end, "speaker": piece.speaker}
        text = _decoded(piece.text)
        if piece.tokens:
            entries.append(entry | {"text": text, "words": []})
        elif text.strip() != "[BLANK_AUDIO]":
            entries.append(entry | {"text": text, "confidence": piece.confidence})
    return entries


def _is_text(token: _Piece) -> bool:
    return not token.text.startswith(("[_", "<|"))


def _is_shifted(segment: _Piece) -> bool:
    starts = [token.start for token in segment.tokens if token.start is not None]
    return bool(starts) and min(starts) < (segment.start or 0.0) - VAD_SHIFT


def _fitted(segment: _Piece) -> _Piece:
    """With `--vad`, only a segment's times are the recording's. Stretch its tokens over them."""
    times = [time for t in segment.tokens for time in (t.start, t.end) if time is not None]
    if not times or segment.start is None or segment.end is None:
        return segment
    origin, first = segment.start, min(times)
    scale = (segment.end - origin) / (max(times) - first or 1.0)

    def moved(time: float | None) -> float | None:
        return None if time is None else origin + (time - first) * scale

    tokens = [replace(t, start=moved(t.start), end=moved(t.end)) for t in segment.tokens]
    return replace(segment, tokens=tokens)


def _tokens(segment: _Piece) -> list[_Piece]:
    """Its tokens, whose open ends are its own, or the segment itself if they don't spell it."""
    spelled = _decoded("".join(token.text for token in segment.tokens))
    if not segment.tokens or spelled != _decoded(segment.text):
        return [segment]
    tokens = [replace(token, speaker=segment.speaker) for token in segment.tokens]
    if tokens[0].start is None:
        tokens[0] = replace(tokens[0], start=segment.start)
    if tokens[-1].end is None:
        tokens[-1] = replace(tokens[-1], end=segment.end)
    return tokens


def _joined(tokens: list[_Piece]) -> Iterator[_Piece]:
    word = None
    for token in tokens:
        if word and not (word.tokens or token.tokens) and _belongs(word.text, token.text):
            end = max((time for time in (word.end, token.end) if time is not None), default=None)
            word = replace(word, text=word.text + token.text, end=end)
            continue
        yield from [word] if word else ()
        word = token
    yield from [word] if word else ()


def _belongs(word: str, token: str) -> bool:
    """Whether the token is more of the word, the rest of its last character, or punctuation."""
    if "\udc80" <= token[:1] <= "\udcbf":  # A UTF-8 continuation byte.
        return True
    if token[:1].isspace() or "\udcc0" <= token[:1] <= "\udcff":
        return "\udcc0" <= token[:1] <= "\udcdf"  # Two-byte characters are letters of alphabets.
    return continues(_decoded(word), token) or not any(map(str.isalnum, token))


def _decoded(text: str) -> str:
    """Up to version 1.8.4 a token may hold part of a character, read here as escaped bytes."""
    return (
        text if text.isascii() else text.encode(errors="surrogateescape").decode(errors="replace")
    )
