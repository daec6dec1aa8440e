"""Subtitle cues: one speaker each, never two at once, and on screen long enough to be read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sat.formats.cutting import READING_SPEED, Speech, split_by_width, width
from sat.formats.direction import directed, is_rtl
from sat.formats.passages import at_pauses, is_number, runs, shown_name
from sat.formats.readable import readable
from sat.formats.style import CueNames, Style
from sat.transcript import Transcript

PAUSE = 1.5  # seconds that no cue spans
COMFORTABLE = 1.0  # A brief cue stays up this long, if the next one leaves it room.
SHORTEST = 0.1
SLACK = 0.3  # A cue that is short of time may come this early, or keep the next one waiting.
FASTEST = 25  # columns a second, where people talk at once
LATEST = 2.0  # Once a cue has waited this long, the one before it must be read twice as fast.
PATIENCE = 4.0  # A cue waits for no part of another's sentence that starts this much later.


@dataclass(frozen=True, slots=True)
class Cue:
    start: float
    end: float
    speaker: str | None
    lines: tuple[str, ...]
    reading: float  # the seconds that it takes to read


def cues(transcript: Transcript, style: Style, names: CueNames) -> list[Cue]:
    """`names` says which cues open with their speaker's name."""
    found: list[Cue] = []
    for cue in _cut(transcript, style, names):
        place = len(found)
        while place and _gives_way(found[place - 1], cue):
            place -= 1
        found.insert(place, cue)
    return list(_scheduled(found, style))


def _cut(transcript: Transcript, style: Style, names: CueNames) -> Iterator[Cue]:
    speeches = list(runs(readable(transcript, style).words, at_pauses(PAUSE)))
    speakers = {speech.speaker for speech in speeches}
    if names == "auto":
        alone = len(speakers) == 1 and all(name is None or is_number(name) for name in speakers)
        names = "never" if alone else "always"
    labels = {name: "" if names == "never" else _label(name, style) for name in speakers}
    for index, speech in enumerate(speeches):
        speaker, label = speech.speaker, labels[speech.speaker]
        same = index and speeches[index - 1].speaker == speaker
        later = "" if names == "change" else label
        rtl = is_rtl(speech.text, speech.words[0].language or transcript.language)
        for start, end, lines in Speech(speech.words, later if same else label, later, style).cut():
            reading = sum(map(width, lines)) / READING_SPEED
            shown = tuple(directed(line, rtl) for line in lines)
            yield Cue(start + style.cue_offset, end + style.cue_offset, speaker, shown, reading)


def _label(speaker: str | None, style: Style) -> str:
    if speaker is None:
        return ""
    # On a cue's only line, the name must leave room for words.
    room = style.cue_width if style.cue_lines > 1 else style.cue_width * 3 // 5
    name = shown_name(speaker)
    if width(name) + len(": ") > room:
        name = split_by_width(name, room - len("…: "))[0] + "…"
    return f"{name}: "


def _gives_way(earlier: Cue, cue: Cue) -> bool:
    return earlier.speaker != cue.speaker and earlier.start > cue.start + PATIENCE


def _scheduled(found: list[Cue], style: Style) -> Iterator[Cue]:
    """Give each cue its own time. Where people overlap, the later cue waits a little."""
    free = 0.0
    for cue, following in zip(found, [*found[1:], None], strict=False):
        if style.cue_offset < 0 and cue.end <= 0:
            continue  # The offset has put it before the video's start.
        start = max(cue.start, free)
        end = max(cue.end, start + COMFORTABLE, start + cue.reading)
        if following:
            end = min(end, _latest_end(cue, start, following))
        start = round(max(min(start, end - cue.reading), cue.start - SLACK, free), 3)
        free = round(min(max(end, start + SHORTEST), start + style.cue_duration), 3)
        yield replace(cue, start=start, end=free)


def _latest_end(cue: Cue, start: float, following: Cue) -> float:
    hurried = min(cue.end - cue.start, cue.reading * READING_SPEED / FASTEST)
    held = max(start + hurried / 2, min(start + hurried, following.start + LATEST))
    spare = min(SLACK, following.end - following.start - following.reading)
    return max(following.start, held, min(start + cue.reading, following.start + spare))
