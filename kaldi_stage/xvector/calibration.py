"""The simulated conversations on which the speaker count is calibrated."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy import fft

from kaldi_stage.types import RATE, Floats
from kaldi_stage.xvector.simulate import Conversation, simulate

SHORTEST_VOICE = 15  # seconds
# How many conversations, their seconds, and the numbers of speakers that they go through.
PLAN = (
    (24, 30, (1, 2, 3, 4)),
    (21, 90, (1, 2, 2, 3, 4, 6, 9)),
    (12, 240, (2, 2, 3, 5, 2, 9)),
    (3, 720, (2, 14, 2)),
)


def conversations(
    voices: Mapping[str, Floats], noises: Sequence[Floats]
) -> Iterator[tuple[str, Conversation]]:
    """Named conversations. A third are by telephone; in half, the voices are alike in pitch."""
    pitches = {n: _pitch(v) for n, v in sorted(voices.items()) if len(v) >= SHORTEST_VOICE * RATE}
    plan = [(s, counts[i % len(counts)]) for many, s, counts in PLAN for i in range(many)]
    for index, (seconds, count) in enumerate(plan):
        rng = np.random.default_rng([3, index])
        names = [str(name) for name in rng.permutation(list(pitches))]
        alike, telephone = rng.random() < 0.5, rng.random() < 1 / 3
        if alike:
            target = pitches[names[0]]
            names.sort(key=lambda name: abs(np.log(pitches[name] / target)) > 0.12)
        talk = simulate(rng, {n: voices[n] for n in names[:count]}, seconds, noises, telephone)
        yield f"{index:02}_{count}spk_{seconds}s{'_alike' * alike}{'_phone' * telephone}", talk


def _pitch(voice: Floats) -> float:
    """Roughly: the median peak of the autocorrelation, between 70 and 350 Hz, in loud frames."""
    frames = voice[: len(voice) // 800 * 800].astype(np.float32).reshape(-1, 800)
    correlation = fft.irfft(np.abs(fft.rfft(frames, 2048)) ** 2)
    loud = correlation[correlation[:, 0] >= np.median(correlation[:, 0])]
    shortest = RATE // 350
    return float(RATE / np.median(shortest + loud[:, shortest : RATE // 70].argmax(axis=1)))
