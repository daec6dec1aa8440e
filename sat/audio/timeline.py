"""Lay decoded frames on the player's timeline, and write them to tapes at 16 kHz."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

import av
import numpy as np

from kaldi_stage.types import RATE
from sat.audio.limits import check_limits
from sat.audio.tape import Tape

JITTER = 0.015  # seconds that a timestamp may be off; less than one packet of most codecs
MAX_DRIFT = 0.25  # seconds; timestamps that go back further have started again
LOOKAHEAD = 64  # frames that must agree before a jump in the timestamps is believed
BATCH = 1 << 16  # samples resampled at a time: a call costs as much as a small frame does

Timed = tuple[float | None, av.AudioFrame]


def place(frames: Iterable[Timed]) -> Iterator[Timed]:
    """Turn timestamps into jumps: a frame's time is None where it follows on from the last."""
    ahead: deque[tuple[float, float, av.AudioFrame]] = deque()
    offsets = _offsets(frames)
    ahead.extend(islice(offsets, LOOKAHEAD))
    shift = 0.0  # from the count of samples to the timeline
    followed = 0.0  # from the count of samples to the timestamps
    while ahead:
        counted, offset, frame = ahead[0]
        jump = 0.0
        if abs(offset - followed) > JITTER:
            coming = [later - followed for _, later, _ in ahead]
            if min(coming) > JITTER and (len(ahead) > 4 or not counted):
                jump = min(coming)
                followed += jump
            elif max(coming) < -MAX_DRIFT:
                followed = offset
            elif max(coming) < -JITTER and max(coming) - min(coming) < JITTER and counted > 1:
                jump = max(coming)  # The sound card's clock ran fast.
                followed += jump
        shift += jump
        yield (max(counted + shift, 0.0) if jump else None), frame
        ahead.popleft()
        ahead.extend(islice(offsets, 1))


def _offsets(frames: Iterable[Timed]) -> Iterator[tuple[float, float, av.AudioFrame]]:
    """Each frame with the seconds of audio before it, and its timestamp's lead over those."""
    counted = offset = 0.0
    for time, frame in frames:
        if time is not None:
            offset = time - counted
        yield counted, offset, frame
        counted += frame.samples / frame.sample_rate


class Recorder:
    """Writes frames of any format to one tape per channel of the first frame."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.tapes: list[Tape] = []
        self.layout: av.AudioLayout | None = None
        self.gaps: list[tuple[float, float]] = []  # start and end of each stretch with no frames
        self.spoilt: list[float] = []  # where samples were not numbers
        self._position = 0
        self._form: tuple[str, str, int] | None = None
        self._waiting = av.AudioFifo()
        self._resampler = av.AudioResampler()

    @property
    def seconds(self) -> float:
        return self._position / RATE

    def add(self, frame: av.AudioFrame, time: float | None = None) -> None:
        """Append a frame, or put it at `time`."""
        form = (frame.format.name, frame.layout.name, frame.sample_rate)
        if form != self._form or time is not None:
            self.finish()
            self._start(frame, self.seconds if time is None else time)
            self._form = form
        frame.pts = None
        self._waiting.write(frame)
        if self._waiting.samples >= BATCH:
            self._write(self._waiting.read())

    def finish(self) -> None:
        if self._waiting.samples:
            self._write(self._waiting.read())
        self._write(None)

    def _start(self, frame: av.AudioFrame, time: float) -> None:
        check_limits(self.name, seconds=time, channels=frame.layout.nb_channels)
        if self.layout is None:
            self.layout = frame.layout
            self.tapes = [Tape() for _ in range(frame.layout.nb_channels)]
        elif time > self.seconds:
            self.gaps.append((self.seconds, time))
        self._position = round(time * RATE)
        self._waiting = av.AudioFifo()
        self._resampler = av.AudioResampler("fltp", self.layout, RATE)

    def _write(self, batch: av.AudioFrame | None) -> None:
        for frame in self._resampler.resample(batch):
            if frame is None:  # PyAV hands back what it was given when there is nothing to convert.
                continue
            for tape, samples in zip(self.tapes, frame.to_ndarray(), strict=True):
                sound = np.abs(samples) < 2.0**32  # Some float files are on the integers' scale.
                if not sound.all():
                    self.spoilt.append(self.seconds + int(sound.argmin()) / RATE)
                    samples[~sound] = 0
                tape.write(self._position, samples)
            self._position += frame.samples
        check_limits(self.name, seconds=self.seconds)
