"""A queue of work: one job at a time, in order, with progress that the page can ask for."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any

from sat import progress
from sat.errors import SatError


class Cancelled(BaseException):
    """Unwinds a job as Ctrl-C would."""


class Job(progress.Watcher):
    def __init__(self, name: str, work: Callable[["Job"], Any]) -> None:
        self.name = name
        self.state = "waiting"  # then working, and done or failed
        self.error = ""
        self.result: Any = None
        self.cancelled = False
        self.over = threading.Event()  # It has ended, or is cancelled.
        self._work = work
        self._tasks: dict[object, dict[str, Any]] = {}
        self._notices: list[str] = []

    @contextmanager
    def task(
        self, label: str, total: float | None, unit: progress.Unit
    ) -> Iterator[progress.Advance]:
        self.check()
        key = object()
        shown = self._tasks[key] = {"label": label, "done": 0.0, "total": total}

        def advance(amount: float) -> None:
            self.check()
            shown["done"] += amount

        try:
            yield advance
        finally:
            del self._tasks[key]

    def notice(self, text: str) -> None:
        self._notices.append(text)

    def cancel(self) -> None:
        """Stop the work at its next step."""
        self.cancelled = True
        self.over.set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def status(self) -> dict[str, Any]:
        return {
            "state": self.state,
            "tasks": list(self._tasks.values()),
            "notices": list(self._notices),
            "error": self.error,
        }

    def run(self) -> None:
        self.state = "working"
        try:
            self.check()
            with progress.watching(self):
                self.result = self._work(self)
        except Cancelled:
            self.error = "cancelled"
        except (SatError, OSError) as error:
            self.error = str(error)
        except Exception as error:  # A fault in one job must not stop those behind it.
            if not self.cancelled:
                logging.getLogger("sat").exception("%s failed", self.name)
            self.error = f"{self.name}: unexpected {type(error).__name__}: {error}"
        self.state = "failed" if self.error else "done"
        self.over.set()


class Queue:
    def __init__(self) -> None:
        self._waiting: SimpleQueue[Job] = SimpleQueue()
        threading.Thread(target=self._work, name="sat jobs", daemon=True).start()

    def add(self, job: Job) -> Job:
        self._waiting.put(job)
        return job

    def _work(self) -> None:
        """A cancelled job is not waited for: in a stalled download, its next step is far off."""
        while True:
            job = self._waiting.get()
            threading.Thread(target=job.run, name="sat job", daemon=True).start()
            job.over.wait()
