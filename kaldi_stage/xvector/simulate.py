"""Conversations with exact references, made from a pool of single voices."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import fft, signal

from kaldi_stage.types import RATE, Floats
from kaldi_stage.xvector import augment

FADE = RATE // 100  # samples


@dataclass(frozen=True)
class Conversation:
    samples: Floats
    turns: tuple[tuple[float, float, str], ...]  # start, end, the voice's name


def held_out(speaker: str) -> bool:
    """One speaker in ten stays out of training, to calibrate and test on."""
    return zlib.crc32(speaker.encode()) % 10 == 0


def simulate(
    rng: Generator,
    voices: Mapping[str, Floats],
    seconds: float,
    noises: Sequence[Floats] = (),
    telephone: bool = False,
    room: bool | None = None,
) -> Conversation:
    """Let all `voices` talk in one place: a room or not, at random unless `room` says."""
    turns = plan_turns(rng, list(voices), seconds)
    length = round(seconds * RATE)
    room = rng.random() < 0.6 if room is None else room
    decay, direct_db = rng.uniform(0.2, 0.7), rng.uniform(-2, 12) if room else 40
    mix: Floats = np.zeros(length, np.float32)
    for name, voice in voices.items():
        track = _speak(rng, voice, [turn for turn in turns if turn[2] == name], length)
        response = augment.room_response(rng, decay, direct_db + rng.uniform(-3, 3))
        mix += signal.oaconvolve(track, response * 10 ** (rng.uniform(-4, 4) / 20))[:length]
    pool = [*noises, augment.coloured_noise(rng, 10 * RATE)]
    noise = augment.excerpt(rng, pool[rng.integers(len(pool))], length)
    mix += augment.at_unit_power(noise) * 10 ** (-rng.uniform(15, 40) / 20)
    if telephone:
        taps = fft.fftshift(fft.irfft(augment.band(257, 300, 3400)))
        mix = signal.oaconvolve(mix, taps, "same")
    return Conversation((mix * 0.05).astype(np.float32), tuple(turns))


def plan_turns(
    rng: Generator, names: Sequence[str], seconds: float
) -> list[tuple[float, float, str]]:
    """Turns of uneven length and share, with pauses, interruptions and short replies."""
    shares = rng.dirichlet(np.full(len(names), 3.0))
    typical, eagerness = rng.uniform(1.5, 4), rng.uniform(0, 0.3)
    free = dict.fromkeys(names, 0.0)  # When each one has finished speaking.
    turns: list[tuple[float, float, str]] = []
    now = rng.uniform(0, 1)
    while now < seconds - 0.5:
        name = str(rng.choice(names, p=shares))
        start = max(now, free[name] + 0.2)
        reply = rng.random() < 0.25
        length = rng.uniform(0.3, 0.9) if reply else np.clip(rng.gamma(2, typical / 2), 0.5, 15)
        free[name] = end = min(start + length, seconds)
        if end - start >= 0.25:
            turns.append((float(start), float(end), name))
        early = rng.random() < eagerness
        now = end - rng.uniform(0, min(2, length)) if early else max(free.values()) + _pause(rng)
    return sorted(turns)


def _pause(rng: Generator) -> float:
    return float(rng.gamma(2, 0.25))


def _speak(
    rng: Generator, voice: Floats, turns: Sequence[tuple[float, float, str]], length: int
) -> Floats:
    """Read on through the voice, turn by turn. A voice that runs out starts again."""
    voice = augment.at_unit_power(voice.astype(np.float32))
    track, position = np.zeros(length, np.float32), rng.integers(len(voice))
    for start, end, _ in turns:
        place = track[round(start * RATE) : round(end * RATE)]
        index = np.arange(len(place))
        said = voice.take(position + index, mode="wrap")
        position = (position + len(place)) % len(voice)
        # People move as they talk, so no two turns sound quite alike, even with the same words.
        taps = fft.fftshift(fft.irfft(augment.equaliser(rng, 65, 1.5)))
        fade = np.minimum(1, np.minimum(index, index[::-1]) / FADE)
        place += signal.oaconvolve(said, taps, "same") * fade * 10 ** (rng.normal(0, 2) / 20)
    return track
