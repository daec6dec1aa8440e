"""`--speech`: the regions in which somebody speaks, from a file."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from kaldi_stage.intervals import merge_intervals
from kaldi_stage.types import Floats
from sat.errors import SatError
from sat.files import StrPath
from sat.formats.ids import pick
from sat.formats.rows import is_number, read_rows, span
from sat.formats.rttm import read_rttm

_NO_SPEECH = re.compile(r"sil(ence)?|non[-_]?speech|noise|music", re.IGNORECASE)


def read_speech(path: StrPath, recording: str, exact: bool = False) -> Floats:
    """[n, 2] disjoint seconds, from RTTM, UEM, Kaldi's `segments` or `start end [label]` lines."""
    path = Path(path)
    rows = [(place, _cells(fields)) for place, fields in read_rows(path)]
    regions: dict[str, list[tuple[float, float]]] = defaultdict(list)
    if any(cells[:1] == ["SPEAKER"] for _, cells in rows):
        regions.update({k: [(t.start, t.end) for t in v] for k, v in read_rttm(path).items()})
    else:
        for place, cells in rows:
            if len(cells) == 4 and is_number(cells[2]) and is_number(cells[3]):
                name = cells[0] if path.suffix.lower() == ".uem" or cells[1] == "1" else cells[1]
                regions[name].append(span(cells[2], cells[3], place))
            elif len(cells) == 1:
                raise SatError(f"{place}: expected 'start end', in seconds")
            elif cells and cells[0] != "\\" and not _NO_SPEECH.fullmatch("".join(cells[2:])):
                regions[""].append(span(cells[0], cells[1], place))
    if not regions:
        raise SatError(f"{path}: has no speech regions")
    return np.array(merge_intervals(pick(regions, recording, path, exact)))


def _cells(fields: list[str]) -> list[str]:
    """A spreadsheet's row has commas or semicolons where the other forms have spaces."""
    if len(fields) > 1 and not re.search(r";|,$|,.*,", fields[0]):
        return fields
    line = " ".join(fields)
    return [cell.strip(' "') for cell in line.split(";" if ";" in line else ",") if cell.strip()]
