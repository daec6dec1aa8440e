"""Kaldi's log mel filterbank, without dither."""

from functools import cache

import numpy as np
from scipy import fft

from kaldi_stage.types import RATE, Floats

FRAME_LENGTH = 0.025  # seconds
FRAME_SHIFT = 0.010  # seconds
PREEMPHASIS = 0.97
PCM_SCALE = 32768.0  # Kaldi reads samples as 16-bit integers.
EPSILON = float(np.finfo(np.float32).eps)


def mel(hertz: Floats | float) -> Floats:
    return np.asarray(1127.0 * np.log1p(np.asarray(hertz) / 700.0))


@cache
def mel_filters(bins: int, fft_size: int, rate: int, low: float, high: float) -> Floats:
    """Triangles evenly spaced in mel, as [fft_size / 2 + 1, bins]."""
    edges = np.linspace(mel(low), mel(high), bins + 2)
    lines = mel(np.arange(fft_size // 2 + 1) * rate / fft_size)[:, None]
    rising = (lines - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - lines) / (edges[2:] - edges[1:-1])
    return np.maximum(0, np.minimum(rising, falling)).astype(np.float32)


def cut_frames(samples: Floats, rate: int = RATE) -> Floats:
    """Whole frames on Kaldi's scale, each less its mean: [..., samples] to [..., frames, size]."""
    size, shift = round(FRAME_LENGTH * rate), round(FRAME_SHIFT * rate)
    if samples.shape[-1] < size:
        return np.zeros((*samples.shape[:-1], 0, size), np.float32)
    scaled = np.asarray(samples, np.float32) * np.float32(PCM_SCALE)
    frames = np.lib.stride_tricks.sliding_window_view(scaled, size, axis=-1)[..., ::shift, :]
    return frames - frames.mean(axis=-1, keepdims=True)


def power_spectra(frames: Floats) -> Floats:
    """Pre-emphasise, apply Povey's window and transform: to [..., frames, fft_size / 2 + 1]."""
    size = frames.shape[-1]
    padded = np.zeros((*frames.shape[:-1], 1 << (size - 1).bit_length()), np.float32)
    padded[..., 1:size] = frames[..., 1:] - np.float32(PREEMPHASIS) * frames[..., :-1]
    padded[..., :size] *= (np.hanning(size) ** 0.85).astype(np.float32)  # 0 at the first sample
    spectra = fft.rfft(padded, axis=-1)
    return spectra.real**2 + spectra.imag**2


def mel_energies(
    frames: Floats, bins: int = 80, rate: int = RATE, low: float = 20.0, high: float = 0.0
) -> Floats:
    """Energy per mel band. As in Kaldi, a `high` of 0 or less counts down from half the rate."""
    power = power_spectra(frames)
    top = high if high > 0 else rate / 2 + high
    return power @ mel_filters(bins, 2 * (power.shape[-1] - 1), rate, low, top)


def fbank(samples: Floats, bins: int = 80) -> Floats:
    """[..., samples] at RATE to [..., frames, bins]."""
    return np.log(np.maximum(mel_energies(cut_frames(samples), bins), EPSILON))
