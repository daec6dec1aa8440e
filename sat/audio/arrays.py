"""Samples that a program hands over, checked and brought to 16 kHz."""

import hashlib
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from sat.audio.limits import check_limits
from sat.audio.timeline import BATCH, Recorder
from sat.errors import SatError

NAME = "array"
RATES = range(1_000, 768_001)


def record_array(array: NDArray[Any], rate: float) -> tuple[Recorder, str]:
    """The array on tapes, and a hash of its samples and rate."""
    channels = _as_channels(array)
    if rate not in RATES:
        raise SatError(f"{NAME}: sample_rate is samples per second, such as 16000, not {rate!r}")
    check_limits(NAME, seconds=channels.shape[1] / rate, channels=len(channels))
    recorder = Recorder(NAME)
    digest = hashlib.sha256(f"{int(rate)} {len(channels)}".encode())
    for start in range(0, channels.shape[1], BATCH):
        block = _as_floats(channels[:, start : start + BATCH])
        if not np.isfinite(block).all():
            raise SatError(f"{NAME}: holds NaN or infinite samples")
        digest.update(block.data)
        frame = av.AudioFrame.from_ndarray(block, "fltp", f"{len(channels)} channels")
        frame.sample_rate = int(rate)
        recorder.add(frame)
    recorder.finish()
    if not recorder.seconds:
        raise SatError(f"{NAME}: holds no audio")
    return recorder, digest.hexdigest()


def _as_channels(array: NDArray[Any]) -> NDArray[Any]:
    """To [channels, samples]. Libraries differ in order, so the shorter axis is the channels."""
    if array.dtype.kind not in "iuf":
        raise SatError(f"{NAME}: samples must be integers or floats, not {array.dtype}")
    if array.ndim not in (1, 2):
        raise SatError(f"{NAME}: must have one axis, or two with channels, not shape {array.shape}")
    if not array.size:
        raise SatError(f"{NAME}: holds no audio")
    array = np.atleast_2d(array)
    return array if len(array) <= array.shape[1] else array.T


def _as_floats(block: NDArray[Any]) -> NDArray[np.float32]:
    floats = np.ascontiguousarray(block, np.float32)
    if block.dtype.kind == "f":
        return floats
    return floats / 2.0 ** (8 * block.itemsize - 1) - (block.dtype.kind == "u")
