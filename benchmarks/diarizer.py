"""The diarizer's CPU time with the published networks and with our graphs of them.

python -m benchmarks.diarizer [AUDIO]
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.bench import CAMPPLUS
from kaldi_stage.backend import stock_backend
from kaldi_stage.diarizer import assign
from kaldi_stage.embedding import Embedder
from kaldi_stage.pieces import embed_pieces
from kaldi_stage.segmentation import Segmenter, segment
from kaldi_stage.types import RATE, Floats
from sat.audio import open_recording
from sat.models.networks import segmenter_path
from sat.runtime.workers import Workers
from sat.speakers.rebuilt import fastest

CALL = Path(__file__).resolve().parents[2] / "shared" / "data" / "calls" / "CAR0001.mp3"
SECONDS = 240
STEPS = ("loading", "segmentation", "embedding", "clustering")


def measure(samples: Floats, choose: Callable[[Path], Path]) -> Floats:
    times = [time.process_time()]
    segmenter = Segmenter(choose(segmenter_path()))
    embedder = Embedder(choose(CAMPPLUS))
    times.append(time.process_time())
    found = segment(samples, segmenter)
    times.append(time.process_time())
    pieces = embed_pieces(samples, found, embedder)
    times.append(time.process_time())
    assign(found, pieces, stock_backend(embedder))
    return np.diff([*times, time.process_time()])


def main(path: Path) -> None:
    with open_recording(path) as recording:
        samples = recording.samples[: SECONDS * RATE]
    measure(samples[:RATE], fastest)  # The graphs are built once, and that isn't timed.
    with Workers(1):
        runs = [[measure(samples, choose) for choose in (Path, fastest)] for _ in range(2)]
    published, ours = (np.r_[own, own.sum()] for own in np.min(runs, axis=0))
    for step, before, after in zip((*STEPS, "all"), published, ours, strict=True):
        print(f"{step:13} {before:5.2f} s {after:5.2f} s {before / after:5.2f}×")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else CALL)
