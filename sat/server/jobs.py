"""The server's one queue, for the library's recordings, a page's tasks and the API's requests."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any, Literal

from starlette.exceptions import HTTPException

from sat import progress
from sat.errors import SatError, SetupError
from sat.server.meter import RECORDING, Meter, Stages

Kind = Literal["library", "task", "api"]
PREPARATIONS = ("Downloading", "Converting")  # how the labels of a model's first use begin


class Cancelled(BaseException):
    """Unwinds a job as Ctrl-C would."""


class Job(Future[Any], progress.Watcher):
    """A future that can be cancelled while it runs: the work then stops at its next step."""

    def __init__(
        self, kind: Kind, work: Callable[["Job"], Any], stages: Stages = RECORDING
    ) -> None:
        super().__init__()
        self.kind, self.started, self._work = kind, False, work
        self._meter, self._preparation = Meter(stages), ""
        self._notices: list[str] = []

    @contextmanager
    def task(
        self, label: str, total: float | None, unit: progress.Unit
    ) -> Iterator[progress.Advance]:
        done, prepares = 0.0, label.startswith(PREPARATIONS)

        def advance(amount: float) -> None:
            nonlocal done
            self.check()
            done += amount
            if prepares and total and unit == "bytes":
                self._preparation = f"{label}: {done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
            elif prepares:
                self._preparation = label
            elif total:
                self._meter.note(label, done, total)

        advance(0)
        try:
            yield advance
        finally:
            if prepares:
                self._preparation = ""

    def notice(self, text: str) -> None:
        self._notices.append(text)

    def check(self) -> None:
        if self.cancelled():
            raise Cancelled

    def status(self) -> dict[str, Any]:
        state, error = "working" if self.started else "waiting", ""
        if self.done():
            error = "cancelled" if self.cancelled() else str(self.exception() or "")
            state = "failed" if error else "done"
        return {
            "state": state,
            "error": error,
            "share": self._meter.share,
            "left": self._meter.seconds_left,
            "preparation": self._preparation,
            "notices": list(self._notices),
        }

    def start(self) -> None:
        self.started = True
        threading.Thread(target=self._run, name="sat job", daemon=True).start()

    def _run(self) -> None:
        with suppress(Cancelled, InvalidStateError), progress.watching(self):
            try:
                self.set_result(self._work(self))
            except (SatError, OSError, HTTPException) as error:
                self.set_exception(error)
            except Exception as error:  # A fault in one job must not stop those behind it.
                self.check()
                logging.getLogger("sat").exception("A job failed")
                self.set_exception(SetupError(f"Unexpected {type(error).__name__}: {error}"))


class Queue:
    """Each kind has its own limit, so that a short clip never waits for hours of recordings.

    A cancelled job gives up its turn at once: in a stalled download, its next step is far off.
    """

    def __init__(self, threads: int) -> None:
        self._limits = {"library": 1, "task": 1, "api": threads}  # A short clip uses one thread.
        self._jobs: list[Job] = []
        self._lock = threading.Lock()

    def add(self, job: Job) -> Job:
        with self._lock:
            self._jobs.append(job)
        job.add_done_callback(lambda job: self._start_next())
        self._start_next()
        return job

    def _start_next(self) -> None:
        with self._lock:
            self._jobs = [job for job in self._jobs if not job.done()]
            for kind, limit in self._limits.items():
                for job in [job for job in self._jobs if job.kind == kind][:limit]:
                    if not job.started:
                        job.start()
