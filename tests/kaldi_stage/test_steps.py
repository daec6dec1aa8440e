"""Plant an answer in made-up network outputs, and demand it back."""

import numpy as np
import pytest
from scipy import sparse

from kaldi_stage.backend import generic_backend
from kaldi_stage.clustering import Evidence, merge_scores
from kaldi_stage.diarizer import assign
from kaldi_stage.embedding import unit
from kaldi_stage.links import Links, link_pieces
from kaldi_stage.pieces import LONGEST, Pieces, cut_pieces
from kaldi_stage.segmentation import FRAME_SECONDS, WINDOW_FRAMES, Segmentation, runs
from kaldi_stage.types import SpeakerCount
from metrics.der import der

DIM = 64
POWERSET = [(), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2)]


def speaking(turns, seconds):
    active = np.zeros((round(seconds / FRAME_SECONDS), 1 + max(t[2] for t in turns)), bool)
    for start, end, speaker in turns:
        active[round(start / FRAME_SECONDS) : round(end / FRAME_SECONDS), speaker] = True
    return active


def heard(turns, seconds, deaf=False):
    """A segmentation of the turns. A deaf one files everybody under one local speaker."""
    active = speaking(turns, seconds)
    starts = np.linspace(0, len(active) - WINDOW_FRAMES, int(seconds // 5)).astype(int)
    chances = np.full((len(starts), WINDOW_FRAMES, 7), 0.001, np.float32)
    for window, start in zip(chances, starts, strict=True):
        local = {}
        for frame, row in zip(window, active[start:], strict=False):
            who = {local.setdefault(s, 0 if deaf else len(local) % 3) for s in np.flatnonzero(row)}
            frame[POWERSET.index(tuple(sorted(who)))] = 0.994
    return Segmentation(seconds, starts, chances, np.zeros(len(active), np.float32))


def embedded(segmentation, turns):
    rng = np.random.default_rng(0)
    active = speaking(turns, segmentation.duration)
    voices = unit(rng.standard_normal((active.shape[1], DIM)))
    frames, solo = cut_pieces(segmentation)
    mixes = unit(np.array([active[a:b].mean(axis=0) for a, b in frames]) @ voices)
    return Pieces(frames, solo, unit(mixes + 0.8 * unit(rng.standard_normal(mixes.shape))))


def round_table(speakers, rounds):
    turns = [(4.5 * i, 4.5 * i + 4, i % speakers) for i in range(speakers * rounds)]
    return turns, 4.5 * len(turns)


def diarized(turns, seconds, count=SpeakerCount(), deaf=False):  # noqa: B008
    segmentation = heard(turns, seconds, deaf)
    return assign(segmentation, embedded(segmentation, turns), generic_backend(DIM), count)


def test_runs_are_joined_over_short_gaps_only():
    mask = np.array([1, 1, 0, 1, 0, 0, 0, 1], bool)
    assert runs(mask).tolist() == [[0, 2], [3, 4], [7, 8]]
    assert runs(mask, bridge=2).tolist() == [[0, 4], [7, 8]]
    assert runs(np.zeros(3, bool)).shape == (0, 2)


def test_pieces_cover_the_speech_once_and_stop_at_a_change_with_no_pause():
    frames, solo = cut_pieces(heard([(1, 8, 0), (8, 14, 1), (13, 18, 0)], 20))
    assert np.all(frames[1:, 0] == frames[:-1, 1])
    assert frames[[0, -1], [0, 1]] * FRAME_SECONDS == pytest.approx([1, 18], abs=0.02)
    assert np.diff(frames).max() <= LONGEST
    assert np.abs(frames[:, 0] * FRAME_SECONDS - 8).min() < 0.1
    assert frames[~solo].ravel() * FRAME_SECONDS == pytest.approx([13, 14], abs=0.02)


def test_links_tell_one_voice_from_two_within_a_window_only():
    segmentation = heard([(1, 2, 0), (3, 4, 0), (5, 6, 1), (27, 28, 0)], 30)
    links = link_pieces(segmentation, cut_pieces(segmentation)[0])
    same, differ = links.same.toarray(), links.differ.toarray()
    assert same[0, 1] > 0.8 and differ[0, 1] < 0.05
    assert differ[1, 2] > 0.8 and same[1, 2] < 0.05
    assert same[0, 3] == differ[0, 3] == 0


@pytest.mark.parametrize(("speakers", "rounds"), [(1, 40), (2, 3), (2, 100), (9, 2), (36, 3)])
def test_the_count_is_found(speakers, rounds):
    turns, seconds = round_table(speakers, rounds)
    found = diarized(turns, seconds)
    assert found.activity.shape[1] == speakers
    errors = der(turns, found.turns)  # A lone speaker's turn runs on through the pauses.
    assert errors.missed + errors.confusion < 0.01 * errors.scored


def test_voices_that_the_segmentation_took_for_one_are_told_apart():
    turns, seconds = round_table(2, 12)
    assert der(turns, diarized(turns, seconds, deaf=True).turns).rate < 0.01


def test_overlap_goes_to_both_speakers():
    turns, seconds = round_table(3, 6)
    turns.append((37, 38.5, 0))  # inside a turn of speaker 2
    found = diarized(turns, seconds)
    assert {speaker for start, end, speaker in found.turns if start < 37.5 < end} == {0, 2}


@pytest.mark.parametrize("asked", [1, 2, 5, 14])
def test_a_count_is_obeyed(asked):
    found = diarized(*round_table(3, 5), SpeakerCount(asked, asked))
    assert {speaker for _, _, speaker in found.turns} == set(range(asked))


@pytest.mark.parametrize("count", [SpeakerCount(3, 3), SpeakerCount(2), SpeakerCount(1, 4)])
def test_a_hint_that_the_found_count_meets_changes_nothing(count):
    table = round_table(3, 5)
    assert diarized(*table, count).turns == diarized(*table).turns


def test_both_voices_of_an_overlap_are_read_from_its_xvector():
    """Neither of the two speaks within a window of it, so the segmentation knows nothing."""
    turns, seconds = round_table(4, 4)
    turns += [(seconds + 12, seconds + 14, speaker) for speaker in (0, 2)]
    found = diarized(turns, seconds + 16)
    assert {speaker for start, _, speaker in found.turns if start > seconds} == {0, 2}


def test_two_quiet_speakers_are_no_likelier_to_merge_the_longer_a_third_talks():
    def score(long_pieces):
        chances = np.eye(3)[np.repeat([0, 1, 2], [5, 5, long_pieces])]
        none = sparse.csr_array((len(chances), len(chances)))
        seconds = np.full(len(chances), 2.0)
        return merge_scores(Evidence(chances, np.ones(3), seconds, Links(none, none)), chances, 0)

    assert score(1000)[0, 1] == pytest.approx(score(100)[0, 1])
    assert score(1000)[0, 2] > score(100)[0, 2]
