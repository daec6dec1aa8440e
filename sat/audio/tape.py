"""Samples kept on disk, so that memory doesn't grow with a recording's length."""

import os
import tempfile
import threading
import weakref
from typing import IO

import numpy as np
from numpy.typing import NDArray

SAMPLE_BYTES = 4


def scratch_file() -> IO[bytes]:
    """A file that has no name, that only this user can read, and that goes with the process."""
    # Many systems keep /tmp in memory, and /var/tmp on disk.
    on_disk = "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK)
    return tempfile.TemporaryFile(dir="/var/tmp" if on_disk else None)


class Tape:
    """One channel. It is read rather than mapped, since mapped pages count as resident memory."""

    def __init__(self) -> None:
        self._file = scratch_file()
        self._lock = threading.Lock()
        self._length = 0
        self.close = weakref.finalize(self, self._file.close)

    def write(self, position: int, samples: NDArray[np.float32]) -> None:
        """Any gap that this leaves is silence."""
        with self._lock:
            self._file.seek(position * SAMPLE_BYTES)
            self._file.write(samples.data)
            self._file.flush()
            self._length = max(self._length, position + len(samples))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, span: slice, /) -> NDArray[np.float32]:
        start, stop = bounds(span, self._length)
        samples = np.empty(stop - start, np.float32)
        with self._lock:
            self._file.seek(start * SAMPLE_BYTES)
            self._file.readinto(samples.data)  # type: ignore[attr-defined]
        return samples


def bounds(span: slice, length: int) -> tuple[int, int]:
    """Where a slice starts and stops, as it would in an array of that length."""
    start, stop, step = span.indices(length)
    if step != 1:
        raise ValueError("samples are read without a step")
    return start, max(start, stop)
