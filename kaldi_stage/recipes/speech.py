"""Given speech regions, for the default recipe."""

from dataclasses import replace

import numpy as np

from kaldi_stage.segmentation import FRAME_SECONDS, WINDOW_FRAMES, Segmentation
from kaldi_stage.types import Floats


def keep_to(segmentation: Segmentation, speech: Floats) -> Segmentation:
    """Somebody speaks inside the [n, 2] regions and nobody outside; who, the network still says."""
    given = np.zeros(segmentation.frames + WINDOW_FRAMES, bool)
    for start, stop in np.round(speech / FRAME_SECONDS).astype(int):
        given[start:stop] = True
    chances = np.empty_like(segmentation.chances)
    for window, heard, start in zip(
        chances, segmentation.chances, segmentation.starts, strict=True
    ):
        inside, voices = given[start : start + WINDOW_FRAMES], heard[:, 1:].astype(np.float32)
        voices[:, :3] += 1e-4  # Where it heard nothing at all, one voice is likelier than two.
        window[:, 0] = ~inside
        window[:, 1:] = inside[:, None] * voices / voices.sum(axis=1, keepdims=True)
    return replace(segmentation, chances=chances)
