import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from kaldi_stage.backend import generic_backend
from kaldi_stage.kaldi.vad import find_speech
from kaldi_stage.plda import interpolate_plda, train_plda
from kaldi_stage.recipes import RECIPES, classic, cluster_windows
from kaldi_stage.recipes.hmm import forward_backward
from kaldi_stage.recipes.windows import Windows, cut_windows, join_windows
from kaldi_stage.types import RATE, SpeakerCount
from metrics.der import der
from sat.formats.rttm import read_rttm
from sat.speakers.xvectors import diarize_xvectors

DIM = 64


def planted(speakers, turns=12):
    """Windows of turns that go round the speakers, and the truth."""
    rng = np.random.default_rng(speakers)
    truth = [(10.0 * i, 10.0 * i + 9, i % speakers) for i in range(turns)]
    spans = cut_windows(np.array([turn[:2] for turn in truth]))
    voices = rng.normal(size=(speakers, DIM))[(spans[:, 0] // 10).astype(int) % speakers]
    return Windows(spans, voices + rng.normal(size=voices.shape)), truth


def test_buts_example_is_reproduced(shared):
    folder = shared / "golden" / "vbx"
    found = diarize_xvectors(folder / "ES2005a.ark", folder / "ES2005a.seg", folder)["ES2005a"]
    reference, expected = (
        [(t.start, t.end, t.speaker) for t in read_rttm(folder / name)["ES2005a"]]
        for name in ("reference.rttm", "expected.rttm")
    )
    assert len(found.voices) == 5
    assert round(100 * der(reference, found.turns, collar=0.25, skip_overlap=True).rate, 2) == 7.06
    assert der(expected, found.turns).rate < 1e-6


@pytest.mark.parametrize("speakers", [1, 2, 4])
@pytest.mark.parametrize("recipe", RECIPES)
def test_planted_speakers_come_back(recipe, speakers):
    windows, truth = planted(speakers)
    assert list(cluster_windows(windows, generic_backend(DIM), recipe).turns) == truth


@pytest.mark.parametrize(("least", "most"), [(2, 2), (6, 6), (1, 3), (5, 9)])
@pytest.mark.parametrize("recipe", RECIPES)
def test_bounds_on_the_count_are_kept(recipe, least, most):
    found = cluster_windows(planted(4)[0], generic_backend(DIM), recipe, SpeakerCount(least, most))
    assert least <= len({speaker for _, _, speaker in found.turns}) <= most


@pytest.mark.parametrize("rows", [0, 1, 2, 3])
@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.filterwarnings("error")
def test_a_few_identical_windows_are_one_speaker_at_most(recipe, rows):
    windows = Windows(planted(1)[0].spans[:rows], np.ones((rows, DIM)))
    assert len(cluster_windows(windows, generic_backend(DIM), recipe).voices) == min(rows, 1)


def test_a_long_recording_is_clustered_from_a_sample(monkeypatch):
    monkeypatch.setattr(classic, "MOST_ROWS", 40)
    windows, truth = planted(3)
    assert list(cluster_windows(windows, generic_backend(DIM), "classic").turns) == truth


def test_windows_cover_speech_and_split_in_the_middle():
    spans = cut_windows(np.array([[1, 4.2], [6, 6.4]]))
    assert_allclose(spans, [[1, 2.5], [1.75, 3.25], [2.5, 4], [2.7, 4.2], [6, 6.4]])
    turns = join_windows(spans, np.array([0, 0, 1, 1, 1]))
    assert_allclose(turns, [(1, 2.875, 0), (2.875, 4.2, 1), (6, 6.4, 1)])


def test_forward_backward_agrees_with_counting_every_path():
    scores, prior = np.random.default_rng(0).normal(size=(4, 3)), np.array([0.5, 0.3, 0.2])
    steps, expected = 0.8 * np.eye(3) + 0.2 * prior, np.zeros((4, 3))
    for path in itertools.product(range(3), repeat=4):
        weight = prior[path[0]] * steps[path[:-1], path[1:]].prod()
        expected[range(4), path] += weight * np.exp(scores[range(4), path].sum())
    assert_allclose(forward_backward(scores, prior, 0.8)[0], expected / expected[0].sum(), 1e-5)


def test_the_energy_vad_finds_bursts_across_its_blocks():
    samples = np.random.default_rng(0).normal(0, 1e-4, 70 * RATE).astype(np.float32)
    samples[: 20 * RATE] = 0
    for start, end in ((30, 32), (32.2, 33), (58, 62), (65, 65.1)):
        samples[round(start * RATE) : round(end * RATE)] *= 1000
    assert_allclose(find_speech(samples), [[30, 33], [58, 62]], atol=0.06)
    assert len(find_speech(np.zeros(RATE, np.float32))) == len(find_speech(samples[:9])) == 0


def test_plda_finds_planted_variances_and_interpolates():
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(2000), 5)
    x = (rng.normal(size=(2000, 3)) * [3, 2, 1])[labels] + rng.normal(size=(len(labels), 3))
    plda = train_plda(x @ rng.normal(size=(3, 3)), labels)
    assert_allclose(plda.psi, [9, 4, 1], rtol=0.1)
    middle = interpolate_plda(train_plda(x, labels), train_plda(3 * x, labels), 0.25)
    assert_allclose(middle.covariances()[1], 3 * np.eye(3), atol=0.15)
