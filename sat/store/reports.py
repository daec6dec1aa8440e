"""An archive's report names each recording's speakers, so it follows a change of their names."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sat.store.transactions import Transaction, content_hash
from sat.transcript import Transcript

NAME = "report.jsonl"


def exists(folder: Path) -> bool:
    return os.access(folder / NAME, os.R_OK) and os.access(folder, os.W_OK)


def refresh(
    change: Transaction, folder: Path, changed: Mapping[Path, Transcript | None]
) -> list[Path]:
    """Stage the folder's report, if the row of one of these transcripts is out of date."""
    content = (report := folder / NAME).read_bytes()
    mended = b"".join(_mended(line, folder, changed) for line in content.splitlines(keepends=True))
    change.write(report, mended, content_hash(content))
    return [report] if mended != content else []


def _mended(line: bytes, folder: Path, changed: Mapping[Path, Transcript | None]) -> bytes:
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
