"""A job's progress as one figure that only rises, and the time that is left."""

import time
from collections.abc import Mapping

Stages = Mapping[str, float]  # each stage's progress label, and its rough share of the time

RECORDING: Stages = {
    "decoding": 2,
    "segmentation": 6,
    "embedding": 22,
    "transcribing": 63,
    "rechecking": 7,
}
CAREFUL: Stages = {**RECORDING, "verifying": 95}
TEXT: Stages = {"refining": 1}
LINKING: Stages = {"listening": 1}
PER_CHANNEL = ("transcribing", "rechecking", "verifying")  # These run once for each channel.
PACE_SETTERS = ("transcribing", "refining", "listening")  # The pace is timed from their start.
MIN_TIMED_SHARE = 0.03  # of the job; less than this says too little about its pace


class Meter:
    def __init__(self, stages: Stages) -> None:
        self._stages, self._done = stages, dict.fromkeys(stages, 0.0)
        self._channel, self._channels = 0.0, 1.0
        self._timed_from: tuple[float, float] | None = None  # the clock, and the share by then
        self._end: float | None = None

    @property
    def share(self) -> float:
        done = sum(self._done[stage] * weight for stage, weight in self._stages.items())
        return 0.99 * done / (sum(self._stages.values()) or 1)  # Short steps follow the last stage.

    @property
    def seconds_left(self) -> float | None:
        return self._end and max(self._end - time.monotonic(), 0)

    def note(self, label: str, done: float, total: float) -> None:
        stage, part, now = label.split(" (")[0].lower(), min(done / total, 1), time.monotonic()
        if stage == "channels":
            self._channel, self._channels = done, total
        if stage not in self._stages:
            return
        if stage in PER_CHANNEL:
            part = (self._channel + part) / self._channels
        self._done[stage] = max(self._done[stage], part)
        if self._timed_from:
            start, before = self._timed_from
            if (timed := self.share - before) >= MIN_TIMED_SHARE:
                self._end = now + (now - start) * (1 - self.share) / timed
        elif stage in PACE_SETTERS:
            self._timed_from = now, self.share
