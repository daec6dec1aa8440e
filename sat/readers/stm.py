"""NIST's STM: `recording channel speaker start end [<labels>] words`."""

import re
from pathlib import Path

from sat.errors import SatError
from sat.readers.rows import read_rows, span
from sat.readers.segments import Segment, in_order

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
