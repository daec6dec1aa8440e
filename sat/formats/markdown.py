"""Markdown: a heading, and a paragraph for each stretch of one speaker."""

import re

from sat.layout.documents import rows
from sat.layout.passages import clock, one_line, title
from sat.layout.style import Style
from sat.text.direction import directed
from sat.transcript import Transcript

# What CommonMark, GitHub, Pandoc or Obsidian may read as markup in the middle of a line.
MARKUP = re.compile(r"[\\`*_\[\]<>#|~^${]|&(?=#?\w+;)|=(?==)|%(?=%)")


def dumps(transcript: Transcript, style: Style) -> str:
    blocks = [f"# {_escaped(one_line(title(transcript)))}"]
    for row in rows(transcript, style, marks=True):
        time = _escaped(f"[{clock(row.start)}] ") if style.times else ""
        text = directed(row.text, True) if row.rtl else row.text
        blocks.append(f"{time}**{_escaped(row.name)}:** {_escaped(text)}".rstrip())
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", text)
