"""NIST's RTTM: `SPEAKER recording channel start duration <NA> <NA> speaker <NA> <NA>`."""

from itertools import takewhile
from pathlib import Path

from sat.errors import SatError
from sat.formats.ids import recording_id, speaker_ids
from sat.formats.rows import is_number, read_rows, seconds
from sat.transcript import Transcript, Turn

_LAYOUT = "'SPEAKER recording channel start duration <NA> <NA> speaker', separated by spaces"
_EMPTY = {"<NA>", "NA", "N/A"}
OTHER_TYPES = {
    *("SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "SU", "CB", "A/P", "SPKR-INFO"),
}


def read_rttm(path: Path) -> dict[str, list[Turn]]:
    """Each recording's turns, in file order. The channel is ignored."""
    recordings: dict[str, list[Turn]] = {}
    for place, fields in read_rows(path):
        if fields[0].upper() not in OTHER_TYPES:
            recording, turn = parse_line(fields, place)
            recordings.setdefault(recording, []).append(turn)
    return recordings


def is_rttm(fields: list[str]) -> bool:
    return fields[0].upper() == "SPEAKER" and len(fields) > 5 and any(map(is_number, fields))


def parse_line(fields: list[str], place: str) -> tuple[str, Turn]:
    # Counting from the first <NA> lets the recording's name hold spaces.
    gap = next((i for i in range(2, len(fields)) if _is_gap(fields, i)), 5)
    if fields[0].upper() != "SPEAKER" or gap < 5 or len(fields) < gap + 3:
        raise SatError(f"{place}: not an RTTM line; expected {_LAYOUT}")
    start = seconds(fields[gap - 2], "start", place)
    end = round(start + seconds(fields[gap - 1], "duration", place), 9)
    return " ".join(fields[1 : gap - 3]), Turn(start, end, _speaker(fields[gap + 2 :], place))


def _is_gap(fields: list[str], index: int) -> bool:
    """Whether the two unused fields before the speaker start here."""
    pair = [field.upper() for field in fields[index : index + 2]]
    return index + 2 < len(fields) and _EMPTY.issuperset(pair)


def _speaker(fields: list[str], place: str) -> str:
    """The name, spaces and all, without the confidence and look-ahead time that may follow it."""
    name = list(takewhile(lambda field: not field.upper().startswith("<NA>"), fields))
    if not name:
        raise SatError(f"{place}: the speaker is missing; expected {_LAYOUT}")
    if any(field.upper().endswith("SPEAKER") for field in fields[1:-7]):
        raise SatError(f"{place}: two RTTM lines have run together; put a line break between them")
    numbered = len(fields) == 2 and fields[1].isdecimal()  # As in "Guest 2".
    while len(name) > max(1, len(fields) - 2) and not numbered and _is_extra(name[-1]):
        name.pop()
    return " ".join(name)


def _is_extra(field: str) -> bool:
    return field.upper() in _EMPTY or is_number(field)


def dumps(transcript: Transcript) -> str:
    """The acoustic turns, overlap included."""
    recording, ids = recording_id(transcript), speaker_ids(transcript.speakers)
    return "".join(
        f"SPEAKER {recording} 1 {turn.start:.3f} {turn.end - turn.start:.3f}"
        f" <NA> <NA> {ids[turn.speaker]} <NA> <NA>\n"
        for turn in sorted(transcript.turns, key=lambda turn: turn.start)
        if turn.end > turn.start
    )
