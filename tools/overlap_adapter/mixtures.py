"""Planned clips, played in synthetic rooms on the training device, as Parakeet's features."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from kaldi_stage.types import Floats
from kaldi_stage.xvector import augment
from sat.words.mel import mel_filters
from tools.overlap_adapter.turns import HOP, STEPS, TRACKS, Plan, Voice, find_cuts

SPEEDS = (0.88, 0.94, 1.0, 1.06, 1.13, 1.2)  # Each makes a new voice of a speaker.
SAMPLES = STEPS * HOP
FFT_SAMPLES = SAMPLES + 8192  # with room for the echoes
LINES = FFT_SAMPLES // 2 + 1
BANK = 256  # rooms, and likewise microphones


class Clips(NamedTuple):
    mixed: Tensor  # [clips, STEPS, bins]
    alone: Tensor  # the same without the other speakers
    classes: Tensor  # [clips, frames, 4]: as the diarizer reports them
    speaking: Tensor  # [clips, frames]: how much of each frame the target really speaks in


def pool_voices(voices: Mapping[str, Floats], device: str) -> tuple[Tensor, list[Voice]]:
    """Every voice at every speed, end to end as [steps, HOP], and where each one lies."""
    parts, found, offset = [], [], 0
    for name, samples in voices.items():
        size = 1 << len(samples).bit_length()  # Each new size of transform is slow to plan.
        spectrum = torch.fft.rfft(torch.as_tensor(samples, device=device).float(), size)
        for speed in SPEEDS:
            played = torch.fft.irfft(spectrum, round(size / speed / 1024) * 1024)
            steps = played[: len(samples) * len(played) // size // HOP * HOP].view(-1, HOP)
            parts.append((steps / steps.std()).half())
            cuts = find_cuts(steps.square().mean(1).cpu().numpy())
            found.append(Voice(name.partition("-")[0], offset + cuts))
            offset += len(steps)
    return torch.cat(parts), found


class Mixer:
    def __init__(self, pool: Tensor, noises: Sequence[Floats], bank: int = BANK) -> None:
        rng = np.random.default_rng(0)

        def stacked(rows: Sequence[Floats]) -> Tensor:
            return torch.as_tensor(np.array(rows, np.float32), device=pool.device)

        self._pool = pool
        self._rooms = stacked([_room(rng) for _ in range(4 * bank)])
        self._microphones = stacked([_microphone(rng) for _ in range(bank)])
        recorded = [augment.at_unit_power(augment.excerpt(rng, n, SAMPLES)) / 2 for n in noises]
        self._noises = stacked(
            [*recorded, *(augment.coloured_noise(rng, SAMPLES) for _ in range(bank // 2))]
        )
        self._filters = stacked(mel_filters(128, 512).toarray())

    def mix(self, plan: Plan) -> Clips:
        """From plans that are stacked along a first axis."""
        source, gain, reported = (torch.as_tensor(p, device=self._pool.device) for p in plan)

        def drawn(bank: Tensor) -> Tensor:
            return bank[torch.randint(len(bank), (len(gain),), device=bank.device)]

        def gains(low_db: float, high_db: float) -> Tensor:
            return 10 ** (gain.new_empty(len(gain), 1).uniform_(low_db, high_db) / 20)

        fades = F.interpolate(gain, scale_factor=HOP, mode="linear")
        tracks = torch.fft.rfft(self._pool[source].flatten(2) * fades, FFT_SAMPLES)
        tracks *= torch.fft.rfft(drawn(self._rooms), FFT_SAMPLES)
        noise = torch.fft.rfft(drawn(self._noises) * gains(-42, -10), FFT_SAMPLES)
        line = drawn(self._microphones) * gains(-42, -20)
        mixed, alone = (
            self._log_mel(torch.fft.irfft((spectrum + noise) * line)[:, :SAMPLES])
            for spectrum in (tracks.sum(1), tracks[:, 0])
        )
        classes = F.one_hot(reported[:, 0] + 2 * reported[:, 1].long(), 4)
        return Clips(
            mixed,
            alone,
            classes.float().unflatten(1, (-1, 8)).mean(2),
            (gain[:, 0] > 0).float().unflatten(1, (-1, 8)).mean(2),
        )

    def _log_mel(self, samples: Tensor) -> Tensor:
        """Each clip has its own scale. On the mixture's, Parakeet hears no lone reply."""
        sharpened = samples - 0.97 * F.pad(samples, (1, -1))
        window = torch.hann_window(400, periodic=False, device=samples.device)
        spectra = torch.stft(
            sharpened, 512, HOP, 400, window, pad_mode="constant", return_complex=True
        )
        level = (self._filters @ spectra[..., :-1].abs().square() + 2**-24).log().mT.contiguous()
        return (level - level.mean(1, keepdim=True)) / (level.std(1, keepdim=True) + 1e-5)


def _room(rng: np.random.Generator) -> Floats:
    """[TRACKS, samples]: a response for each seat, to headsets or to one distant microphone."""
    decay = rng.uniform(0.2, 0.8)
    direct_db = rng.uniform(10, 30) if rng.random() < 0.45 else rng.uniform(-4, 10)
    seats = direct_db + rng.uniform(-3, 3, TRACKS)
    return np.array([augment.room_response(rng, decay, seat) for seat in seats])


def _microphone(rng: np.random.Generator) -> Floats:
    band = augment.random_band(rng, LINES) if rng.random() < 0.15 else 1
    return augment.equaliser(rng, LINES, rng.uniform(0, 5)) * band
