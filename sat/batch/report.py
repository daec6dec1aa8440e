"""What became of each recording, and how sure its speakers are."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from kaldi_stage.types import Diarization, Floats
from sat.errors import SatError
from sat.files import check_writable
from sat.transcript import Transcript

UNSURE = 0.75  # A word or a moment whose speaker has a lower chance than this is worth a check.


@dataclass(frozen=True)
class Row:
    file: str
    status: Literal["done", "skipped", "failed"]
    outputs: tuple[str, ...] = ()  # under the output folder
    summary: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None


def summarise(transcript: Transcript, diarization: Diarization | None) -> dict[str, Any]:
    chances = _chances(transcript, diarization)
    return {
        "duration": transcript.duration,
        "language": transcript.language,
        "words": len(transcript.words),
        "speakers": len(transcript.speakers),
        "talk_time": {name: round(seconds, 1) for name, seconds in transcript.talk_time.items()},
        "speaker_confidence": round(float(chances.mean()), 3) if len(chances) else None,
        "unsure_share": round(float((chances < UNSURE).mean()), 3) if len(chances) else None,
        "notices": list(transcript.run.notices),
    }


def _chances(transcript: Transcript, diarization: Diarization | None) -> Floats:
    """That the speaker is right: for each word or, without words, for each frame of each turn."""
    if transcript.words or diarization is None:
        known = [w.speaker_confidence for w in transcript.words if w.speaker_confidence is not None]
        return np.array(known, float)
    step, activity = diarization.step, diarization.activity
    frames = [activity[round(a / step) : round(b / step), who] for a, b, who in diarization.turns]
    return np.concatenate([np.zeros(0), *frames])


def dumps(rows: Iterable[Row]) -> bytes:
    """JSON Lines."""
    lines = (
        {"file": r.file, "status": r.status, "error": r.error, "outputs": r.outputs, **r.summary}
        for r in rows
    )
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    return text.encode(errors="backslashreplace")  # For names that aren't UTF-8.


def check_replaceable(path: Path, overwrite: bool) -> None:
    """Refuse a place that can't be written to, or that holds something other than a report."""
    check_writable(path.parent)
    if path.is_dir():
        raise SatError(f"{path}: is a folder; --report names a file")
    if path.is_file() and not overwrite:
        with path.open("rb") as stream:
            if not re.match(rb'$|{"file": ".*", "status": "', stream.readline(10_000)):
                raise SatError(f"{path}: is not a report; choose another --report")
