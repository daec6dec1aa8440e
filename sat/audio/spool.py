"""A recording that is still being made: a WAV file that is whole after every block."""

import os
import threading
import time
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kaldi_stage.types import RATE, Floats
from sat.audio.tape import bounds, scratch_file
from sat.errors import SatError

HEADER_BYTES, SAMPLE_BYTES = 44, 2
FULL_SCALE = 2**15
MOST_SAMPLES = (2**32 - 1 - HEADER_BYTES) // SAMPLE_BYTES  # WAV's limit: 37 hours
SYNC_SECONDS = 0.5  # what a power cut may lose; a killed process loses nothing


class Spool:
    """One thread appends and others read, so a slow reader costs disk and no memory."""

    def __init__(self, path: Path | None = None) -> None:
        """A new file at `path`, or else one that goes with this object."""
        self.path = path
        try:
            self._file = path.open("x+b") if path else scratch_file()
        except OSError as error:
            raise SatError(f"{path}: can't be written: {error.strerror}") from error
        self._wav = wave.open(self._file, "wb")  # noqa: SIM115 (`close` closes it)
        self._wav.setparams((1, SAMPLE_BYTES, RATE, 0, "NONE", ""))
        self._changed = threading.Condition()
        self._length, self._next_sync = 0, 0.0
        self.ended = False

    def append(self, samples: Floats) -> None:
        """Once the spool has ended, this does nothing."""
        scaled = np.rint(np.nan_to_num(samples).clip(-1, 1) * FULL_SCALE)
        data = scaled.clip(max=FULL_SCALE - 1).astype(np.int16).tobytes()
        with self._changed:
            if self.ended:
                return
            if self._length + len(samples) > MOST_SAMPLES:
                raise SatError(f"{self.path or 'the recording'}: is as long as a WAV file can be")
            self._file.seek(0, os.SEEK_END)
            self._wav.writeframes(data)  # It brings the header up to date.
            self._file.flush()
            self._length += len(samples)
            self._changed.notify_all()
        if self.path and time.monotonic() > self._next_sync:
            self._next_sync = time.monotonic() + SYNC_SECONDS
            os.fsync(self._file.fileno())

    def end(self) -> None:
        with self._changed:
            self.ended = True
            self._changed.notify_all()

    def wait(self, length: int, timeout: float) -> bool:
        """Whether it has come to that many samples, or to its end."""
        with self._changed:
            return self._changed.wait_for(lambda: self.ended or self._length >= length, timeout)

    def close(self) -> None:
        """A file with no sound in it is removed."""
        self.end()
        with self._changed:
            if self._file.closed:
                return
            with self._file:
                self._wav.close()
        if self.path and not self._length:
            self.path.unlink(missing_ok=True)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, span: slice, /) -> NDArray[np.float32]:
        with self._changed:
            start, stop = bounds(span, self._length)
            self._file.seek(HEADER_BYTES + start * SAMPLE_BYTES)
            data = self._file.read((stop - start) * SAMPLE_BYTES)
        return np.frombuffer(data, "<i2") * np.float32(1 / FULL_SCALE)
