"""From the pieces' speakers back to frames, overlap included, and on to turns."""

from collections.abc import Mapping

import numpy as np

from kaldi_stage.links import sum_over_pieces
from kaldi_stage.pieces import Pieces
from kaldi_stage.segmentation import FRAME_SECONDS, PAIRS, Segmentation, runs
from kaldi_stage.types import Floats, Ints

NEAR = 0.5 / FRAME_SECONDS  # frames: how far a piece speaks for its local speaker
AROUND = 3.0 / FRAME_SECONDS  # and how far it makes its speaker a likelier guess
GUESS = 0.01  # seconds of speech that such a guess is worth
LOCAL_TRUST = 0.6  # the power of those guesses: local speakers get mixed up in overlap
SURE_OF_SPEECH = 0.4  # the most chance of silence in a turn
TURN_PAUSE = 0.4  # seconds; a shorter one doesn't end a turn
FLOOR_PAUSE = 0.95  # nor does this, if nobody else speaks in it
SHORTEST_TURN = 0.15


def speaker_activity(
    segmentation: Segmentation, pieces: Pieces, chances: Floats, pairs: Mapping[int, Floats]
) -> Floats:
    """[frames, speakers], from the pieces' `chances` [pieces, speakers] and the overlaps' `pairs`.

    A piece of one voice decides its own frames. Elsewhere, each local speaker of a window is
    whoever spoke its nearby pieces, and two who overlap can't be the same person.
    """
    activity = np.zeros((segmentation.frames, chances.shape[1]), np.float32)
    solo, solo_chances = pieces.frames[pieces.solo], chances[pieces.solo].astype(np.float32)
    owner = np.full(segmentation.frames, -1, np.int32)
    for index, (start, stop) in enumerate(pieces.frames):
        owner[start:stop] = index
    in_solo = np.append(pieces.solo, False)[owner]
    any_pair = np.ones((chances.shape[1],) * 2, np.float32)
    for span, classes, share in segmentation.windows():
        rest = np.flatnonzero(~in_solo[span])
        frames = rest + span.start
        local = _local_speakers(solo, solo_chances, span, classes, frames) ** LOCAL_TRUST
        for piece in np.unique(owner[frames]).tolist():
            own = owner[frames] == piece
            mixed = _mix(local[:, own], classes[rest[own]], pairs.get(piece, any_pair))
            activity[frames[own]] += mixed * share[rest[own], None]
    activity[in_solo] = chances[owner[in_solo]] * (1 - segmentation.crowd[in_solo, :1])
    return activity


def _local_speakers(
    solo: Ints, chances: Floats, span: slice, classes: Floats, frames: Ints
) -> Floats:
    """[3, frames, speakers]: who each of a window's local speakers may be, not normalised."""
    inside, heard = sum_over_pieces(solo, span, classes[:, 1:4])
    apart = np.maximum(solo[inside, 0] - frames[:, None], frames[:, None] - solo[inside, 1])
    nearness = (1 + np.maximum(apart, 0) / NEAR).astype(np.float32) ** -2  # [frames, inside]
    known = (nearness * heard.T[:, None]) @ chances[inside] * FRAME_SECONDS
    distance = np.abs(solo.mean(axis=1) - (span.start + span.stop) / 2)
    guess = (1 + distance / AROUND) ** -2 @ chances + 1e-9
    return known + (GUESS * guess / guess.sum()).astype(np.float32)


def _mix(local: Floats, classes: Floats, odds: Floats) -> Floats:
    """[frames, speakers]: the speakers' chances, summed over the powerset classes."""
    partner = local @ (odds * (1 - (1 - 1e-6) * np.eye(len(odds), dtype=np.float32)))
    activity = np.einsum("kfs,fk->fs", _shares(local * odds.sum(axis=1)), classes[:, 1:4])
    for index, (a, b) in enumerate(PAIRS):
        pair = _shares(local[a] * partner[b]) + _shares(local[b] * partner[a])
        activity += np.minimum(1, pair) * classes[:, 4 + index, None]
    return activity


def _shares(weights: Floats) -> Floats:
    return weights / (weights.sum(axis=-1, keepdims=True) + 1e-30)


def find_turns(activity: Floats, segmentation: Segmentation) -> list[tuple[float, float, int]]:
    """Give each frame to its likeliest speakers, as many as the segmentation heard."""
    talkers = segmentation.talkers * (segmentation.crowd[:, 0] < SURE_OF_SPEECH)
    first = np.where(talkers > 0, activity.argmax(axis=1), -1)
    second = np.full(len(activity), -1)
    if activity.shape[1] > 1:
        second[talkers > 1] = np.argsort(-activity[talkers > 1], axis=1, kind="stable")[:, 1]
    for start, stop in runs(talkers == 0):  # A speaker keeps the floor through a short silence.
        if start > 0 and stop < len(first) and stop - start < FLOOR_PAUSE / FRAME_SECONDS:
            first[start:stop] = first[stop] if first[start - 1] == first[stop] else -1
    turns = []
    for speaker in range(activity.shape[1]):
        spans = runs((first == speaker) | (second == speaker), TURN_PAUSE / FRAME_SECONDS)
        for start, end in (spans * FRAME_SECONDS).tolist():
            if end - start >= SHORTEST_TURN:
                turns.append((start, end, speaker))
    return sorted(turns)
