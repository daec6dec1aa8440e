"""SubRip subtitles."""

import re
from pathlib import Path

from sat.errors import SatError
from sat.formats.imports.captions import Caption, spoken_segments
from sat.formats.json_values import read_text
from sat.formats.segments import Segment
from sat.layout.cues import cues
from sat.layout.passages import fine_clock
from sat.layout.style import Style
from sat.transcript import Transcript

# SRT has no escapes, yet players act on <b>, {\an8}, \N and &amp;, and parsers on an arrow.
# A word joiner after the opening character shows nothing and leaves each of them as text.
MARKUP = re.compile(r"<(?=[a-zA-Z/]|[^>]*>)|\{(?=\\|\w:)|\\(?=[Nnh])|&(?=#?\w+;)|--(?=>)")
WORD_JOINER = "\u2060"
TAG = re.compile(r"</?(?:[bius]|font)\b[^>]*>|\{\\[^}]*\}", re.IGNORECASE)


def dumps(transcript: Transcript, style: Style) -> str:
    blocks = []
    for number, cue in enumerate(cues(transcript, style, style.cue_names), 1):
        text = MARKUP.sub(rf"\g<0>{WORD_JOINER}", "\n".join(cue.lines))
        times = f"{fine_clock(cue.start, ',', 3)} --> {fine_clock(cue.end, ',', 3)}"
        blocks.append(f"{number}\n{times}\n{text}\n\n")
    return "".join(blocks)


def read_srt(path: Path) -> list[Segment]:
    """A segment for each cue. Its speaker is empty where the file names none."""
    import srt

    try:
        found = list(srt.parse(read_text(path).strip()))
    except srt.SRTParseError as error:
        near = error.unmatched_content.strip()
        raise SatError(f"{path}: not SRT subtitles; can't read {near!r:.40}") from None
    captions = [
        Caption(cue.start.total_seconds(), cue.end.total_seconds(), TAG.sub("", cue.content))
        for cue in found
    ]
    return spoken_segments(captions, path)
