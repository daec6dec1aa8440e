"""The server's work: one job at a time, in order, with progress that the page can ask for."""

import logging
import secrets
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
    def __init__(
        self, name: str, work: Callable[["Job"], Any], tidy: Callable[[], None] = lambda: None
    ) -> None:
        self.id = secrets.token_urlsafe(16)  # Knowing it is the only way to reach the job.
        self.name = name
        self.state = "waiting"  # then working, and done or failed
        self.error = ""
        self.result: Any = None
        self.cancelled = False
        self._work, self._tidy = work, tidy
        self._tasks: dict[object, dict[str, Any]] = {}
        self._notices: list[str] = []

    @contextmanager
    def task(
        self, label: str, total: float | None, unit: progress.Unit
    ) -> Iterator[progress.Advance]:
        key = object()
        shown = self._tasks[key] = {"label": label, "done": 0.0, "total": total}

        def advance(amount: float) -> None:
            if self.cancelled:
                raise Cancelled
            shown["done"] += amount

        try:
            yield advance
        finally:
            del self._tasks[key]

    def notice(self, text: str) -> None:
        self._notices.append(text)

    def status(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name,
            "state": self.state,
            "tasks": list(self._tasks.values()),
            "notices": list(self._notices),
            "error": self.error,
        }

    def run(self) -> None:
        self.state = "working"
        try:
            if not self.cancelled:
                with progress.watching(self):
                    self.result = self._work(self)
        except Cancelled:
            self.error = "cancelled"
        except (SatError, OSError) as error:
            self.error = str(error)
        except Exception as error:  # A fault in one job must not stop those behind it.
            logging.getLogger("sat").exception("%s failed", self.name)
            self.error = f"{self.name}: unexpected {type(error).__name__}: {error}"
        self._tidy()
        self.state = "failed" if self.error else "done"


class Jobs:
    def __init__(self) -> None:
        self._known: dict[str, Job] = {}
        self._queue: SimpleQueue[Job] = SimpleQueue()
        threading.Thread(target=self._work, name="sat jobs", daemon=True).start()

    def add(self, job: Job) -> None:
        self._known[job.id] = job
        self._queue.put(job)

    def get(self, id: str) -> Job | None:
        return self._known.get(id)

    def remove(self, job: Job) -> None:
        """Stop the job at its next step, and forget its result."""
        job.cancelled = True
        del self._known[job.id]

    @property
    def waiting(self) -> int:
        return self._queue.qsize()

    def _work(self) -> None:
        while True:
            self._queue.get().run()
