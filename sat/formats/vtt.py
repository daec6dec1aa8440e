"""WebVTT subtitles."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape, unescape
from pathlib import Path

from sat.errors import SatError
from sat.files import read_text
from sat.formats.imports.captions import spoken_segments
from sat.formats.imports.cues import parse_cues
from sat.formats.segments import Segment
from sat.layout.cues import Cue, cues
from sat.layout.passages import fine_clock, shown_name
from sat.layout.style import Style
from sat.transcript import Transcript

VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
TAG = re.compile(r"<[^>]*>")


def dumps(transcript: Transcript, style: Style) -> str:
    """The speaker goes in a voice tag, which takes no room on screen, and is shown if asked."""
    names = "never" if style.cue_names == "auto" else style.cue_names
    return from_cues(cues(transcript, style, names), voices=style.cue_names != "never")


def from_cues(shown: Iterable[Cue], voices: bool) -> str:
    blocks = ["WEBVTT\n\n"]
    for cue in shown:
        named = cue.speaker and voices
        voice = f"<v {escape(shown_name(cue.speaker), quote=False)}>" if named else ""
        text = escape("\n".join(cue.lines), quote=False)
        times = f"{fine_clock(cue.start, '.', 3)} --> {fine_clock(cue.end, '.', 3)}"
        blocks.append(f"{times}\n{voice}{text}\n\n")
    return "".join(blocks)


def read_vtt(path: Path) -> list[Segment]:
    """A segment for each voice in each cue. Its speaker is empty where the file names none."""
    text = read_text(path)
    found = parse_cues(text, path)
    if not found and not text.lstrip().startswith("WEBVTT"):
        raise SatError(f"{path}: not WebVTT subtitles: it has no cue")
    return spoken_segments(
        [
            replace(cue, text=unescape(TAG.sub("", said)).strip(), voice=voice)
            for cue in found
            for voice, said in _voices(cue.text)
        ]
    )


def _voices(text: str) -> Iterator[tuple[str, str]]:
    unvoiced, *parts = VOICE.split(text)
    yield "", unvoiced
    yield from zip(map(unescape, parts[::2]), parts[1::2], strict=True)
