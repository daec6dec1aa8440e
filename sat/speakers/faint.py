"""Speech so far below the rest that the segmentation took it for silence, brought up to level.

The network scales each window by its loudest voice, so somebody 40 dB down is heard only alone.
"""

import numpy as np

from kaldi_stage.segmentation import (
    FRAME_SAMPLES,
    FRAME_SECONDS,
    WINDOW_FRAMES,
    WINDOW_SAMPLES,
    Segmentation,
    Segmenter,
    runs,
)
from kaldi_stage.types import Floats, Ints, Runner, Samples
from sat.audio.mixing import Blend

EDGE = round(0.15 / FRAME_SECONDS)  # frames beside known speech that may hold its echo
SHORTEST = round(0.4 / FRAME_SECONDS)
FAINT = (25.0, 60.0)  # dB below the known speech
SWING = 12.0  # dB; speech rises and falls by more than this, and steady noise doesn't
HEADROOM = 6.0  # dB below the known speech at which faint speech is put
SURE = 0.9  # that a frame holds speech
LEAST_SECONDS = 2.0  # in one stretch at least, before anything is changed


def raise_faint_speech(
    samples: Samples, segmentation: Segmentation, segmenter: Segmenter, run: Runner
) -> Samples | None:
    """The samples with such speech made louder, or None if there is none."""
    spans, gains = _candidates(segmentation)
    if not len(spans):
        return None
    by_frame = np.ones(segmentation.frames, np.float32)
    for (start, stop), gain in zip(spans, gains, strict=True):
        by_frame[start:stop] = gain
    frames = np.concatenate([np.arange(*span) for span in spans])

    def listen(window: Ints) -> Floats:
        parts = np.split(window, np.flatnonzero(np.diff(window) > 1) + 1)
        sound = [
            samples[part[0] * FRAME_SAMPLES : (part[-1] + 1) * FRAME_SAMPLES] * by_frame[part[0]]
            for part in parts
        ]
        return (
            1
            - segmenter(np.resize(np.concatenate(sound), (1, WINDOW_SAMPLES)))[0, : len(window), 0]
        )

    windows = np.split(frames, range(WINDOW_FRAMES, len(frames), WINDOW_FRAMES))
    spoken = np.zeros(segmentation.frames, bool)
    spoken[frames] = np.concatenate(list(run("faint speech", listen, windows))) > SURE
    found = np.array([spoken[start:stop].sum() for start, stop in spans])
    if found.max() * FRAME_SECONDS < LEAST_SECONDS:
        return None
    for start, stop in spans[found < SHORTEST / 2]:
        by_frame[start:stop] = 1
    return Blend([samples], by_frame[:, None], FRAME_SAMPLES, len(samples))


def _candidates(segmentation: Segmentation) -> tuple[Ints, Floats]:
    """[n, 2] frames of faint, varying sound between the speech, and the gain that each needs."""
    level, silent = segmentation.level, segmentation.talkers == 0
    spans, gains = [], []
    usual = np.percentile(level[~silent], 90) if not silent.all() else np.nan
    for start, stop in runs(silent) + np.array([EDGE, -EDGE]):
        if stop - start >= SHORTEST:
            low, high = np.percentile(level[start:stop], [10, 90])
            lively = (level[start:stop] > max(high - SWING, low + SWING / 2)).sum() >= SHORTEST
            if lively and high - low > SWING and FAINT[0] < usual - high < FAINT[1]:
                spans.append((start, stop))
                gains.append(
                    10
                    ** (
                        min(usual - HEADROOM - high, usual + HEADROOM - level[start:stop].max())
                        / 20
                    )
                )
    return np.array(spans, int).reshape(-1, 2), np.array(gains).clip(min=1)
