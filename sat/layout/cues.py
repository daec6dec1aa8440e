"""Subtitle cues: one speaker each, never two at once, and on screen long enough to be read."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from sat.layout.breaks import READING_SPEED, Speech, split_by_width, width
from sat.layout.passages import at_pauses, is_number, runs, shown_name
from sat.layout.readable import readable
from sat.layout.style import CueNames, Style
from sat.text.direction import directed, is_rtl
from sat.transcript import Paragraph, Transcript

PAUSE = 1.5  # seconds that no cue spans
COMFORTABLE = 1.0  # A brief cue stays up this long, if the next one leaves it room.
GLANCE = 0.6  # and this long even if the next must wait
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


@dataclass(frozen=True, slots=True)
class _Passage:
    """A cue before it has its place among the others, which decides whether it shows a name."""

    start: float
    end: float
    speaker: str | None
    rtl: bool
    lines: Callable[[str], tuple[str, ...]]


def cues(transcript: Transcript, style: Style, names: CueNames) -> list[Cue]:
    """`names` says which cues open with their speaker's name."""
    speeches = list(runs(readable(transcript, style).words, at_pauses(PAUSE)))
    speakers = {speech.speaker for speech in speeches}
    alone = len(speakers) == 1 and all(name is None or is_number(name) for name in speakers)
    unnamed = names == "never" or (names == "auto" and alone)
    labels = {speaker: "" if unnamed else _label(speaker, style) for speaker in speakers}
    found: list[Cue] = []
    for passage in _in_order(_cut(speeches, labels, transcript.language, style)):
        same = names == "change" and found and found[-1].speaker == passage.speaker
        lines = passage.lines("" if same else labels[passage.speaker])
        shown = tuple(directed(line, passage.rtl) for line in lines)
        reading = sum(map(width, lines)) / READING_SPEED
        found.append(Cue(passage.start, passage.end, passage.speaker, shown, reading))
    return list(_scheduled(found, style))


def _cut(
    speeches: list[Paragraph], labels: dict[str | None, str], language: str | None, style: Style
) -> Iterator[_Passage]:
    offset = style.cue_offset
    for speech in speeches:
        rtl = is_rtl(speech.text, speech.words[0].language or language)
        for start, end, lines in Speech(speech.words, width(labels[speech.speaker]), style).cut():
            if offset >= 0 or end + offset > 0:  # Or it is over before the video starts.
                yield _Passage(start + offset, end + offset, speech.speaker, rtl, lines)


def _in_order(passages: Iterable[_Passage]) -> list[_Passage]:
    """In reading order, but for a reply that would wait too long for a sentence's end."""
    ordered: list[_Passage] = []
    for passage in passages:
        place = len(ordered)
        while place and _gives_way(ordered[place - 1], passage):
            place -= 1
        ordered.insert(place, passage)
    return ordered


def _gives_way(earlier: _Passage, passage: _Passage) -> bool:
    return earlier.speaker != passage.speaker and earlier.start > passage.start + PATIENCE


def _label(speaker: str | None, style: Style) -> str:
    if speaker is None:
        return ""
    # On a cue's only line, the name must leave room for words.
    room = style.cue_width if style.cue_lines > 1 else style.cue_width * 3 // 5
    name = shown_name(speaker)
    if width(name) + len(": ") > room:
        name = split_by_width(name, room - len("…: "))[0] + "…"
    return f"{name}: "


def _scheduled(found: list[Cue], style: Style) -> Iterator[Cue]:
    """Give each cue its own time. Where people overlap, the later cue waits a little."""
    free = 0.0
    for cue, following in zip(found, [*found[1:], None], strict=False):
        start = max(cue.start, free)
        end = max(cue.end, start + COMFORTABLE, start + cue.reading)
        if following:
            end = min(end, _latest_end(cue, start, following))
        start = round(max(min(start, end - cue.reading), cue.start - SLACK, free), 3)
        free = round(min(max(end, start + SHORTEST), start + style.cue_duration), 3)
        yield replace(cue, start=start, end=free)


def _latest_end(cue: Cue, start: float, following: Cue) -> float:
    hurried = max(min(cue.end - cue.start, cue.reading * READING_SPEED / FASTEST), GLANCE)
    held = max(start + hurried / 2, min(start + hurried, following.start + LATEST))
    spare = min(SLACK, following.end - following.start - following.reading)
    return max(following.start, held, min(start + cue.reading, following.start + spare))
