"""An archive's report names each recording's speakers, so it follows a change of their names."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sat.files import write_atomic
from sat.transcript import Transcript


def refresh(changed: Mapping[Path, Transcript]) -> list[Path]:
    """Mend these transcripts' rows in each `report.jsonl` beside them or above."""
    by_path = {path.absolute(): transcript for path, transcript in changed.items()}
    written = []
    for folder in sorted({parent for path in by_path for parent in path.parents}):
        with suppress(OSError):
            lines = (report := folder / "report.jsonl").read_bytes().splitlines(keepends=True)
            if (mended := [_mended(line, folder, by_path) for line in lines]) != lines:
                write_atomic(report, b"".join(mended))
                written.append(report)
    return written


def _mended(line: bytes, folder: Path, changed: Mapping[Path, Transcript]) -> bytes:
    with suppress(ValueError, TypeError, KeyError):  # Any other line stays as it is.
        row = json.loads(line)
        for transcript in filter(None, (changed.get(folder / name) for name in row["outputs"])):
            talk = {name: round(seconds, 1) for name, seconds in transcript.talk_time.items()}
            if row["talk_time"] != talk:
                text = json.dumps(
                    row | {"speakers": len(talk), "talk_time": talk}, ensure_ascii=False
                )
                return text.encode(errors="backslashreplace") + b"\n"
    return line
