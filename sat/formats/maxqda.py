"""The timed transcript that MAXQDA imports: `Name: text #00:00:05-3#`, as f4 writes it."""

import re

from sat.layout.documents import rows
from sat.layout.passages import fine_clock
from sat.layout.style import Style
from sat.transcript import Transcript

LONGEST_NAME = 63  # characters before the colon
# MAXQDA would take a spoken "10:30:00" for a stamp. A word joiner inside it shows nothing.
STAMP = re.compile(r"(?<=\d):(?=\d\d:\d\d)")


def dumps(transcript: Transcript, style: Style) -> str:
    """A stamp ends one paragraph and starts the next, so stamps never go back."""
    found, lines, time = rows(transcript, style), [], 0.0
    for index, row in enumerate(found, 1):
        following = found[index].start if index < len(found) else row.end
        time = max(time, min(row.end, following))
        name = row.name.replace(":", "\ua789")[:LONGEST_NAME]  # a letter that looks like a colon
        text = STAMP.sub(":\u2060", row.text)
        lines.append(f"{name}: {text}".rstrip() + f" #{fine_clock(time, '-', 1)}#\r\n")
    return "\ufeff" + "\r\n".join(lines)
