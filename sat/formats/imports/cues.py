"""The cues of SRT and WebVTT files, as meeting tools really write them.

The libraries for these formats refuse or misread Teams' unpadded and negative times.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from sat.errors import SatError
from sat.formats.rows import span

_TIME = r"(?:-?\d{1,4}:){1,2}-?\d{1,2}(?:[.,]-?\d{1,9})?"
_TIMING = re.compile(rf"^[ \t]*({_TIME})[ \t]*-->[ \t]*({_TIME})(?:[ \t].*)?$", re.MULTILINE)
_BAD_TIMING = re.compile(r"^[ \t]*-?\d+[:.,][^ \n]*[ \t]*-->.*", re.MULTILINE)
_UNPADDED = re.compile(r"\d+:\d:")  # Older Teams writes 2.090 s as 0:0:2.90.
_BLOCK = re.compile(r"\n\s*\n(?:NOTE|STYLE|REGION)(?=\s|$).*", re.DOTALL)
_IDENTIFIER = re.compile(r"\n[ \t]*\n[^\n]*\S[^\n]*\n\Z")
_NUMBER = re.compile(r"(?:\A|\n)[ \t]*\d+\s*\Z")
_TAG = re.compile(r"<[^>]*>")


@dataclass(frozen=True, slots=True)
class Caption:
    """A cue as it is read."""

    start: float
    end: float
    text: str  # Its lines, with any markup.
    voice: str = ""


def parse_cues(text: str, path: Path) -> list[Caption]:
    """Each cue once, in the file's order."""
    header, *parts = _TIMING.split(text.replace("\ufeff", ""))
    starts, ends, bodies = parts[::3], parts[1::3], parts[2::3]
    if bad := next(filter(None, map(_BAD_TIMING.search, [header, *bodies])), None):
        raise SatError(f"{path}: {bad[0].strip()!r:.60} is not like 00:00:01.000 --> 00:00:02.500")
    unpadded, numbered = any(map(_UNPADDED.match, starts)), bool(_NUMBER.search(header))
    cues = []
    for number, (start, end, body) in enumerate(zip(starts, ends, bodies, strict=True), 1):
        times = span(_seconds(start, unpadded), _seconds(end, unpadded), f"{path}: cue {number}")
        if number < len(bodies):
            body = _without_next_identifier(body, numbered)
        lines = (line.strip() for line in _BLOCK.sub("", body).split("\n"))
        cues.append(Caption(*times, "\n".join(filter(None, lines))))
    return _without_rolled_lines(cues)


def _seconds(time: str, unpadded: bool) -> float:
    if "-" in time:
        return 0.0
    clock, _, fraction = time.replace(",", ".").partition(".")
    whole = sum(int(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))
    return round(whole + float(f"0.{fraction.zfill(3) if unpadded else fraction}0"), 3)


def _without_next_identifier(body: str, numbered: bool) -> str:
    if numbered and (found := _NUMBER.search(body)):
        return body[: found.start()]
    return _IDENTIFIER.sub("", body)


def _without_rolled_lines(cues: list[Caption]) -> list[Caption]:
    """Rolling captions, such as YouTube's, open each cue with the last line of the one before."""
    lines = [[line.strip() for line in _TAG.sub("", cue.text).split("\n")] for cue in cues]
    rolled = [False, *(before[-1] == own[0] != "" for before, own in pairwise(lines))]
    grows = any(repeats and len(own) > 1 for repeats, own in zip(rolled, lines, strict=False))
    if not grows or 2 * sum(rolled) < len(cues):
        return cues
    return [
        replace(cue, text=cue.text.partition("\n")[2]) if repeats else cue
        for cue, repeats in zip(cues, rolled, strict=True)
    ]
