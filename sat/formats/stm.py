"""NIST's STM: `recording channel speaker start end [<labels>] words`."""

import re
from pathlib import Path
from typing import NamedTuple

from sat.errors import SatError
from sat.formats.ids import recording_id, speaker_ids
from sat.formats.rows import is_number, read_rows, span
from sat.formats.segments import Segment, in_order
from sat.layout.passages import one_line, utterances_by_start
from sat.transcript import Transcript

_LABELS = re.compile(r"<[^<>]*>")
_GAP, _IGNORED = "inter_segment_gap", "ignore_time_segment_in_scoring"
_LAYOUT = "recording channel speaker start end words"


class Recording(NamedTuple):
    segments: list[Segment]
    ignored: list[tuple[float, float]]  # stretches that are not to be scored


def read_stm(path: Path) -> dict[str, list[Segment]]:
    return {name: recording.segments for name, recording in read_recordings(path).items()}


def read_recordings(path: Path) -> dict[str, Recording]:
    rows = list(read_rows(path))
    for place, fields in rows:
        if len(fields) < 5:
            raise SatError(f"{place}: not an STM line; expected '{_LAYOUT}'")
    numbered = _numbered([fields for _, fields in rows])
    recordings: dict[str, Recording] = {}
    for place, fields in rows:
        at = 4 if fields[2] in numbered else _after_name(fields)
        speaker, (start, end, *words) = " ".join(fields[2:at]), fields[at:]
        if words and _LABELS.fullmatch(words[0]):
            del words[0]
        times, text = span(start, end, place), " ".join(words)
        recording = recordings.setdefault(fields[0], Recording([], []))
        if _IGNORED in (speaker.lower(), text.lower()):
            recording.ignored.append(times)
        elif _GAP not in (speaker.lower(), text.lower()):
            recording.segments.append(Segment(speaker, text, *times))
    return {name: Recording(in_order(said), rest) for name, (said, rest) in recordings.items()}


def _after_name(fields: list[str]) -> int:
    """Where the times begin. The format allows no space in a name, but people write `Anna Berg`."""
    at = next((n for n in range(3, len(fields)) if not fields[n].strip(".-'").isalpha()), 3)
    return at if _is_span(fields[at : at + 2]) else 3


def _numbered(lines: list[list[str]]) -> set[str]:
    """The words such as `Speaker` that a number always follows, before the two times.

    One line alone could also be whole seconds, and words that open with a number.
    """
    fitting: dict[str, list[bool]] = {}
    for _, _, speaker, number, *rest in lines:
        fitting.setdefault(speaker, []).append(number.isdigit() and _is_span(rest[:2]))
    return {
        speaker
        for speaker, own in fitting.items()
        if all(own) and (len(own) > 1 or speaker.lower() in ("speaker", "spk"))
    }


def _is_span(fields: list[str]) -> bool:
    times = [float(field) for field in fields if is_number(field) and "," not in field]
    return len(times) == 2 and times[0] <= times[1]


def dumps(transcript: Transcript) -> str:
    recording, ids = recording_id(transcript), speaker_ids([*transcript.speakers, None])
    lines = []
    for line in utterances_by_start(transcript.words):
        text = one_line(line.text)
        label = "<o> " if text.startswith("<") else ""  # Or the first word would pass for one.
        times = f"{line.start:.3f} {line.end:.3f}"
        lines.append(f"{recording} 1 {ids[line.speaker]} {times} {label}{text}\n")
    return "".join(lines)
