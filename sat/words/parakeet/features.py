"""The normalised log-mel spectrogram that Parakeet reads, and its adapter's input."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from kaldi_stage.types import RATE, Floats
from sat.models.parakeet_shapes import MEL_BINS
from sat.words.mel import mel_filters
from sat.words.recogniser import Target

WINDOW_SAMPLES = 400
FFT_SAMPLES = 512
HOP_SAMPLES = 160
FRAME_SECONDS = 8 * HOP_SAMPLES / RATE  # The encoder keeps one step in eight.
PREEMPHASIS = np.float32(0.97)
HANN = np.hanning(WINDOW_SAMPLES).astype(np.float32)


def log_mel(samples: Floats) -> Floats:
    """[steps, MEL_BINS], each bin with a mean of 0 and a deviation of 1."""
    samples = np.pad(samples, (0, max(0, 2 * HOP_SAMPLES - len(samples))))
    sharpened = np.r_[samples[:1], samples[1:] - PREEMPHASIS * samples[:-1]]
    centred = np.pad(sharpened, WINDOW_SAMPLES // 2)
    steps = sliding_window_view(centred, WINDOW_SAMPLES)[::HOP_SAMPLES][:-1]
    spectra = fft.rfft(steps * HANN, FFT_SAMPLES)
    power = spectra.real**2 + spectra.imag**2
    level = np.log(mel_filters(MEL_BINS, FFT_SAMPLES) @ power.T + np.float32(2**-24)).T
    return (level - level.mean(axis=0)) / (level.std(axis=0, ddof=1) + np.float32(1e-5))


def speaker_classes(target: Target, steps: int) -> Floats:
    """[frames, 4]: each frame's share of silence, the target alone, others alone, and both."""
    times = (np.arange(steps + -steps % 8) + 0.5) * HOP_SAMPLES / RATE
    own, others = (np.searchsorted(np.ravel(s), times) % 2 for s in (target.own, target.others))
    return np.eye(4, dtype=np.float32)[own + 2 * others].reshape(-1, 8, 4).mean(axis=1)
