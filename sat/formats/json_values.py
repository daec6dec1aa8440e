"""A user's JSON file as plain values."""

import json
from pathlib import Path
from typing import Any

from sat.errors import SatError
from sat.files import read_text


def read_json(path: Path, opening: str = r"\A\s*[\[{]") -> Any:
    try:
        return json.loads(read_text(path, opening))
    except json.JSONDecodeError as error:
        near = error.doc[max(0, error.pos - 15) : error.pos + 15].strip()
        cause = f"{error.msg} near {near!r}" if error.doc.strip() else "the file is empty"
        place = f"line {error.lineno}, column {error.colno}"
        raise SatError(f"{path}: {place}: not valid JSON: {cause}") from None
    except (RecursionError, ValueError):
        raise SatError(f"{path}: the JSON is nested too deeply or has an endless number") from None
