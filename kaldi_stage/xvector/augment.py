"""Synthetic rooms, microphones, lines and noise, for training and for simulated conversations."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy import fft

from kaldi_stage.features import mel
from kaldi_stage.types import RATE, Floats

ROOM_SAMPLES = RATE // 2


def room_response(rng: Generator, decay: float, direct_db: float) -> Floats:
    """A direct path, sparse early echoes and a tail that falls 60 dB in `decay` seconds."""
    time = np.arange(ROOM_SAMPLES) / RATE
    density = np.minimum(1, 0.01 + (time / 0.06) ** 2) * (time > 0.002)
    echoes = rng.standard_normal(ROOM_SAMPLES) * (rng.random(ROOM_SAMPLES) < density)
    echoes *= 10 ** (-3 * time / decay) / np.sqrt(np.maximum(density, 0.05))
    response = echoes * 10 ** (-direct_db / 20) / np.linalg.norm(echoes)
    response[0] = 1
    return (response / np.linalg.norm(response)).astype(np.float32)


def equaliser(rng: Generator, lines: int, depth_db: float) -> Floats:
    """A random smooth gain for each of `lines` spectral lines from 0 Hz to half the rate."""
    knots = rng.integers(3, 12)
    position = mel(np.linspace(0, RATE / 2, lines)) / mel(RATE / 2) * (knots - 1)
    decibels = np.interp(position, np.arange(knots), rng.normal(0, depth_db, knots))
    return (10 ** (decibels / 20)).astype(np.float32)


def band(lines: int, low: float, high: float) -> Floats:
    """A band-pass gain, gentle below `low` and steep above `high` hertz."""
    hertz = np.linspace(1, RATE / 2, lines)
    return (1 / np.sqrt((1 + (low / hertz) ** 6) * (1 + (hertz / high) ** 80))).astype(np.float32)


def random_band(rng: Generator, lines: int) -> Floats:
    """A telephone line, or less often a codec's low-pass."""
    if rng.random() < 0.65:
        return band(lines, rng.uniform(60, 350), rng.uniform(3300, 3850))
    return band(lines, rng.uniform(20, 150), rng.uniform(4500, 7500))


def coloured_noise(rng: Generator, length: int) -> Floats:
    """Steady noise, somewhere between white and brown."""
    spectrum = fft.rfft(rng.standard_normal(length, np.float32))
    slope = np.linspace(60, RATE / 2, len(spectrum)) ** -rng.uniform(0, 1)
    noise = fft.irfft(spectrum * slope * equaliser(rng, len(spectrum), 4), length)
    return (noise / noise.std()).astype(np.float32)


def excerpt(rng: Generator, samples: Floats, length: int) -> Floats:
    """A random stretch, wrapping round where the samples are too few."""
    if len(samples) < length:
        return np.resize(np.roll(samples, rng.integers(len(samples))), length).astype(np.float32)
    start = rng.integers(len(samples) - length + 1)
    return samples[start : start + length].astype(np.float32)


def at_unit_power(samples: Floats) -> Floats:
    return samples / np.float32(np.sqrt(samples @ samples / len(samples)) + 1e-9)


class Augmenter:
    """Makes training crops of one length. Speed, room and microphone share one transform."""

    BANK = 256

    def __init__(self, length: int, noises: Sequence[Floats], rng: Generator) -> None:
        self.length = length
        lines, bank = length // 2 + 1, range(self.BANK)
        responses = [room_response(rng, rng.uniform(0.1, 0.8), rng.uniform(-6, 15)) for _ in bank]
        self.rooms = fft.rfft(np.stack(responses), length)
        self.microphones = [equaliser(rng, lines, rng.uniform(0, 5)) for _ in bank]
        self.bands = [random_band(rng, lines) for _ in bank]
        self.noises = [*noises, *(coloured_noise(rng, 4 * RATE) for _ in range(len(noises) + 20))]

    def crop(self, rng: Generator, voice: Floats, speed: float, other: Floats) -> Floats:
        """A stretch of `voice` played at `speed`, with `other` perhaps talking far behind it."""
        source = at_unit_power(excerpt(rng, voice, round(self.length * speed)))
        if rng.random() < 0.12:
            source += at_unit_power(excerpt(rng, other, len(source))) * _gain(rng, -22, -10)
        spectrum = np.zeros(self.length // 2 + 1, np.complex64)
        played = fft.rfft(source)[: len(spectrum)]
        spectrum[: len(played)] = played
        if rng.random() < 0.5:  # The tail wraps round, and stands for the speech before the crop.
            spectrum *= self.rooms[rng.integers(self.BANK)]
        for _ in range(rng.integers(3)):
            spectrum *= self.microphones[rng.integers(self.BANK)]
        noise = at_unit_power(
            excerpt(rng, self.noises[rng.integers(len(self.noises))], self.length)
        )
        crop = at_unit_power(fft.irfft(spectrum)) + noise * _gain(rng, -45, -6)
        if rng.random() < 0.25:
            crop = fft.irfft(fft.rfft(crop) * self.bands[rng.integers(self.BANK)])
        # A floor of hiss hides the empty band that slowing down leaves at the top.
        return (crop + (rng.random(self.length, np.float32) - 0.5) * _gain(rng, -50, -30)) * 0.05


def _gain(rng: Generator, low_db: float, high_db: float) -> float:
    return float(10 ** (rng.uniform(low_db, high_db) / 20))
