"""The log-mel spectrogram that Whisper reads."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from kaldi_stage.types import RATE, Floats
from sat.words.mel import mel_filters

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
    level = np.log10(np.maximum(mel_filters(bins, FFT_SAMPLES) @ power.T, 1e-10))
    return ((np.maximum(level, level.max() - 8) + 4) / 4).astype(np.float32)
