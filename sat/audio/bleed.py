"""Which channel each sound belongs to, judged from the channels' levels alone.

Levels are decibels per 20 ms frame, each channel's relative to its own loud frames, so that
the gain of a microphone doesn't matter.
"""

from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from kaldi_stage.types import Floats
from sat.audio.mixing import loud_power

SILENT = 1e-6  # A channel's power, over the loudest one's, below which it is unused.
FLOOR = -70.0  # dB
LOUD = -15.0  # dB: the vowels of a channel's own speaker
LAGS = range(-10, 26)  # frames: tracks a little out of step, up to a telephone's echo
MIN_CORRELATION = 0.15  # between two channels' rises and falls, to call one the other's bleed
MARGIN = 7.0  # dB above the expected bleed at which a sound is the channel's own
DECAY = 1.5  # dB per frame: how a room's echo dies away
TAIL = 20  # frames of that echo
GUARD = 12  # frames kept on both sides of a channel's own sound, for its soft edges
WINDOW = 50  # frames
STEADY = 3.0  # dB that the difference between two channels strays when they hold one sound
CLEAR_BLEED = -12.0  # dB: the most that clearly separate channels leak
CLEAR_SHARE = 0.05  # the most of their sound that clearly separate channels both hold

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Separation:
    # For each channel with a sound of its own: False in the frames that hold only bleed.
    keep: dict[int, Mask]
    clear: bool  # whether those channels are separate beyond doubt


def separate(power: Floats) -> Separation:
    """From each channel's power, as [channels, frames]."""
    levels = _distinct_channels(power)
    leaks = {(a, b): _leak(levels[a], levels[b]) for a, b in permutations(levels, 2)}
    bleed = {channel: np.full(power.shape[1], -np.inf, np.float32) for channel in levels}
    for (source, target), leak in leaks.items():
        bleed[target] = np.maximum(bleed[target], _bleed(levels[source], *leak))
    top = np.max([np.full(power.shape[1], FLOOR, np.float32), *levels.values()], axis=0)
    noise = {channel: np.percentile(level, 10) for channel, level in levels.items()}
    own = {
        channel: (level > np.maximum(bleed[channel], noise[channel]) + MARGIN)
        | ((level == top) & (level > LOUD))  # No loud sound is left to nobody.
        for channel, level in levels.items()
    }
    clear = True
    for near, far in combinations(levels, 2):
        doubled = _doubled(levels[near], levels[far])
        share = (doubled & own[near] & own[far]).sum() / (top > LOUD).sum()
        doubled &= own[near]
        own[far] &= ~doubled
        bleed[far][doubled] = 0
        # A quiet speaker's channel looks leakier than it is, and the other one less so.
        gains = leaks[near, far][1], leaks[far, near][1]
        clear &= share <= CLEAR_SHARE and sum(gains) <= 2 * CLEAR_BLEED
        clear &= max(gains) <= CLEAR_BLEED / 2
    keep = {c: _widen(_lasting(own[c])) | ~_widen(bleed[c] > noise[c]) for c in sorted(levels)}
    return Separation(keep, bool(clear))


def _distinct_channels(power: Floats) -> dict[int, Floats]:
    """Levels by channel, the loudest first, without those that are silent or only copy another."""
    references = np.array([loud_power(row) for row in power], np.float32)
    levels: dict[int, Floats] = {}
    for channel in np.argsort(-references, kind="stable"):
        if references[channel] > SILENT * references.max():
            level = 10 * np.log10(
                np.maximum(power[channel] / references[channel], 10 ** (FLOOR / 10))
            )
            heard = [_bleed(other, *_leak(other, level)) + MARGIN for other in levels.values()]
            if not levels or _lasting((level > 2 * LOUD) & (level > np.max(heard, axis=0))).any():
                levels[int(channel)] = level
    return levels


def _lasting(mask: Mask) -> Mask:
    """Without the frames that stand alone: a click is not a word."""
    return np.asarray(mask & (uniform_filter1d(mask.astype(np.float32), 9) > 0.4))


def _widen(mask: Mask) -> Mask:
    return np.asarray(maximum_filter1d(mask, 2 * GUARD + 1))


def _leak(source: Floats, target: Floats) -> tuple[int, float]:
    """The lag in frames and the gain in dB at which `source` is heard in `target`; -inf if not."""
    frames = np.flatnonzero(source > LOUD)
    frames = frames[(frames >= 2 - LAGS.start) & (frames < len(source) - LAGS.stop)]
    if len(frames) < WINDOW // 2:  # Too little to tell: take them for the same sound.
        return 0, 0.0
    frames = frames[:: len(frames) // 20_000 + 1]
    rises = _unit(source[frames] - source[frames - 2])
    fits = [rises @ _unit(target[frames + lag] - target[frames + lag - 2]) for lag in LAGS]
    if max(fits) < max(MIN_CORRELATION, min(4 / np.sqrt(len(frames)), 0.5)):
        return 0, -np.inf
    lag = LAGS[int(np.argmax(fits))]
    gains = target[frames + lag] - source[frames]
    ahead = gains[gains < STEADY]  # Elsewhere the target's own speaker is talking.
    return lag, float(np.median(ahead)) if len(ahead) else 0.0


def _unit(values: Floats) -> Floats:
    values = values.clip(-15, 15)  # A rise out of digital silence would outweigh all the rest.
    centred = values - values.mean()
    return centred / (np.linalg.norm(centred) + 1e-9)


def _delay(levels: Floats, lag: int) -> Floats:
    padded = np.pad(levels, abs(lag), mode="edge")
    return padded[abs(lag) - lag :][: len(levels)]


def _bleed(source: Floats, lag: int, gain: float) -> Floats:
    """The level at which `source` is expected in another channel, the room's echo included."""
    heard = held = maximum_filter1d(_delay(source, lag), 3) + gain
    for age in range(1, TAIL):
        heard = np.maximum(heard, _delay(held, age) - DECAY * age)
    return heard


def _doubled(first: Floats, second: Floats) -> Mask:
    """The frames in which two channels hold one sound, such as a voice placed between them.

    Two voices at once rise and fall apart; one voice keeps the same difference in level.
    """
    weight = (np.minimum(first, second) > 2 * LOUD).astype(np.float32)
    count = uniform_filter1d(weight, WINDOW) + 1e-6
    mean = uniform_filter1d(weight * (first - second), WINDOW) / count
    spread = uniform_filter1d(weight * (first - second) ** 2, WINDOW) / count - mean**2
    steady = (spread < STEADY**2) & (count > 0.4)
    return np.asarray(maximum_filter1d(steady, WINDOW) & (weight > 0))
