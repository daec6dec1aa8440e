"""What became of each recording, and how sure its speakers are."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from kaldi_stage.types import Diarization, Floats
from sat.batch.plan import Item
from sat.editor.doubts import DOUBTFUL
from sat.errors import SatError
from sat.files import check_writable, keep_copy, write_atomic
from sat.transcript import Transcript

UNSURE = DOUBTFUL["speaker_confidence"]


@dataclass(frozen=True)
class Row:
    file: str
    status: Literal["done", "skipped", "failed"]
    outputs: tuple[str, ...] = ()  # under the output folder
    summary: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None


def summarise(transcript: Transcript, diarization: Diarization | None) -> dict[str, Any]:
    chances = _chances(transcript, diarization)
    return describe(transcript) | {
        "speaker_confidence": round(float(chances.mean()), 3) if len(chances) else None,
        "unsure_share": round(float((chances < UNSURE).mean()), 3) if len(chances) else None,
    }


def describe(transcript: Transcript) -> dict[str, Any]:
    return {
        "duration": transcript.duration,
        "language": transcript.language,
        "words": len(transcript.words),
        "speakers": len(transcript.speakers),
        "talk_time": {name: round(seconds, 1) for name, seconds in transcript.talk_time.items()},
        "notices": list(transcript.run.notices),
    }


def impersonal(summary: Mapping[str, Any]) -> dict[str, Any]:
    """Without what may hold a name, and so fit for a receipt."""
    numbered = all(name.isdecimal() for name in summary["talk_time"])
    personal = ("notices",) if numbered else ("notices", "talk_time")
    return {key: value for key, value in summary.items() if key not in personal}


def _chances(transcript: Transcript, diarization: Diarization | None) -> Floats:
    """That the speaker is right: for each word or, without words, for each frame of each turn."""
    if transcript.words or diarization is None:
        known = [w.speaker_confidence for w in transcript.words if w.speaker_confidence is not None]
        return np.array(known, float)
    step, activity = diarization.step, diarization.activity
    frames = [activity[round(a / step) : round(b / step), who] for a, b, who in diarization.turns]
    return np.concatenate([np.zeros(0), *frames])


def update(path: Path, ended: Sequence[tuple[Item, Row]], folder: Path, walked: list[Path]) -> None:
    """Put a job's rows among those of earlier jobs, as JSON Lines. `folder` holds its outputs."""
    lines = {
        file: line
        for file, line in _earlier(path).items()
        if line.get("status") != "failed" or not _was_removed(Path(file), walked)
    }
    for item, row in ended:
        file = _label(item)
        error = row.error and _without_folders(row.error, [*_inputs(item), folder / "output"])
        line = {"file": file, "status": row.status, "error": error, "outputs": row.outputs}
        known = lines.get(file, {}) if row.status == "skipped" else {}
        lines[file] = known | line | dict(row.summary)
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines.values())
    sources = [file for item, _ in ended for file in (*item.files, *item.options.private_files)]
    # Names that aren't UTF-8 arrive as lone surrogates, whose escapes are valid JSON.
    write_atomic(path, text.encode(errors="backslashreplace"), sources=sources)


def _earlier(path: Path) -> dict[str, dict[str, Any]]:
    if not path.is_file():
        return {}
    try:
        with path.open(encoding="utf-8-sig") as stream:
            return {str(row["file"]): row for row in map(json.loads, filter(str.strip, stream))}
    except (KeyError, TypeError, ValueError):
        keep_copy(path)
        return {}


def _was_removed(file: Path, walked: Iterable[Path]) -> bool:
    return any(map(file.is_relative_to, walked)) and not os.path.lexists(file)


def _label(item: Item) -> str:
    """The recording's path, but never an absolute one: that tells of the user and the machine."""
    file = item.files[0]
    if not file.is_absolute():
        return str(file)
    here = Path.cwd()
    inside = file.is_relative_to(here) and here != here.parent
    return str(file.relative_to(here) if inside else item.place.with_name(file.name))


def _inputs(item: Item) -> list[Path]:
    return [*item.files, *item.options.files.values()]


def _without_folders(message: str, files: Iterable[Path]) -> str:
    folders = {str(file.absolute().parent).rstrip(os.sep) + os.sep for file in files} - {os.sep}
    for folder in sorted(folders, key=len, reverse=True):
        message = message.replace(folder, "")
    return message


def check_replaceable(path: Path, overwrite: bool) -> None:
    """Refuse a place that can't be written to, or that holds something other than a report."""
    check_writable(path.parent)
    if path.is_dir():
        raise SatError(f"{path}: is a folder; --report names a file")
    if path.is_file() and not overwrite:
        with path.open("rb") as stream:
            if not re.match(rb'$|{"file": ".*", "status": "', stream.readline(10_000)):
                raise SatError(f"{path}: is not a report; choose another --report")
