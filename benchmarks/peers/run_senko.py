"""senko at its defaults, but for the warm-up that it does for the sake of servers.

The filterbank in its wheel is built for one kind of CPU and dies on others, so
kaldi-native-fbank computes the same features here.
"""

import ctypes
import os
from unittest import mock

import job
import kaldi_native_fbank as kaldi
import numpy as np
import senko

RATE, BINS, FRAME = 16_000, 80, 400


class Diarizer(senko.Diarizer):
    def _extract_fbank_features(self, samples: np.ndarray, spans: list, **_: int) -> tuple:
        pieces = [fbank(samples[max(0, int(a * RATE)) : int(b * RATE)]) for a, b in spans]
        frames = np.array([len(piece) for piece in pieces])
        return np.concatenate(pieces).ravel(), frames, (np.cumsum(frames) - frames) * BINS, BINS


def fbank(samples: np.ndarray) -> np.ndarray:
    options = kaldi.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, BINS
    bank = kaldi.OnlineFbank(options)
    bank.accept_waveform(RATE, np.pad(samples, (0, max(0, FRAME - len(samples)))).tolist())
    features = np.stack([bank.get_frame(i) for i in range(bank.num_frames_ready)])
    return features - features.mean(axis=0)


with mock.patch.object(ctypes, "CDLL", wraps=ctypes.CDLL) as load:
    load.side_effect = lambda path, *a, **k: mock.Mock() if "fbank" in str(path) else mock.DEFAULT
    # It starts a thread for each core of the host, whatever the process may use.
    with mock.patch.object(os, "cpu_count", return_value=job.SETTINGS["threads"]):
        diarizer = Diarizer(device="cpu", warmup=False)

for name, samples in job.recordings():
    result = diarizer.diarize_samples(samples) or {}
    for variant in ("raw_segments", "merged_segments"):
        turns = [(turn["start"], turn["end"], turn["speaker"]) for turn in result.get(variant, [])]
        job.write_turns(name, turns, variant)
