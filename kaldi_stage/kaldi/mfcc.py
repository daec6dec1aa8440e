"""Kaldi's MFCCs, without dither, and its sliding mean normalisation."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from scipy import fft

from kaldi_stage.features import EPSILON, FRAME_LENGTH, FRAME_SHIFT, cut_frames, mel_energies
from kaldi_stage.kaldi.files import read_options
from kaldi_stage.kaldi.stream import reading
from kaldi_stage.types import RATE, Floats

CMN_FRAMES = 300  # as in every x-vector recipe
HARMLESS = {"dither", "allow-downsample", "allow-upsample", "channel", "min-duration"}
FIXED: dict[str, float | bool | str] = {
    "frame-length": 25.0,
    "frame-shift": 10.0,
    "preemphasis-coefficient": 0.97,
    "window-type": "povey",
    "remove-dc-offset": True,
    "round-to-power-of-two": True,
    "raw-energy": True,
    "htk-compat": False,
    "subtract-mean": False,
}


@dataclass(frozen=True)
class MfccOptions:
    """Named, and set by default, as in `compute-mfcc-feats`."""

    sample_frequency: int = RATE
    num_mel_bins: int = 23
    num_ceps: int = 13
    low_freq: float = 20.0
    high_freq: float = 0.0
    cepstral_lifter: float = 22.0
    use_energy: bool = True
    energy_floor: float = 0.0
    snip_edges: bool = True


def read_mfcc_options(path: Path) -> MfccOptions:
    """An option that would change the features and that we lack is refused, never ignored."""
    defaults = {field.name.replace("_", "-"): field.default for field in fields(MfccOptions)}
    given = {}
    with reading(path, "MFCC options"):
        for name, text in read_options(path).items():
            if name in defaults:
                given[name.replace("-", "_")] = _like(defaults[name], text)
            elif name in HARMLESS or (name in FIXED and _like(FIXED[name], text) == FIXED[name]):
                continue
            else:
                raise ValueError(f"--{name}={text} is not supported")
        options = MfccOptions(**given)
        if not (0 < options.num_ceps <= options.num_mel_bins and options.sample_frequency >= 1000):
            raise ValueError("--num-ceps, --num-mel-bins or --sample-frequency is out of range")
        return options


def _like(default: Any, text: str) -> Any:
    if isinstance(default, bool):
        return text.lower() in ("true", "t", "1")
    return text if isinstance(default, str) else type(default)(float(text))


def mfcc(samples: Floats, options: MfccOptions) -> Floats:
    """[samples] at the options' rate to [frames, num_ceps]."""
    rate = options.sample_frequency
    frames = cut_frames(samples if options.snip_edges else _mirror_edges(samples, rate), rate)
    bands = mel_energies(frames, options.num_mel_bins, rate, options.low_freq, options.high_freq)
    cepstra = fft.dct(np.log(np.maximum(bands, EPSILON)), norm="ortho")[:, : options.num_ceps]
    if lifter := options.cepstral_lifter:
        cepstra *= 1 + lifter / 2 * np.sin(np.pi * np.arange(options.num_ceps) / lifter)
    if options.use_energy:
        cepstra[:, 0] = log_energy(frames, options.energy_floor)
    return cepstra


def log_energy(frames: Floats, floor: float = 0.0) -> Floats:
    return np.log(np.maximum(np.einsum("ij,ij->i", frames, frames), max(floor, EPSILON)))


def _mirror_edges(samples: Floats, rate: int) -> Floats:
    """Pad so that frame i is centred on the middle of the i-th shift."""
    size, shift = round(FRAME_LENGTH * rate), round(FRAME_SHIFT * rate)
    count = (len(samples) + shift // 2) // shift
    if not count:
        return samples
    padded = np.pad(samples, (size // 2 - shift // 2, size), mode="symmetric")
    return padded[: (count - 1) * shift + size]


def sliding_cmn(features: Floats, window: int = CMN_FRAMES) -> Floats:
    """Take from each frame the mean of a centred window, which slides inward at the ends."""
    window = min(window, len(features))
    starts = np.clip(np.arange(len(features)) - window // 2, 0, len(features) - window)
    sums = np.pad(np.cumsum(features, axis=0, dtype=float), ((1, 0), (0, 0)))
    return (features - (sums[starts + window] - sums[starts]) / window).astype(np.float32)
