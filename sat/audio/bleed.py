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
    keep: Mask  # [channels, frames]: False where a channel has only the others' sound
    used: Mask  # [channels]: whether it has any sound of its own
    clear: bool  # whether the channels are separate beyond doubt


def separate(power: Floats) -> Separation:
    """From the power of two or more channels that aren't silent, as [channels, frames]."""
    references = np.array([loud_power(row) for row in power], np.float32)
    levels = 10 * np.log10(np.maximum(power / references[:, None], 10 ** (FLOOR / 10)))
    bleed = np.full_like(levels, -np.inf)  # what each channel would hold if its speaker were quiet
    leaks = np.full((len(levels), len(levels)), -np.inf)
    for source, target in permutations(range(len(levels)), 2):
        if found := _leak(levels[source], levels[target]):
            lag, leaks[source, target] = found
            heard = _with_echo(_delay(levels[source], lag)) + leaks[source, target]
            bleed[target] = np.maximum(bleed[target], heard)
    noise = np.percentile(levels, 10, axis=1, keepdims=True)
    own = levels > np.maximum(bleed, noise) + MARGIN
    own |= (levels == levels.max(axis=0)) & (levels > LOUD / 2)  # No loud sound is left to nobody.
    share = 0.0
    for near, far in combinations(np.argsort(-references, kind="stable"), 2):
        doubled = _doubled(levels[near], levels[far], own[near] & own[far])
        own[far] &= ~doubled
        bleed[far, doubled] = 0
        share = max(share, doubled.mean() / (levels[[near, far]].max(axis=0) > LOUD).mean())
    own &= uniform_filter1d(own.astype(np.float32), 9, axis=1) > 0.4  # A click is not a word.
    muted = maximum_filter1d(bleed > noise, 2 * GUARD + 1, axis=1)
    keep = maximum_filter1d(own, 2 * GUARD + 1, axis=1) | ~muted
    pairs = (leaks + leaks.T) / 2  # A quiet speaker's channel looks leakier, and the other less so.
    clear = share <= CLEAR_SHARE and pairs.max() <= CLEAR_BLEED and leaks.max() <= CLEAR_BLEED / 2
    return Separation(keep, own.any(axis=1), bool(clear))


def _leak(source: Floats, target: Floats) -> tuple[int, float] | None:
    """The lag in frames and the gain in dB at which `source` is heard in `target`, if it is."""
    frames = np.flatnonzero(source > LOUD)
    frames = frames[(frames >= 2 - LAGS.start) & (frames < len(source) - LAGS.stop)]
    if len(frames) < WINDOW // 2:  # Too little to tell: take them for the same sound.
        return 0, 0.0
    frames = frames[:: len(frames) // 20_000 + 1]
    rises = _unit(source[frames] - source[frames - 2])
    fits = [rises @ _unit(target[frames + lag] - target[frames + lag - 2]) for lag in LAGS]
    if max(fits) < max(MIN_CORRELATION, min(4 / np.sqrt(len(frames)), 0.5)):
        return None
    lag = LAGS[int(np.argmax(fits))]
    gains = target[frames + lag] - source[frames]
    ahead = gains[gains < STEADY]  # Elsewhere the target's own speaker is talking.
    return lag, float(np.median(ahead)) if len(ahead) else 0.0


def _unit(values: Floats) -> Floats:
    values = values.clip(-15, 15)  # A rise out of digital silence would outweigh all the rest.
    centred = values - values.mean()
    return centred / (np.linalg.norm(centred) + 1e-9)


def _delay(levels: Floats, lag: int) -> Floats:
    padded = np.pad(levels, abs(lag), constant_values=FLOOR)
    return padded[abs(lag) - lag :][: len(levels)]


def _with_echo(levels: Floats) -> Floats:
    held = maximum_filter1d(levels, 3)
    heard = held
    for lag in range(1, TAIL):
        heard = np.maximum(heard, _delay(held, lag) - DECAY * lag)
    return heard


def _doubled(first: Floats, second: Floats, claimed: Mask) -> Mask:
    """The frames that both channels claim though they hold one sound, as of a voice in the middle.

    Two voices at once rise and fall apart; one voice keeps the same difference in level.
    """
    weight = (claimed & (np.maximum(first, second) > 2 * LOUD)).astype(np.float32)
    count = uniform_filter1d(weight, WINDOW) + 1e-6
    mean = uniform_filter1d(weight * (first - second), WINDOW) / count
    spread = uniform_filter1d(weight * (first - second) ** 2, WINDOW) / count - mean**2
    steady = (spread < STEADY**2) & (count > 0.4)
    return np.asarray(maximum_filter1d(steady, WINDOW) & claimed)
