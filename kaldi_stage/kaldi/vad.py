"""Kaldi's voice activity detector, which goes by energy alone."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from kaldi_stage.features import FRAME_LENGTH, FRAME_SHIFT, cut_frames
from kaldi_stage.intervals import merge_intervals
from kaldi_stage.kaldi.mfcc import log_energy
from kaldi_stage.types import RATE, Floats, Samples

SIZE, SHIFT = round(FRAME_LENGTH * RATE), round(FRAME_SHIFT * RATE)  # samples
BLOCK = 6000 * SHIFT  # samples read at a time
LONGEST_PAUSE = 0.3  # seconds; a shorter one stays inside its region
SHORTEST_REGION = 0.25  # seconds


def energy_vad(
    energies: Floats,
    threshold: float = 5.5,
    mean_scale: float = 0.5,
    context: int = 2,
    proportion: float = 0.12,
) -> NDArray[np.bool_]:
    """`compute-vad` on log energies, by default with the x-vector recipes' `vad.conf`."""
    loud = energies > threshold + mean_scale * energies.mean(dtype=float)
    votes, voters = (
        ndimage.convolve1d(frames.astype(int), np.ones(2 * context + 1), mode="constant")
        for frames in (loud, np.ones_like(loud))
    )
    return votes >= voters * proportion


def find_speech(samples: Samples) -> Floats:
    """Regions of speech, or of any other sound, as [n, 2] seconds."""
    if len(samples) < SIZE:
        return np.zeros((0, 2))
    blocks = (samples[at : at + BLOCK + SIZE - SHIFT] for at in range(0, len(samples), BLOCK))
    # The floor is the energy of Kaldi's dither: without it, digital silence drags the mean down.
    voiced = energy_vad(np.concatenate([log_energy(cut_frames(b), SIZE) for b in blocks]))
    edges = np.flatnonzero(np.diff(voiced, prepend=False, append=False)).reshape(-1, 2)
    regions = np.reshape(merge_intervals(edges * FRAME_SHIFT, LONGEST_PAUSE), (-1, 2))
    return regions[regions[:, 1] - regions[:, 0] >= SHORTEST_REGION]
