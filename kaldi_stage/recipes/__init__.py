"""The published recipes, which give one speaker to each sliding window and so find no overlap."""

from collections.abc import Callable

import numpy as np

from kaldi_stage.backend import Backend
from kaldi_stage.embedding import SpeakerNetwork, embed_spans
from kaldi_stage.plda import Plda
from kaldi_stage.recipes.classic import Classic, cosine_scores
from kaldi_stage.recipes.spectral import spectral
from kaldi_stage.recipes.windows import Windows, cut_windows, to_diarization
from kaldi_stage.types import (
    ANY_COUNT,
    RATE,
    Diarization,
    Floats,
    Ints,
    Runner,
    Samples,
    SpeakerCount,
    run_in_turn,
)

# From the PLDA's input, the PLDA, the seconds between windows and the count, to labels.
RECIPES: dict[str, Callable[[Floats, Plda, float, SpeakerCount], Ints]] = {
    "classic": Classic(),
    "vbx": Classic(cosine_scores, bias=-0.015),
    "spectral": spectral,
}


def embed_windows(
    samples: Samples, speech: Floats, embedder: SpeakerNetwork, run: Runner = run_in_turn
) -> Windows:
    """`speech` holds disjoint regions, [n, 2] seconds; what lies past the end is dropped."""
    speech = np.minimum(speech, len(samples) / RATE)
    spans = cut_windows(speech[speech[:, 1] - speech[:, 0] >= 0.01])
    edges = np.round(spans * RATE).astype(np.int64)
    return Windows(spans, embed_spans(samples, edges, embedder, run, "embedding windows"))


def cluster_windows(
    windows: Windows, backend: Backend, recipe: str, count: SpeakerCount = ANY_COUNT
) -> Diarization:
    if len(windows.spans) < 2:
        return to_diarization(windows, np.zeros(len(windows.spans), int))
    x = backend.normalise(windows.xvectors.astype(float))
    return to_diarization(windows, RECIPES[recipe](x, backend.plda, windows.hop, count))
