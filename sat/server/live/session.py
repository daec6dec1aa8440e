"""One recording from the page: its sound on the way in, and its words on the way out."""

import io
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from sat import progress
from sat.errors import SatError
from sat.options import RecordingKeywords
from sat.pipeline.entry import Pipeline
from sat.pipeline.live import live

IDLE_SECONDS = 90.0  # without a part, after which the page is taken to be gone
NOT_WORTH_WAITING = 10.0  # seconds of words still to come at the end; the transcript will have them


class Session(progress.Watcher):
    """However it ends, what was recorded goes to `hand_over`."""

    def __init__(
        self,
        pipeline: Pipeline,
        keywords: RecordingKeywords,
        file: Path,
        hand_over: Callable[[Path], None],
    ) -> None:
        self.done, self.asked = False, time.monotonic()
        self._feed, self._parts, self._error = _Feed(), 0, ""
        self._events: deque[dict[str, Any]] = deque()
        self._notice = ""
        with progress.watching(self):
            stream = io.BufferedReader(self._feed)
            self._live = live(stream, save=file, pipeline=pipeline, **keywords)
        threading.Thread(target=self._run, args=[file, hand_over], daemon=True).start()

    def take(self, part: int, sound: bytes, last: bool) -> None:
        """A part whose reply was lost comes again, and counts once."""
        if part > self._parts:
            raise SatError(f"Part {part} came before part {self._parts}.")
        self.asked = time.monotonic()
        if part == self._parts and not self.done:
            if sound:
                self._feed.parts.put(sound)
            if last:
                self._feed.parts.put(b"")
        self._parts = max(self._parts, part + 1)

    def news(self) -> dict[str, Any]:
        done = self.done  # Read first, so that no event can come after it.
        events = [self._events.popleft() for _ in range(len(self._events))]
        return {"events": events, "notice": self._notice, "error": self._error, "done": done}

    def notice(self, text: str) -> None:
        self._notice = text

    def _run(self, file: Path, hand_over: Callable[[Path], None]) -> None:
        try:
            try:
                with progress.watching(self), self._live:
                    for event in self._live:
                        self._events.append(event.to_dict())
                        if not self._live.recording and self._live.behind > NOT_WORTH_WAITING:
                            break
            finally:
                if file.exists():
                    hand_over(file)
        except (SatError, OSError) as error:
            self._error = str(error) if self._live.seconds else "Nothing was recorded."
        finally:
            self.done = True


class _Feed(io.RawIOBase):
    """The parts as one stream. An empty part is its end."""

    def __init__(self) -> None:
        self.parts: SimpleQueue[bytes] = SimpleQueue()
        self._part: io.BytesIO | None = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while self._part is not None:
            if size := self._part.readinto(buffer):
                return size
            try:
                sound = self.parts.get(timeout=IDLE_SECONDS)
            except Empty:
                sound = b""
            self._part = io.BytesIO(sound) if sound else None
        return 0
