"""NIST's STM: `recording channel speaker start end [<labels>] words`."""

import re
from pathlib import Path

from sat.errors import SatError
from sat.formats.ids import recording_id, speaker_ids
from sat.formats.passages import one_line, utterances_by_start
from sat.formats.rows import read_rows, span
from sat.formats.segments import Segment, in_order
from sat.transcript import Transcript

_LABELS = re.compile(r"<[^<>]*>")
_NO_SPEECH = {"inter_segment_gap", "ignore_time_segment_in_scoring"}


def read_stm(path: Path) -> dict[str, list[Segment]]:
    recordings: dict[str, list[Segment]] = {}
    for place, fields in read_rows(path):
        if len(fields) < 5:
            layout = "recording channel speaker start end words"
            raise SatError(f"{place}: not an STM line; expected '{layout}'")
        recording, _, speaker, start, end, *words = fields
        if words and _LABELS.fullmatch(words[0]):
            del words[0]
        segment = Segment(speaker, " ".join(words), *span(start, end, place))
        segments = recordings.setdefault(recording, [])
        if _NO_SPEECH.isdisjoint((speaker.lower(), segment.text.lower())):
            segments.append(segment)
    return {recording: in_order(segments) for recording, segments in recordings.items()}


def dumps(transcript: Transcript) -> str:
    recording, ids = recording_id(transcript), speaker_ids([*transcript.speakers, None])
    lines = []
    for line in utterances_by_start(transcript.words):
        text = one_line(line.text)
        label = "<o> " if text.startswith("<") else ""  # Or the first word would pass for one.
        times = f"{line.start:.3f} {line.end:.3f}"
        lines.append(f"{recording} 1 {ids[line.speaker]} {times} {label}{text}\n")
    return "".join(lines)
