"""Everything the commands show, on standard error so that standard output stays data."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich import filesize
from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)
from rich.table import Column

from sat.progress import Advance, Unit, Watcher

# No markup or emoji codes: file names and transcripts are shown as they are.
console = Console(stderr=True, markup=False, emoji=False, highlight=False)

SPEED_WINDOW = 1800.0  # seconds; one step of a large model can take a minute


def say(text: str, style: str | None = None) -> None:
    """Print one unwrapped line. Control characters, as in a file's name, are shown escaped."""
    console.print(printable(text), style=style, soft_wrap=True)


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c > "\x9f" else repr(c)[1:-1] for c in text)


class Terminal(Watcher):
    """Bars with the time left while there is work, and none when standard error is piped."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bars = Progress(
            TextColumn("{task.description}", markup=False, table_column=Column(max_width=48)),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
            speed_estimate_period=SPEED_WINDOW,
        )

    def notice(self, text: str) -> None:
        say(text, "yellow")

    @contextmanager
    def task(self, label: str, total: float | None, unit: Unit) -> Iterator[Advance]:
        if not console.is_terminal:
            yield lambda amount: None
            return
        if unit == "bytes" and total:
            label = f"{label} ({filesize.decimal(int(total))})"
        with self._lock:
            self._bars.start()
            bar = self._bars.add_task(printable(label[:1].upper() + label[1:]), total=total)
        self._bars.advance(bar, 0)  # The first sample of the speed.
        try:
            yield lambda amount: self._advance(bar, amount)
        finally:
            with self._lock:
                self._bars.remove_task(bar)
                if not self._bars.task_ids:
                    self.close()

    def _advance(self, bar: TaskID, amount: float) -> None:
        with suppress(KeyError):  # A worker may outlive the bar of a task that failed.
            self._bars.advance(bar, amount)

    def close(self) -> None:
        """Take the bars down and give the cursor back."""
        self._bars.live.stop()
