"""The log-mel spectrogram that Whisper reads."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kaldi_stage.types import RATE, Floats

WINDOW_SECONDS = 30
FFT_SAMPLES = 400
HOP_SAMPLES = 160
FRAMES = WINDOW_SECONDS * RATE // HOP_SAMPLES
STEP_SECONDS = 2 * HOP_SAMPLES / RATE  # The encoder halves the frame rate.


def log_mel(samples: Floats, bins: int) -> NDArray[np.float32]:
    """[bins, FRAMES] for up to 30 s of audio, padded with silence."""
    padded = np.pad(samples, (0, WINDOW_SECONDS * RATE - len(samples)))
    centred = np.pad(padded, FFT_SAMPLES // 2, mode="reflect")
    frames = sliding_window_view(centred, FFT_SAMPLES)[::HOP_SAMPLES][:FRAMES]
    hann = np.hanning(FFT_SAMPLES + 1)[:-1].astype(np.float32)
    power = np.abs(np.fft.rfft(frames * hann)) ** 2
    level = np.log10(np.maximum(_filters(bins) @ power.T, 1e-10))
    return ((np.maximum(level, level.max() - 8) + 4) / 4).astype(np.float32)


@cache
def _filters(bins: int) -> csr_array:
    """Unit-area triangles on Slaney's scale: linear up to 1 kHz (15 mel), logarithmic above.

    Sparse, to keep clear of BLAS: its sums vary with its thread count, and int8 magnifies that.
    """
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / log_step, bins + 2)
    hertz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    grid = np.fft.rfftfreq(FFT_SAMPLES, 1 / RATE)
    corners = sliding_window_view(hertz, 3)
    rows = [np.interp(grid, c, [0, 2 / (c[2] - c[0]), 0]) for c in corners]
    return csr_array(np.array(rows, np.float32))
