"""Find speech, overlap and local speakers in sliding windows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kaldi_stage.network import Network
from kaldi_stage.types import RATE, Floats, Ints, ModelError, Runner, Samples, run_in_turn

WINDOW_SAMPLES = 10 * RATE
WINDOW_FRAMES = 589
FRAME_SAMPLES = 270
FRAME_SECONDS = FRAME_SAMPLES / RATE
LEAD_SAMPLES = (991 - FRAME_SAMPLES) // 2  # Centres each 991-sample receptive field on its frame.
CLASSES = 7  # nobody, A, B, C, AB, AC, BC
PAIRS = ((0, 1), (0, 2), (1, 2))
HOP_FRAMES = 295
SHORT_HOP_FRAMES = 74
CHEAP_WINDOWS = 40  # A short clip can afford this many, and more views of it help.
BATCH = 4
TAPER = np.hanning(WINDOW_FRAMES + 2)[1:-1].astype(np.float32) + 1e-3  # trust in each frame
SHORTEST_SPEECH = 0.1  # seconds


class Segmenter:
    """A powerset segmentation network: [N, 1, 160000] samples to [N, 589, 7] log-probabilities."""

    def __init__(self, path: Path | str, device: str = "cpu") -> None:
        self._network = Network(path, device)
        self(np.zeros((1, WINDOW_SAMPLES), np.float32))

    def __call__(self, windows: Floats) -> Floats:
        scores = self._network(windows[:, None])
        if scores.shape[1:] != (WINDOW_FRAMES, CLASSES):
            raise ModelError(
                f"{self._network.path}: not a segmentation network: 10 s of audio gave shape "
                f"{list(scores.shape[1:])}, not [{WINDOW_FRAMES}, {CLASSES}]"
            )
        chances = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return chances / chances.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Segmentation:
    """What each window heard, on one grid of frames that starts at time 0."""

    duration: float
    starts: Ints  # [windows]: each one's first frame
    chances: Floats  # [windows, WINDOW_FRAMES, CLASSES]
    level: Floats  # [frames]: loudness in dB

    @property
    def frames(self) -> int:
        return len(self.level)

    def windows(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """Each window's frames, its chances, and its share in those frames' averages."""
        for start, chances in zip(self.starts, self.chances, strict=True):
            span = slice(start, min(start + WINDOW_FRAMES, self.frames))
            size = span.stop - start
            yield span, chances[:size].astype(np.float32), TAPER[:size] / self._trust[span]

    @cached_property
    def _trust(self) -> Floats:
        total = np.zeros(self.frames + WINDOW_FRAMES, np.float32)
        for start in self.starts:
            total[start : start + WINDOW_FRAMES] += TAPER
        return total

    @cached_property
    def crowd(self) -> Floats:
        """[frames, 3]: the chance that nobody, one person and two people speak."""
        crowd = np.zeros((self.frames, 3), np.float32)
        for span, chances, share in self.windows():
            crowd[span] += np.add.reduceat(chances, [0, 1, 4], axis=1) * share[:, None]
        return crowd

    @cached_property
    def talkers(self) -> Ints:
        """[frames]: how many speak, 0 to 2."""
        return (self.crowd[:, 0] < 0.5).astype(np.int8) + (self.crowd[:, 2] > 0.5)

    @cached_property
    def speech(self) -> Floats:
        """[regions, 2]: the start and end of each stretch of speech, in seconds."""
        regions = np.minimum(runs(self.talkers > 0) * FRAME_SECONDS, self.duration)
        return regions[regions[:, 1] - regions[:, 0] >= SHORTEST_SPEECH]


def runs(mask: NDArray[np.bool_], bridge: float = 0) -> Ints:
    """[runs, 2]: the start and stop of each true stretch, joined over gaps under `bridge`."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    short = np.flatnonzero(edges[2::2] - edges[1:-1:2] < bridge)
    return np.delete(edges, np.r_[2 * short + 1, 2 * short + 2]).reshape(-1, 2)


def segment(samples: Samples, segmenter: Segmenter, run: Runner = run_in_turn) -> Segmentation:
    frames = max(1, -(-len(samples) // FRAME_SAMPLES))
    starts = _window_starts(frames)

    def listen(batch: Ints) -> Floats:  # [N, WINDOW_FRAMES, CLASSES + 1]
        windows = np.stack([_window(samples, start) for start in batch])
        cut = windows[:, LEAD_SAMPLES:][:, : WINDOW_FRAMES * FRAME_SAMPLES]
        power = np.square(cut).reshape(len(batch), WINDOW_FRAMES, FRAME_SAMPLES).mean(axis=-1)
        return np.dstack((segmenter(windows), 10 * np.log10(power + 1e-12))).astype(np.float16)

    batches = [starts[i : i + BATCH] for i in range(0, len(starts), BATCH)]
    heard = np.concatenate(list(run("segmentation", listen, batches)))
    level = np.zeros(frames + WINDOW_FRAMES, np.float32)
    for start, window in zip(starts, heard, strict=True):
        level[start : start + WINDOW_FRAMES] = window[:, CLASSES]
    return Segmentation(len(samples) / RATE, starts, heard[..., :CLASSES], level[:frames])


def _window_starts(frames: int) -> Ints:
    """Evenly spaced, the last one ending where the audio does."""
    last = max(0, frames - WINDOW_FRAMES)
    hop = np.clip(last / CHEAP_WINDOWS, SHORT_HOP_FRAMES, HOP_FRAMES)
    return np.linspace(0, last, int(np.ceil(last / hop)) + 1).round().astype(np.int64)


def _window(samples: Samples, frame: int) -> Floats:
    first = int(frame) * FRAME_SAMPLES - LEAD_SAMPLES
    heard = samples[max(0, first) : first + WINDOW_SAMPLES]
    before = max(0, -first)
    return np.pad(heard, (before, WINDOW_SAMPLES - before - len(heard)))
