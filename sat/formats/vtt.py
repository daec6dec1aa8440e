"""WebVTT subtitles."""

import re
from collections.abc import Iterator
from html import escape, unescape
from pathlib import Path

from sat.errors import SatError
from sat.formats.imports.captions import Caption, spoken_segments
from sat.formats.json_values import read_text
from sat.formats.segments import Segment
from sat.layout.cues import cues
from sat.layout.passages import fine_clock, shown_name
from sat.layout.style import Style
from sat.transcript import Transcript

VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
TAG = re.compile(r"<[^>]*>")


def dumps(transcript: Transcript, style: Style) -> str:
    """The speaker goes in a voice tag, which takes no room on screen, and is shown if asked."""
    blocks = ["WEBVTT\n\n"]
    for cue in cues(transcript, style, "never" if style.cue_names == "auto" else style.cue_names):
        named = cue.speaker and style.cue_names != "never"
        voice = f"<v {escape(shown_name(cue.speaker), quote=False)}>" if named else ""
        text = escape("\n".join(cue.lines), quote=False)
        times = f"{fine_clock(cue.start, '.', 3)} --> {fine_clock(cue.end, '.', 3)}"
        blocks.append(f"{times}\n{voice}{text}\n\n")
    return "".join(blocks)


def read_vtt(path: Path) -> list[Segment]:
    """A segment for each voice in each cue. Its speaker is empty where the file names none."""
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    text = read_text(path).strip()
    try:
        found = webvtt.from_string(text).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise SatError(f"{path}: not WebVTT subtitles: {error}") from None
    if "-->" in text and not found:
        raise SatError(f"{path}: no cue has times like 00:00:01.000 --> 00:00:02.500")
    captions = [
        Caption(_seconds(cue.start), _seconds(cue.end), unescape(TAG.sub("", said)), voice)
        for cue in found
        for voice, said in _voices(cue.raw_text)
    ]
    return spoken_segments(captions, path)


def _voices(text: str) -> Iterator[tuple[str, str]]:
    unvoiced, *parts = VOICE.split(text)
    yield "", unvoiced
    yield from zip(map(unescape, parts[::2]), parts[1::2], strict=True)


def _seconds(time: str) -> float:
    hours, minutes, seconds = map(float, time.split(":"))
    return round(3600 * hours + 60 * minutes + seconds, 3)
