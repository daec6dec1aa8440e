"""SegLST, the JSON of CHiME and meeteval: a list of segments."""

import json
from pathlib import Path
from typing import Any
from unicodedata import normalize

from sat.errors import SatError
from sat.formats.ids import recording_id
from sat.formats.rows import span
from sat.formats.segments import Segment, in_order
from sat.layout.passages import utterances_by_start
from sat.transcript import Transcript


def parse_seglst(document: list[Any], path: Path) -> dict[str, list[Segment]]:
    recordings: dict[str, list[Segment]] = {}
    for number, item in enumerate(document, 1):
        place = f"{path}: segment {number}"
        if not isinstance(item, dict):
            raise SatError(f"{place}: expected an object with session_id, speaker and words")
        recording, speaker, text = (
            _text(item, key, place) for key in ("session_id", "speaker", "words")
        )
        start, end = item.get("start_time"), item.get("end_time")
        times = () if start is None and end is None else span(start, end, place)
        recordings.setdefault(recording, []).append(Segment(speaker, text, *times))
    return {recording: in_order(segments) for recording, segments in recordings.items()}


def _text(item: dict[str, Any], key: str, place: str) -> str:
    if item.get(key) is None:
        raise SatError(f"{place}: the field {key!r} is missing")
    if not isinstance(item[key], str | int):
        raise SatError(f"{place}: the field {key!r} must be text")
    return normalize("NFC", str(item[key]).strip())


def dumps(transcript: Transcript) -> str:
    recording = recording_id(transcript)
    segments = [
        {
            "session_id": recording,
            "speaker": line.speaker or "unknown",
            "start_time": line.start,
            "end_time": line.end,
            "words": line.text,
        }
        for line in utterances_by_start(transcript.words)
    ]
    return json.dumps(segments, ensure_ascii=False, indent=2) + "\n"
