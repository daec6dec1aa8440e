"""The live words of a recording from the page. They are a draft, and the sound never needs them."""

import io
import threading
from collections import deque
from itertools import dropwhile
from queue import SimpleQueue
from typing import Any

from sat import progress
from sat.audio.incoming import open_incoming
from sat.errors import SatError
from sat.options import RecordingKeywords
from sat.pipeline.entry import Pipeline
from sat.pipeline.live import live

NOT_WORTH_WAITING = 10.0  # seconds of words still to come at the end; the transcript will have them


class Captions(progress.Watcher):
    def __init__(self, pipeline: Pipeline, keywords: RecordingKeywords, skipped: int) -> None:
        """The first `skipped` bytes of the sound get no words."""
        self.message, self._running, self._loaded = "", True, False
        self._feed = _Feed()
        self._events: deque[dict[str, Any]] = deque()
        threading.Thread(target=self._run, args=[pipeline, keywords, skipped], daemon=True).start()

    @property
    def busy(self) -> bool:
        """Whether words are still to come. A model that hasn't loaded yet is not waited for."""
        return self._running and self._loaded

    def hear(self, sound: bytes) -> None:
        if sound and self._running:
            self._feed.parts.put(sound)

    def end(self) -> None:
        self._feed.parts.put(b"")

    def new_events(self) -> list[dict[str, Any]]:
        return [self._events.popleft() for _ in range(len(self._events))]

    def notice(self, text: str) -> None:
        self.message = text

    def _run(self, pipeline: Pipeline, keywords: RecordingKeywords, skipped: int) -> None:
        _, decoded = open_incoming(io.BufferedReader(self._feed))
        blocks = dropwhile(lambda _: self._feed.position < skipped, decoded)
        try:
            with progress.watching(self), live(blocks, pipeline=pipeline, **keywords) as words:
                for event in words:
                    self._loaded = True
                    self._events.append(event.to_dict())
                    if not words.recording and words.behind > NOT_WORTH_WAITING:
                        break
        except (SatError, OSError) as error:
            self.message = f"The sound is being recorded, but there are no live words: {error}"
        finally:
            self._running = False
            self.end()


class _Feed(io.RawIOBase):
    """The parts as one stream. An empty part is its end."""

    def __init__(self) -> None:
        self.parts: SimpleQueue[bytes] = SimpleQueue()
        self._part: io.BytesIO | None = io.BytesIO()
        self.position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while self._part is not None:
            if size := self._part.readinto(buffer):
                self.position += size
                return size
            self._part = io.BytesIO(sound) if (sound := self.parts.get()) else None
        return 0
