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
from sat.formats.rttm import is_rttm, read_rttm
from sat.formats.spans import is_time, read_spans
from sat.formats.uem import read_uem

Regions = dict[str, list[tuple[float, float]]]  # by recording

_NO_SPEECH = re.compile(r"sil(ence)?|non[-_ ]?speech|noise|music", re.IGNORECASE)


def read_speech(path: StrPath, recording: str, exact: bool = False) -> Floats:
    """[n, 2] disjoint seconds, from RTTM, UEM, Kaldi's `segments` or `start end [label]` rows."""
    regions = _regions(Path(path))
    if not regions:
        raise SatError(f"{path}: has no speech regions")
    return np.array(merge_intervals(pick(regions, recording, path, exact)))


def _regions(path: Path) -> Regions:
    rows = list(read_rows(path))
    if any(is_rttm(fields) for _, fields in rows):
        return {name: [(t.start, t.end) for t in own] for name, own in read_rttm(path).items()}
    if path.suffix.lower() == ".uem":
        return read_uem(path)
    regions: Regions = defaultdict(list)
    if all(_names_recording(fields) for _, fields in rows):
        for place, (first, second, start, end) in rows:  # UEM's second field is the channel.
            regions[first if second == "1" else second].append(span(start, end, place))
        return regions
    table = read_spans(path)
    if table.unreadable:
        raise SatError(f"{path}: line {table.unreadable[0]}: expected a start, then a later end")
    for each in table.spans:
        if not _NO_SPEECH.fullmatch(each.label):
            regions[each.recording].append((each.start, each.end))
    return regions


def _names_recording(fields: list[str]) -> bool:
    if len(fields) != 4 or not all(map(is_number, fields[2:])):
        return False
    ids = [field.rstrip(",;") for field in fields[:2]]
    return all(map(str.isdecimal, fields[:2])) or not all(map(is_time, ids))
