"""The diarizer through its real networks."""

import numpy as np
import pytest

from kaldi_stage.backend import stock_backend
from kaldi_stage.diarizer import assign
from kaldi_stage.embedding import BUILTIN, Embedder, same_network
from kaldi_stage.pieces import embed_pieces
from kaldi_stage.segmentation import Segmenter, segment
from kaldi_stage.types import RATE, ModelError
from metrics.der import der
from sat.audio import open_recording
from sat.formats.rttm import read_rttm
from sat.models.networks import segmenter_path


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter(segmenter_path())


@pytest.fixture(scope="module", params=["builtin", "campplus"])
def embedder(request):
    return Embedder(BUILTIN if request.param == "builtin" else request.getfixturevalue("campplus"))


def read(path):
    with open_recording(path) as recording:
        return recording.samples[:]


def diarized(samples, segmenter, embedder):
    segmentation = segment(samples, segmenter)
    pieces = embed_pieces(samples, segmentation, embedder)
    return assign(segmentation, pieces, stock_backend(embedder))


def reference(path):
    (turns,) = read_rttm(path.with_suffix(".rttm")).values()
    return [(turn.start, turn.end, turn.speaker) for turn in turns]


def test_the_example_has_its_two_speakers(example, segmenter, embedder):
    found = diarized(read(example), segmenter, embedder)
    assert found.voices.shape == (2, len(embedder.fingerprint))
    assert der(reference(example), found.turns, collar=0.25).rate < 0.02


def test_a_telephone_call_has_its_two_speakers(shared, segmenter, embedder):
    call = shared / "data" / "mixed" / "bank_call_8k.wav"
    found = diarized(read(call), segmenter, embedder)
    errors = der(reference(call), found.turns)
    assert len(found.voices) == 2
    assert errors.confusion < 0.03 * errors.scored


@pytest.mark.parametrize("length", [0, 100, 12 * RATE])
def test_silence_has_no_speakers(length, segmenter):
    found = diarized(np.zeros(length, np.float32), segmenter, Embedder(BUILTIN))
    assert found.turns == ()
    assert found.activity.shape[1] == len(found.voices) == 0


def test_a_network_is_recognised_and_gets_its_own_plda(embedder):
    assert np.ptp(stock_backend(embedder).plda.psi) > 0.5
    assert same_network(embedder.fingerprint, Embedder(BUILTIN).fingerprint) == (
        embedder.path == BUILTIN
    )


def test_loudness_does_not_change_an_xvector(example, embedder):
    speech = read(example)[RATE : 3 * RATE]
    assert embedder(speech) @ embedder(speech / 30) > 0.99


def test_the_builtin_network_is_under_three_megabytes():
    assert BUILTIN.stat().st_size <= 3_000_000


def test_a_wrong_file_is_named(tmp_path):
    (tmp_path / "text.onnx").write_text("not a model")
    with pytest.raises(ModelError, match=r"text\.onnx: not a usable ONNX model"):
        Embedder(tmp_path / "text.onnx")
    with pytest.raises(ModelError, match="not a speaker network"):
        Embedder(segmenter_path())
    with pytest.raises(ModelError, match=r"builtin\.onnx: the network failed"):
        Segmenter(BUILTIN)
