"""The tab-delimited transcript that NVivo imports as rows of a recording."""

from sat.layout.documents import rows
from sat.layout.passages import fine_clock
from sat.layout.style import Style
from sat.transcript import Transcript

TENTH = 0.1  # seconds; NVivo measures no finer


def dumps(transcript: Transcript, style: Style) -> str:
    """Every line has two tabs, and the times are in order, as NVivo's manual asks."""
    lines = ["\ufeffTimespan\tSpeaker\tContent"]
    for row in sorted(rows(transcript, style), key=lambda row: row.start):
        start = round(row.start, 1)
        span = f"{fine_clock(start, '.', 1)}-{fine_clock(max(row.end, start + TENTH), '.', 1)}"
        lines.append(f"{span}\t{row.name}\t{row.text}")
    return "".join(f"{line}\r\n" for line in lines)
