"""Which speakers of different recordings are one person. A wrong link is worse than none."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from kaldi_stage.types import Floats, Ints
from sat.speakers.voices.calibration import Calibration, threshold

NEVER = -1e9  # the score of two who can't be one; it spoils any average that it is part of
_UNNAMED = re.compile(r"(?:speaker|spk)?[ _-]?\d+", re.IGNORECASE)


def is_name(label: str) -> bool:
    """Not a number, nor a diarizer's label such as SPEAKER_00."""
    return not _UNNAMED.fullmatch(label)


def group_voices(
    vectors: Floats, recordings: Sequence[Hashable], labels: Sequence[str], scale: Calibration
) -> Ints:
    """A group for each voice, by average-linkage clustering.

    Two speakers of one recording are never in one group, nor are two who have different names.
    """
    if len(vectors) < 2:
        return np.ones(len(vectors), int)
    scores = scale.scores(vectors, vectors)
    recording = _numbered(recordings)
    name = np.where([*map(is_name, labels)], _numbered([each.casefold() for each in labels]), -1)
    named = name >= 0
    apart = (recording[:, None] == recording) | (named[:, None] & named & (name[:, None] != name))
    bar, top = threshold(len(vectors) - 1), scores.max()
    distances = squareform(top - np.where(apart, NEVER, scores), checks=False)
    return np.asarray(fcluster(linkage(distances, "average"), top - bar, "distance"))


def _numbered(keys: Sequence[Hashable]) -> Ints:
    numbers = {key: number for number, key in enumerate(keys)}
    return np.array([numbers[key] for key in keys])
