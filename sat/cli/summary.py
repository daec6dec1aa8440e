"""What is said when a job ends. When standard error is piped, only what needs attention."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.table import Column, Table
from rich.text import Text

from sat.batch.report import Row
from sat.cli.console import console, printable, say

WORTH_CHECKING = 0.1  # The share of words or of speech whose speaker is unsure.
MOST_TO_CHECK = 5


def show_recording(row: Row, folder: Path) -> None:
    if row.status == "skipped":
        say(f"{row.file}: is already done; --overwrite does it again")
    if not console.is_terminal:
        return
    talk_time: dict[str, float] = row.summary.get("talk_time", {})
    total = sum(talk_time.values()) or 1.0
    numbers = (Column(heading, justify="right") for heading in ("Talk time", "Share"))
    table = Table("Speaker", *numbers, box=box.SIMPLE_HEAD, pad_edge=False)
    for speaker, seconds in talk_time.items():
        table.add_row(Text(printable(speaker)), _clock(seconds), f"{seconds / total:.0%}")
    if talk_time:
        console.print(table)
    for name in row.outputs:
        say(str(folder / name))


def show_failures(rows: Sequence[Row]) -> None:
    for row in rows:
        if row.error:
            named = row.error.startswith(row.file)
            say(f"sat: {row.error}" if named else f"sat: {row.file}: {row.error}", "red")


def show_archive(rows: Sequence[Row], report: Path | None) -> None:
    show_failures(rows)
    counts = Counter(row.status for row in rows)
    if console.is_terminal:
        _show_unsure(rows)
    if console.is_terminal or counts["done"] < len(rows):
        tally = (
            f"{counts['done']} done, {counts['skipped']} already done, {counts['failed']} failed"
        )
        say(f"{tally}. The report is {report}" if report else tally)


def _show_unsure(rows: Sequence[Row]) -> None:
    shares = [(row.summary.get("unsure_share") or 0.0, row.file) for row in rows]
    for share, file in sorted(shares, reverse=True)[:MOST_TO_CHECK]:
        if share >= WORTH_CHECKING:
            say(f"{file}: worth checking; the speaker is unsure for {share:.0%} of it", "yellow")


def _clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"
