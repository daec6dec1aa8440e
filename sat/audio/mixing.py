"""From channels to one signal at a level that the networks expect."""

from collections.abc import Sequence
from dataclasses import dataclass

import av
import numpy as np
from numpy.typing import NDArray

from kaldi_stage.types import RATE, Floats, Samples
from sat.audio.tape import bounds

FRAME = RATE // 50  # samples: levels are measured every 20 ms
BLOCK = 500 * FRAME  # samples read at a time
POLARITY_STEP = RATE // 2  # samples
LIVE_STEPS = 120  # that live mixing remembers: a minute
CLEAR_CORRELATION = 0.8  # Two microphones in a room seldom reach this by chance.
CENTRE_WEIGHT = 2.0  # Surround sound has its dialogue in the centre, and music all round.
USUAL_LEVELS = (10 ** (-30 / 20), 1.0)  # RMS of the loud frames; anything between is left alone
TARGET_LEVEL = 10 ** (-15 / 20)


@dataclass(frozen=True, eq=False)
class Blend:
    """A sum of channels, with gains that glide from one row to the next. Short ones are padded."""

    channels: Sequence[Samples]
    gains: Floats  # [rows, channels]; row i holds at sample (i + 0.5) * step, the last from then on
    step: int
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, span: slice, /) -> NDArray[np.float32]:
        start, stop = bounds(span, self.length)
        first = min(max(start // self.step - 1, 0), len(self.gains) - 1)
        rows = self.gains[first : stop // self.step + 2]
        total = np.zeros(stop - start, np.float32)
        for channel, gains in zip(self.channels, rows.T, strict=True):
            samples = channel[start:stop]
            if (gains == gains[0]).all():
                total[: len(samples)] += samples * np.float32(gains[0])
            else:
                centres = (first + np.arange(len(gains)) + 0.5) * self.step - start
                glide = np.interp(np.arange(len(samples)), centres, gains)
                total[: len(samples)] += samples * glide
        return total


def mix(channels: Sequence[Samples], weights: Floats | None = None) -> Samples:
    """The channels' weighted mean, with inverted ones turned back."""
    if len(channels) == 1:
        return channels[0]
    weights = np.ones(len(channels)) if weights is None else weights
    gains = _polarities(channels) * weights / weights.sum()
    return Blend(channels, gains.astype(np.float32), POLARITY_STEP, max(map(len, channels)))


def channel_weights(layout: av.AudioLayout) -> Floats:
    return np.where([channel.name == "FC" for channel in layout.channels], CENTRE_WEIGHT, 1.0)


class LiveMix:
    """`mix` for sound that is still arriving: a block's signs come from it and the latest steps."""

    def __init__(self, weights: Floats) -> None:
        self._weights = weights / weights.sum()
        self._products = np.zeros((1, len(weights), len(weights)))  # The last step is still open.
        self._filled = 0  # samples in that step
        self._gains: Floats | None = None

    def __call__(self, block: Floats) -> Floats:
        """From [channels, samples] to [samples]."""
        if len(block) == 1:
            return block.ravel()
        if self._filled >= POLARITY_STEP:
            recent = self._products[-LIVE_STEPS:]
            self._products, self._filled = np.concatenate([recent, 0 * recent[:1]]), 0
        self._products[-1] += _products(block[:, None])[0]
        self._filled += block.shape[1]
        gains = _signs(self._products)[-1] * self._weights
        glide = np.linspace(gains if self._gains is None else self._gains, gains, block.shape[1])
        self._gains = gains
        return np.asarray(np.einsum("ci,ic->i", block, glide), np.float32)


def at_usual_level(samples: Samples) -> Samples:
    """Scale audio that is very quiet, or far beyond full scale, and leave the rest as it is."""
    gain = level_gain(frame_power(samples))
    return samples if gain == 1 else Blend([samples], np.array([[gain]]), BLOCK, len(samples))


def level_gain(power: Floats) -> float:
    level = np.sqrt(loud_power(power))
    usual = level == 0 or USUAL_LEVELS[0] <= level <= USUAL_LEVELS[1]
    return 1.0 if usual else float(TARGET_LEVEL / level)


def loud_power(power: Floats) -> float:
    """The power that the loudest 1% of frames reach: more than a click, and at most 10 s."""
    rank = min(max(len(power) // 100, 15), 500, (len(power) + 3) // 4)
    return float(np.partition(power, -rank)[-rank])


def frame_power(samples: Samples, length: int | None = None) -> Floats:
    """Each frame's variance, so that a constant offset counts as silence."""
    power = np.zeros(-(-(length or len(samples)) // FRAME), np.float32)
    for start in range(0, len(samples), BLOCK):
        frames = _frames(samples, start, FRAME)
        frames = frames - frames.mean(axis=1, keepdims=True)
        power[start // FRAME :][: len(frames)] = np.einsum("ij,ij->i", frames, frames) / FRAME
    return power


def _frames(samples: Samples, start: int, size: int) -> Floats:
    """The whole frames of the block at `start`, as [frames, size]."""
    block = samples[start : start + BLOCK]
    return block[: len(block) // size * size].reshape(-1, size)


def _polarities(channels: Sequence[Samples]) -> Floats:
    """1 or -1 for each step and channel: the sign at which it adds to the channels before it.

    The sign may change along the way, as when an inverted interview follows a jingle.
    """
    length = max(map(len, channels))
    rows = []
    for start in range(0, length, BLOCK):
        block = np.zeros((len(channels), BLOCK), np.float32)
        for row, channel in zip(block, channels, strict=True):
            samples = channel[start : start + BLOCK]
            row[: len(samples)] = samples
        rows.append(_products(block.reshape(len(channels), -1, POLARITY_STEP)))
    return _signs(np.concatenate(rows))


def _products(steps: Floats) -> Floats:
    """From [channels, steps, samples] to each step's dot products, [steps, channels, channels]."""
    slopes = np.diff(steps)  # free of offset and hum
    return np.asarray(np.einsum("asi,bsi->sab", slopes, slopes), np.float64)


def _signs(products: Floats) -> Floats:
    signs = np.ones(products.shape[:2])
    for index in range(1, products.shape[1]):
        before = signs[:, :index]
        shared = np.einsum("sa,sa->s", before, products[:, :index, index])
        power = np.einsum("sa,sab,sb->s", before, products[:, :index, :index], before)
        scale = np.sqrt(np.maximum(power, 0) * products[:, index, index])
        signs[:, index] = _steady_signs(shared, scale)
    return signs


def _steady_signs(shared: Floats, scale: Floats) -> Floats:
    """The sign of the nearest clear correlation, or where none is clear, the overall sign."""
    clear = np.flatnonzero(np.abs(shared) > CLEAR_CORRELATION * scale)
    if len(clear) == 0:
        return np.full(len(shared), -1.0 if shared.sum() < -0.2 * scale.sum() else 1.0)
    nearest = np.searchsorted((clear[1:] + clear[:-1]) / 2, np.arange(len(shared)))
    return np.sign(shared[clear[nearest]])
