"""How subtitles and documents are laid out. The command's flags are these fields."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Literal, TypedDict, cast, get_args

from sat.errors import SatError
from sat.options import flag

CueNames = Literal["auto", "always", "change", "never"]

_SWITCHES = ("times", "mark_overlap", "verbatim", "line_numbers", "page_numbers")
_LEAST = {
    "cue_width": 10,
    "cue_lines": 1,
    "cue_duration": 1.0,
    "cue_offset": -math.inf,
    "mark_pauses": 0.1,
}


@dataclass(frozen=True, kw_only=True)
class Style:
    """Choices that change an export, and never the transcript itself."""

    cue_names: CueNames = "auto"  # auto: shown on every SRT cue, and a voice tag in VTT
    cue_width: int = 42  # columns in a line
    cue_lines: int = 2
    cue_duration: float = 7.0  # the most seconds on screen
    cue_offset: float = 0.0  # seconds added to every cue's times
    times: bool = True  # Each paragraph of a document opens with its time.
    mark_pauses: float | None = None  # Documents show silences of at least this many seconds.
    mark_overlap: bool = False  # Documents bracket the words said while another speaks.
    verbatim: bool = False  # Readable formats keep fillers, fragments and repetitions.
    line_numbers: bool = False  # Word numbers the lines in the margin.
    page_numbers: bool = False  # Word numbers the pages in the footer.

    def __post_init__(self) -> None:
        if self.cue_names not in get_args(CueNames):
            raise SatError(f"--cue-names must be one of {', '.join(get_args(CueNames))}")
        for name in _SWITCHES:
            if not isinstance(getattr(self, name), bool):
                raise TypeError(f"{name} must be True or False, not {getattr(self, name)!r:.40}")
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None or name != "mark_pauses":
                object.__setattr__(self, name, _number(name, value, least))

    def keywords(self) -> "StyleKeywords":
        """What differs from the defaults, as JSON values. `Style(**keywords)` is the inverse."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return cast(StyleKeywords, {f.name: value for f, value in values if value != f.default})


class StyleKeywords(TypedDict, total=False):
    """The fields of `Style`, for editors and type checkers."""

    cue_names: CueNames
    cue_width: int
    cue_lines: int
    cue_duration: float
    cue_offset: float
    times: bool
    mark_pauses: float | None
    mark_overlap: bool
    verbatim: bool
    line_numbers: bool
    page_numbers: bool


def _number(name: str, value: object, least: float) -> float:
    """The value as a plain number of the same kind as `least`."""
    whole = isinstance(least, int)
    kind = "a whole number" if whole else "a number of seconds"
    if isinstance(value, bool) or not isinstance(value, Integral if whole else Real):
        raise TypeError(f"{name} must be {kind}, not {value!r:.40}")
    number = cast(float, value)
    if not (least <= number and abs(number) < 1e9):
        bound = f" from {least:g} up" if math.isfinite(least) else ""
        raise SatError(f"{flag(name)} must be {kind}{bound}, not {value}")
    return int(number) if whole else float(number)


PLAIN = Style()
