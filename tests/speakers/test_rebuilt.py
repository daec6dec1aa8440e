"""The faster graphs against the published ones."""

import numpy as np
import pytest

from kaldi_stage.embedding import BUILTIN, Embedder
from kaldi_stage.segmentation import Segmenter, segment
from kaldi_stage.types import RATE
from sat.audio import open_recording
from sat.models.networks import segmenter_path
from sat.speakers.rebuilt import fastest


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("SAT_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture(scope="module")
def speech(example):
    with open_recording(example) as recording:
        return recording.samples[: 14 * RATE]


def test_campplus_gives_the_same_xvectors_at_any_length(campplus, speech, store):
    """So voices and back-ends that were stored with either graph suit the other."""
    published, rebuilt = Embedder(campplus), Embedder(fastest(campplus))
    assert rebuilt.path.is_relative_to(store)
    for seconds in (0.1, 0.73, 2.015, 2.035, 4.5):  # Its context changes every 2 s.
        piece = speech[RATE : round((1 + seconds) * RATE)]
        assert rebuilt(piece) == pytest.approx(published(piece), abs=1e-4)


def test_the_segmentation_hears_the_same_speech(speech, store):
    path = fastest(segmenter_path())
    assert path.is_relative_to(store)
    published, rebuilt = (segment(speech, Segmenter(p)) for p in (segmenter_path(), path))
    assert np.mean(published.talkers != rebuilt.talkers) < 0.005


def test_other_networks_and_gpus_get_the_file_itself():
    assert fastest(BUILTIN) == BUILTIN
    assert fastest(segmenter_path(), "cuda") == segmenter_path()


def test_a_store_that_cannot_be_written_costs_only_speed(store):
    store.write_text("a file, where the folder should be")
    assert fastest(segmenter_path()) == segmenter_path()
