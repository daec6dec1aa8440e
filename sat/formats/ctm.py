"""NIST's CTM: `recording channel start duration word [confidence [type speaker]]`."""

from dataclasses import replace
from pathlib import Path

from sat.errors import SatError
from sat.formats.ids import recording_id
from sat.formats.rows import is_number, read_rows, seconds
from sat.layout.order import in_reading_order
from sat.layout.passages import by_speaker, one_line, whole_words
from sat.transcript import Transcript, Word

_LAYOUT = "'recording channel start duration word [confidence]'"
_EMPTY = {"NA", "<NA>", "N/A", "NULL", "UNKNOWN"}
_NO_WORDS = {"<eps>", "<sil>", "<b>", "!sil", "@"}  # as Kaldi, NeMo and sclite write them
_NO_SPEECH = {"non-lex", "noscore"}


def dumps(transcript: Transcript) -> str:
    """The plain form, with no speakers: meeteval refuses a line with more than six fields."""
    speeches = by_speaker(in_reading_order(transcript.words)).values()
    words = sorted((w for own in speeches for w in whole_words(own)), key=lambda w: w.start)
    recording, scored = recording_id(transcript), all(w.confidence is not None for w in words)
    lines = []
    for word in words:
        tokens = one_line(word.text).split()
        confidence = f" {word.confidence:.3f}" if scored else ""
        for index, token in enumerate(tokens):
            step = (word.end - word.start) / len(tokens)
            times = f"{word.start + index * step:.3f} {step:.3f}"
            lines.append(f"{recording} 1 {times} {token}{confidence}\n")
    return "".join(lines)


def read_ctm(path: Path) -> dict[str, list[Word]]:
    """Each recording's words, in file order and without spaces.

    The speaker is the eighth field, or else the channel if there are several, or else None.
    """
    recordings: dict[str, list[tuple[str, Word]]] = {}
    for place, fields in read_rows(path):
        if not 5 <= len(fields) <= 8:
            raise SatError(f"{place}: not a CTM line; expected {_LAYOUT}")
        recording, channel, start, duration, text, chance, kind, speaker = [*fields, "", "", ""][:8]
        if text.upper().startswith("<ALT"):
            raise SatError(f"{place}: alternatives such as {text} aren't read; keep one of them")
        if chance and not is_number(chance) and chance.upper() not in _EMPTY:
            raise SatError(f"{place}: {chance!r} is no confidence; expected {_LAYOUT}")
        begin = seconds(start, "start", place)
        end = round(begin + seconds(duration, "duration", place), 9)
        confidence = float(chance.replace(",", ".")) if is_number(chance) else -1
        who = speaker if speaker and speaker.upper() not in _EMPTY else None
        word = Word(text, begin, end, who, confidence if 0 <= confidence <= 1 else None)
        words = recordings.setdefault(recording, [])
        if text.lower() not in _NO_WORDS and kind.lower() not in _NO_SPEECH:
            words.append((channel, word))
    return {recording: _with_channels(words) for recording, words in recordings.items()}


def _with_channels(words: list[tuple[str, Word]]) -> list[Word]:
    if len({channel for channel, _ in words}) == 1:
        return [word for _, word in words]
    return [replace(word, speaker=word.speaker or channel) for channel, word in words]
