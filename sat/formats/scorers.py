"""What scoring tools read: RTTM, STM and SegLST."""

import json
import re
import unicodedata
from collections.abc import Iterable

from sat.formats.passages import one_line, title, utterances
from sat.transcript import Paragraph, Transcript


def rttm(transcript: Transcript) -> str:
    """The acoustic turns, overlap included."""
    recording, ids = recording_id(transcript), _speaker_ids(transcript.speakers)
    return "".join(
        f"SPEAKER {recording} 1 {turn.start:.3f} {turn.end - turn.start:.3f}"
        f" <NA> <NA> {ids[turn.speaker]} <NA> <NA>\n"
        for turn in sorted(transcript.turns, key=lambda turn: turn.start)
        if turn.end > turn.start
    )


def stm(transcript: Transcript) -> str:
    recording, ids = recording_id(transcript), _speaker_ids([*transcript.speakers, None])
    lines = []
    for line in _by_start(transcript):
        text = one_line(line.text)
        label = "<o> " if text.startswith("<") else ""  # Or the first word would pass for one.
        times = f"{line.start:.3f} {line.end:.3f}"
        lines.append(f"{recording} 1 {ids[line.speaker]} {times} {label}{text}\n")
    return "".join(lines)


def seglst(transcript: Transcript) -> str:
    recording = recording_id(transcript)
    segments = [
        {
            "session_id": recording,
            "speaker": line.speaker or "unknown",
            "start_time": line.start,
            "end_time": line.end,
            "words": line.text,
        }
        for line in _by_start(transcript)
    ]
    return json.dumps(segments, ensure_ascii=False, indent=2) + "\n"


def recording_id(transcript: Transcript) -> str:
    return field_id(title(transcript))


def field_id(name: str) -> str:
    """One field of a line: no white space, and nothing that reads as a comment or as `<NA>`."""
    printable = one_line(unicodedata.normalize("NFC", name))
    return re.sub(r"^#|[ ;<>/\\]", "_", printable) or "_"


def _speaker_ids(speakers: Iterable[str | None]) -> dict[str | None, str]:
    """Distinct ids, even for `Dr A` and `Dr_A`. A name that is a valid id is always its own."""
    ids: dict[str | None, str] = {}
    for speaker in sorted(speakers, key=lambda name: field_id(name or "") != name):
        candidate = field_id(speaker or "unknown")
        while candidate in ids.values():
            candidate += "_"
        ids[speaker] = candidate
    return ids


def _by_start(transcript: Transcript) -> list[Paragraph]:
    return sorted(utterances(transcript.words), key=lambda line: line.start)
