"""Whisper's encoder on onnxruntime: little work on silence, and idle threads share the rest."""

from functools import partial
from math import ceil
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from onnxruntime import InferenceSession

from kaldi_stage.network import open_session
from kaldi_stage.types import Floats, Ints
from sat.runtime.workers import share

BLOCK_FRAMES = 200  # in one call of a layer; blocks of any size give the same result
KEPT_PADDING = 25  # frames after the sound that are all encoded
PADDING_RUN = 16  # frames; with 50, Whisper began to add words at the end
PAUSE_DECIBELS = 35.0  # below the window's loud frames
KEPT_PAUSE = 3  # frames on each side of a sound that are all encoded
PAUSE_RUN = 4
KEPT_EDGE = 4  # frames at each end of the window. Without its very first, Whisper loses the text.


class Encoder:
    def __init__(self, folder: Path) -> None:
        count = len(list(folder.glob("[0-9]*.onnx")))
        paths = [folder / f"{name}.onnx" for name in ("stem", *range(count))]
        self._stem, *self._layers = share(partial(open_session, arena=False), paths)

    def __call__(self, mel: Floats) -> Floats:
        """[mel bins, steps] to [steps / 2, width].

        Of each run of frames only the middle one is encoded, and in attention it counts for all.
        """
        counts = run_lengths(mel)
        x = self._stem.run(None, {"mel": mel})[0][np.cumsum(counts) - (counts + 1) // 2]
        parts = np.array_split(np.arange(len(x)), 2 * ceil(len(x) / BLOCK_FRAMES / 2))
        log_counts = np.log(counts[:, None], dtype=np.float32)
        blocks = [{"x": x[part], "log_count": log_counts[part]} for part in parts]
        for layer in self._layers[:-1]:
            xs, queries, keys, values = zip(*share(partial(_run, layer), blocks), strict=True)
            context = {"key": np.hstack(keys), "value": np.hstack(values)}  # [width, frames]
            for block, x, query in zip(blocks, xs, queries, strict=True):
                block.update(context, x=x, query=query)
        encoded = np.vstack([out[0] for out in share(partial(_run, self._layers[-1]), blocks)])
        return np.repeat(encoded, counts, axis=0)


def run_lengths(mel: Floats) -> Ints:
    """The frames, grouped into runs: long in the padding, short in pauses, and 1 in speech."""
    frames = np.arange(mel.shape[1] // 2)
    level = 10 * np.log10((10 ** (4 * mel)).sum(axis=0).reshape(-1, 2).sum(axis=1))  # dB
    end = np.flatnonzero(mel.max(axis=0) > mel.min()).max(initial=0) // 2 + 1
    near = sliding_window_view(np.pad(level, KEPT_PAUSE, "edge"), 2 * KEPT_PAUSE + 1).max(axis=1)
    step = np.where(near < np.percentile(level[:end], 90) - PAUSE_DECIBELS, PAUSE_RUN, 1)
    step[end : end + KEPT_PADDING], step[end + KEPT_PADDING :] = 1, PADDING_RUN
    step[:KEPT_EDGE] = step[-KEPT_EDGE:] = 1
    starts = frames[(frames % step == 0) | (np.diff(step, prepend=0) != 0)]
    return np.diff(starts, append=len(frames))


def _run(layer: InferenceSession, inputs: dict[str, Floats]) -> list[Floats]:
    return list(layer.run(None, inputs))
