"""Train, dev and test sets: the user's own folders, or groups that share no speaker."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from sat import progress
from sat.training.corpus import Recording, count

SHARES = {"train": 0.55, "dev": 0.25, "test": 0.2}  # of the duration
FOLDERS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
}

Splits = dict[str, list[Recording]]


@dataclass(frozen=True)
class Summary:
    recordings: tuple[str, ...]
    hours: float
    speakers: int
    turns: int
    overlap: float  # the share of the time with speech in which several people speak


def split(recordings: Sequence[Recording]) -> Splits:
    """A set without a folder of its own is taken from the training recordings."""
    splits: Splits = {name: [] for name in SHARES}
    for recording in recordings:
        splits[FOLDERS.get(recording.name.partition("/")[0].lower(), "train")].append(recording)
    open_sets = ["train", *(name for name in ("dev", "test") if not splits[name])]
    if len(open_sets) == 2 and splits["dev"]:
        open_sets.remove("test")  # The user has split the data, and wants no test.
    splits |= _share_out(_groups(splits["train"]), open_sets)
    seen = _speakers(splits["train"])
    for name in ("dev", "test"):
        if common := seen & _speakers(splits[name]):
            heard = f"{count(len(common), 'speaker')} in an earlier set too"
            progress.notice(f"{name}: has {heard}, so new voices may score worse than this set")
        seen |= _speakers(splits[name])
    return splits


def _speakers(recordings: Sequence[Recording]) -> set[str]:
    return {speaker for recording in recordings for speaker in recording.example.speakers}


def _groups(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """Recordings that a chain of shared speakers connects."""
    joined = DisjointSet(range(len(recordings)))
    first: dict[str, int] = {}
    for index, recording in enumerate(recordings):
        for speaker in recording.example.speakers:
            joined.merge(index, first.setdefault(speaker, index))
    return [[recordings[index] for index in sorted(group)] for group in joined.subsets()]


def _share_out(groups: list[list[Recording]], names: Sequence[str]) -> Splits:
    """Longest first, each group joins the set that is furthest from its share."""

    def seconds(group: Sequence[Recording]) -> float:
        return sum(recording.seconds for recording in group)

    splits: Splits = {name: [] for name in names}
    # The checksum breaks ties, so that neighbours in name order spread over the sets.
    for group in sorted(groups, key=lambda g: (-seconds(g), zlib.crc32(ascii(g[0].name).encode()))):
        splits[min(names, key=lambda name: seconds(splits[name]) / SHARES[name])] += group
    return {name: sorted(own, key=lambda r: r.name) for name, own in splits.items()}


def summarise(recordings: Sequence[Recording]) -> Summary:
    speech = overlap = 0.0
    for recording in recordings:
        edges = np.array([turn[:2] for turn in recording.example.turns]).ravel()
        order = edges.argsort()
        talking, lengths = np.cumsum(1 - 2 * (order % 2))[:-1], np.diff(edges[order])
        speech, overlap = speech + lengths[talking > 0].sum(), overlap + lengths[talking > 1].sum()
    return Summary(
        recordings=tuple(recording.name for recording in recordings),
        hours=sum(recording.seconds for recording in recordings) / 3600,
        speakers=len(_speakers(recordings)),
        turns=sum(len(recording.example.turns) for recording in recordings),
        overlap=float(overlap / speech) if speech else 0.0,
    )
