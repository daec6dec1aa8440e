import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

from kaldi_stage.adaptation.bundle import read_bundle, write_bundle
from kaldi_stage.kaldi import files
from kaldi_stage.types import ModelError
from sat import SatError
from sat.formats.speech import read_speech
from sat.speakers.networks import load_speaker_models
from sat.training.kaldi_import import import_kaldi

TABLE = {"a-1": np.arange(3.0), "b-2": np.arange(6.0).reshape(2, 3)}


def test_an_archive_and_its_script_survive_a_move(tmp_path):
    (tmp_path / "here").mkdir()
    files.write_table(tmp_path / "here" / "x.ark", TABLE)
    (tmp_path / "here").rename(tmp_path / "there")
    for name in ("x.ark", "x.scp"):
        table = files.read_table(tmp_path / "there" / name)
        assert {k: v.tolist() for k, v in table.items()} == {
            k: v.tolist() for k, v in TABLE.items()
        }


def test_an_archive_cut_anywhere_is_refused_or_loses_whole_entries(tmp_path):
    files.write_table(path := tmp_path / "x.ark", TABLE)
    data, read = path.read_bytes(), []
    for size in range(1, len(data)):
        path.write_bytes(data[:size])
        try:
            read.append(list(files.read_table(path)))
        except ModelError as error:
            assert str(error).startswith(f"{path}: ")
    assert read == [["a-1"]]


@pytest.mark.parametrize(
    ("name", "content", "read", "cause"),
    [
        ("x.scp", "a gunzip -c x.gz |\n", files.read_table, "commands are never run"),
        ("x.scp", "a gone.ark:12\n", files.read_table, "gone.ark, which is not there"),
        ("x.ark", "a [ 1 nan ]\n", files.read_table, "NaN"),
        ("segments", "a r 0 1\nb r 2\n", files.read_segments, "line 2 is not"),
        ("segments", "a r 3 1\n", files.read_segments, "line 1 runs from 3 to 1"),
        ("plda", "[ 1 2 ]", files.read_plda, "<Plda> is missing"),
        ("mean.vec", "[\n1 2\n3 4 ]", files.read_vector, "matrix"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, read, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(ModelError, match=f"{name}: .*{cause}"):
        read(tmp_path / name)


def test_an_imported_model_needs_nothing_but_its_bundle(kaldi_model, noisy_speech, tmp_path):
    bundle = import_kaldi(kaldi_model, tmp_path / "bundle")
    shutil.rmtree(kaldi_model)
    models = load_speaker_models(backend=bundle)
    xvectors = np.stack(
        [models.embedder(noisy_speech[16_000:][:size]) for size in (1, 900, 48_000)]
    )
    assert models.backend.project(xvectors).shape == (3, 8)
    assert np.isfinite(xvectors).all()
    with pytest.raises(SatError, match="made for the speaker network nnet3, not builtin"):
        load_speaker_models("builtin", bundle)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("conf/mfcc.conf", "=23", "=13", "13 cepstra are not the input"),
        ("conf/mfcc.conf", "--snip-edges=false", "--window-type=hamming", "not supported"),
        ("exp/nnet/final.raw", "RectifiedLinear", "Tanh", "relu is a TanhComponent"),
        ("exp/nnet/final.raw", "input=relu", "input=Sum(relu, tdnn1)", "only a chain"),
        ("exp/nnet/final.raw", "</Nnet3>", "", "ends too soon"),
        ("exp/nnet/extract.config", "tdnn6.affine", "relu", "no statistics pooling"),
        ("exp/nnet/extract.config", "tdnn6.affine", "pool", "x-vectors of 16 numbers"),
    ],
)
def test_a_model_that_would_run_wrongly_is_refused(kaldi_model, tmp_path, name, old, new, cause):
    (kaldi_model / name).write_text((kaldi_model / name).read_text().replace(old, new))
    with pytest.raises(SatError, match=cause):
        import_kaldi(kaldi_model, tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_of_two_pldas_one_must_be_named(kaldi_model, tmp_path):
    other = shutil.copytree(kaldi_model / "exp/nnet/xvectors", kaldi_model / "exp/other")
    with pytest.raises(SatError, match="name one with --plda"):
        import_kaldi(kaldi_model, tmp_path / "bundle")
    assert (
        read_bundle(import_kaldi(kaldi_model, tmp_path / "bundle", plda=other)).network == "nnet3"
    )


def test_a_bundle_never_replaces_other_files(kaldi_model):
    before = (kaldi_model / "exp/nnet/xvectors/plda").read_bytes()
    with pytest.raises(SatError, match="has other files"):
        import_kaldi(kaldi_model, kaldi_model / "exp/nnet/xvectors")
    assert (kaldi_model / "exp/nnet/xvectors/plda").read_bytes() == before


def test_a_bundle_brings_its_own_network_and_refuses_another(tmp_path, campplus):
    stock = load_speaker_models("builtin")
    write_bundle(tmp_path / "b", stock.backend, stock.embedder, stock.name)
    loaded = load_speaker_models("auto", tmp_path / "b")
    x = stock.embedder.fingerprint
    assert (loaded.name, loaded.backend.tuning) == ("builtin", stock.backend.tuning)
    assert_allclose(loaded.backend.project(x), stock.backend.project(x), atol=1e-4)
    with pytest.raises(SatError, match=r"made for the speaker network builtin, not campplus\.onnx"):
        load_speaker_models(campplus, tmp_path / "b")


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 2}, "newer sat"), ({"tuning": {"x": 1}}, "missing or wrong"), (None, "manifest")],
)
def test_a_newer_or_damaged_bundle_is_refused(kaldi_model, tmp_path, change, cause):
    path = import_kaldi(kaldi_model, tmp_path / "bundle") / "bundle.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change) if change else "{")
    with pytest.raises(SatError, match=cause):
        load_speaker_models(backend=path.parent)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.lab", "0.5 2 sp\n2 4 sil\n4 6.5 sp\n"),
        ("a.txt", "4\t5\t\n0.5\t2\t\n4.5\t6.5\t\n"),
        ("a.csv", "start,end,speaker\r\n0.5,2,Guest 1\r\n,,\r\n4,6.5,Host\r\n"),
        ("a.uem", "a 1 0.5 2\nb 1 0 9\na 1 4 6.5\n"),
        ("segments", "a-1 a 0.5 2\nb-1 b 0 9\na-2 a 4 6.5\n"),
        ("a.rttm", "SPEAKER a 1 0.5 1.5 <NA> <NA> x\nSPEAKER a 1 4 2.5 <NA> <NA> y\n"),
    ],
)
def test_speech_regions_in_every_form(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_speech(tmp_path / name, "a").tolist() == [[0.5, 2], [4, 6.5]]


def test_one_recordings_speech_is_not_applied_to_another(tmp_path):
    (tmp_path / "a.uem").write_text("a 1 0 2\n")
    with pytest.raises(SatError, match="names no recording b"):
        read_speech(tmp_path / "a.uem", "b", exact=True)
