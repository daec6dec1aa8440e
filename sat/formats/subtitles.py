"""SRT and WebVTT."""

import re
from html import escape

from sat.formats.cues import COLUMNS, Cue, cues, split_by_width
from sat.formats.passages import clock, is_number, shown_name
from sat.transcript import Transcript

# SRT has no escapes, yet players act on <b>, {\an8}, \N and &amp;, and parsers on an arrow.
# A word joiner after the opening character shows nothing and leaves each of them as text.
SRT_MARKUP = re.compile(r"<(?=[a-zA-Z/]|[^>]*>)|\{(?=\\|\w:)|\\(?=[Nnh])|&(?=#?\w+;)|--(?=>)")
WORD_JOINER = "\u2060"


def srt(transcript: Transcript) -> str:
    """Every cue opens with its speaker's name, unless one unnamed person does all the talking."""
    speakers = {word.speaker for word in transcript.words}
    alone = len(speakers) == 1 and all(name is None or is_number(name) for name in speakers)
    labels = {speaker: "" if alone else _label(speaker) for speaker in speakers}
    blocks = []
    for number, cue in enumerate(cues(transcript.words, labels.__getitem__), 1):
        text = SRT_MARKUP.sub(rf"\g<0>{WORD_JOINER}", "\n".join(cue.lines))
        blocks.append(f"{number}\n{_times(cue, ',')}\n{text}\n\n")
    return "".join(blocks)


def vtt(transcript: Transcript) -> str:
    """The speaker goes in a voice tag, which takes no room on screen."""
    blocks = ["WEBVTT\n\n"]
    for cue in cues(transcript.words, lambda speaker: ""):
        voice = f"<v {escape(shown_name(cue.speaker), quote=False)}>" if cue.speaker else ""
        text = escape("\n".join(cue.lines), quote=False)
        blocks.append(f"{_times(cue, '.')}\n{voice}{text}\n\n")
    return "".join(blocks)


def _label(speaker: str | None) -> str:
    if speaker is None:
        return ""
    name, *rest = split_by_width(shown_name(speaker), COLUMNS - len("…: "))
    return f"{name}…: " if rest else f"{name}: "


def _times(cue: Cue, point: str) -> str:
    times = (divmod(round(time * 1000), 1000) for time in (cue.start, cue.end))
    return " --> ".join(f"{clock(seconds)}{point}{rest:03}" for seconds, rest in times)
