"""The one place where a user's file becomes text."""

import json
from pathlib import Path
from typing import Any

from sat.errors import SatError


def read_text(path: Path) -> str:
    """The file's text, without a byte-order mark and with every line end as a newline."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SatError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise SatError(f"{path}: {error.strerror}") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        near = error.doc[max(0, error.pos - 15) : error.pos + 15].strip()
        cause = f"{error.msg} near {near!r}" if error.doc.strip() else "the file is empty"
        place = f"line {error.lineno}, column {error.colno}"
        raise SatError(f"{path}: {place}: not valid JSON: {cause}") from None
    except (RecursionError, ValueError):
        raise SatError(f"{path}: the JSON is nested too deeply or has an endless number") from None
