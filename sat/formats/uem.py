"""NIST's UEM, the regions to score: `recording channel start end`."""

from pathlib import Path

from sat.errors import SatError
from sat.formats.rows import read_rows, span


def read_uem(path: Path) -> dict[str, list[tuple[float, float]]]:
    recordings: dict[str, list[tuple[float, float]]] = {}
    for place, fields in read_rows(path):
        if len(fields) < 4:
            raise SatError(f"{place}: not a UEM line; expected 'recording channel start end'")
        *name, _, start, end = fields
        recordings.setdefault(" ".join(name), []).append(span(start, end, place))
    return recordings
