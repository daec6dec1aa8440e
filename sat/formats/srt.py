"""SubRip subtitles."""

import re
from collections.abc import Iterable
from dataclasses import replace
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

# SRT has no escapes, yet players act on <b>, {\an8}, \N and &amp;, and parsers on an arrow.
# A word joiner after the opening character shows nothing and leaves each of them as text.
MARKUP = re.compile(r"<(?=[a-zA-Z/]|[^>]*>)|\{(?=\\|\w:)|\\(?=[Nnh])|&(?=#?\w+;)|--(?=>)")
WORD_JOINER = "\u2060"
JOINED_COLON = f":{WORD_JOINER}"
TAG = re.compile(r"</?(?:[bius]|font)\b[^>]*>|\{\\[^}]*\}", re.IGNORECASE)


def dumps(transcript: Transcript, style: Style) -> str:
    return from_cues(cues(transcript, style, style.cue_names))


def from_cues(shown: Iterable[Cue]) -> str:
    blocks = []
    for number, cue in enumerate(shown, 1):
        name = shown_name(cue.speaker)  # A joiner also keeps a colon in it from ending the label.
        text = "\n".join(cue.lines).replace(f"{name}:", f"{name.replace(':', JOINED_COLON)}:", 1)
        text = MARKUP.sub(rf"\g<0>{WORD_JOINER}", text)
        times = f"{fine_clock(cue.start, ',', 3)} --> {fine_clock(cue.end, ',', 3)}"
        blocks.append(f"{number}\n{times}\n{text}\n\n")
    return "".join(blocks)


def read_srt(path: Path) -> list[Segment]:
    """A segment for each cue. Its speaker is empty where the file names none."""
    text = read_text(path)
    found = parse_cues(text, path)
    if text.strip() and not found:
        raise SatError(f"{path}: not SRT subtitles: it has no cue")
    return spoken_segments([replace(cue, text=TAG.sub("", cue.text)) for cue in found])
