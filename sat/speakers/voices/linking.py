"""Which speakers of different recordings are one person. A wrong link is worse than none."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from kaldi_stage.types import Floats, Ints
from sat.speakers.voices.calibration import Calibration, threshold

NEVER = -1e9  # the score of two who can't be one; it spoils any average that it is part of
FEWEST_RIVALS = 30  # The bar is as for this many voices at least, since a few prove little.
LOWEST_BAR = 2.5
PRIOR_PAIRS = 2  # the weight of the calibration against the strangers who are heard
_UNNAMED = re.compile(r"(?:speaker|spk)?[ _-]?\d+", re.IGNORECASE)


def is_name(label: str) -> bool:
    """Not a number, nor a diarizer's label such as SPEAKER_00."""
    return not _UNNAMED.fullmatch(label)


def group_voices(
    vectors: Floats, recordings: Sequence[Hashable], labels: Sequence[str], scale: Calibration
) -> Ints:
    """A group for each voice, by average-linkage clustering.

    Two speakers of one recording are never in one group, nor are two who have different names.
    A first cut shows how alike strangers are in these recordings, and that sets the second.
    """
    if len(vectors) < 2:
        return np.ones(len(vectors), int)
    scores = scale.scores(vectors, vectors)
    recording = _numbered(recordings)
    name = np.where([*map(is_name, labels)], _numbered([each.casefold() for each in labels]), -1)
    named = name >= 0
    apart = (recording[:, None] == recording) | (named[:, None] & named & (name[:, None] != name))
    top = scores.max()
    distances = squareform(top - np.where(apart, NEVER, scores), checks=False)
    tree, bar = linkage(distances, "average"), threshold(max(len(vectors), FEWEST_RIVALS))
    first = fcluster(tree, top - bar, "distance")
    mean, deviation = _strangers(scores[np.triu(first[:, None] != first)])
    return np.asarray(fcluster(tree, top - max(mean + bar * deviation, LOWEST_BAR), "distance"))


def _strangers(scores: Floats) -> tuple[float, float]:
    """The mean and deviation of strangers' scores here. The calibration's are 0 and 1.

    Both are robust estimates, since the first cut leaves some true pairs among the strangers.
    """
    if not len(scores):
        return 0.0, 1.0
    mean = np.median(scores) * len(scores) / (len(scores) + PRIOR_PAIRS)
    lower, upper = np.percentile(scores, [25, 75])
    return float(mean), max(1.0, float(upper - lower) / 1.349)  # a normal curve's quartiles


def _numbered(keys: Sequence[Hashable]) -> Ints:
    numbers = {key: number for number, key in enumerate(keys)}
    return np.array([numbers[key] for key in keys])
