"""Plain text: a paragraph for each stretch of one speaker."""

from sat.layout.documents import rows
from sat.layout.passages import clock
from sat.layout.style import Style
from sat.text.direction import directed
from sat.transcript import Transcript


def dumps(transcript: Transcript, style: Style) -> str:
    lines = []
    for row in rows(transcript, style, marks=True):
        time = f"[{clock(row.start)}] " if style.times else ""
        text = directed(row.text, True) if row.rtl else row.text
        lines.append(f"{time}{row.name}: {text}".rstrip() + "\n")
    return "\n".join(lines)
