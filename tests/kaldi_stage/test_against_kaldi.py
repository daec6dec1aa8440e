"""Our numbers beside those of Kaldi's own programs. docs/kaldi.md lists these tolerances."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from kaldi_stage.adaptation.bundle import read_bundle
from kaldi_stage.features import fbank
from kaldi_stage.kaldi import files
from kaldi_stage.kaldi.mfcc import mfcc, read_mfcc_options, sliding_cmn
from kaldi_stage.kaldi.nnet3 import read_layers
from kaldi_stage.kaldi.vad import energy_vad
from kaldi_stage.plda import adapt_plda, train_plda
from kaldi_stage.recipes.classic import pca_scores
from sat.training.kaldi_import import import_kaldi

VOXCELEB = """--sample-frequency=16000
--frame-length=25 # the default
--low-freq=20
--high-freq=7600
--num-mel-bins=30
--num-ceps=30
--snip-edges=false
"""
CALLHOME = "--sample-frequency=8000\n--high-freq=3700\n--num-ceps=23\n--snip-edges=false\n"


@pytest.fixture
def table(tmp_path):
    return lambda name: files.read_table(tmp_path / name)


def test_fbank(kaldi, noisy_speech, write_wav, table):
    write_wav(noisy_speech)
    kaldi("compute-fbank-feats --dither=0 --num-mel-bins=80 scp:wav.scp ark:out.ark")
    assert_allclose(fbank(noisy_speech), table("out.ark")["a"], atol=0.01, rtol=0)


@pytest.mark.parametrize("config", [VOXCELEB, CALLHOME, "--use-energy=false\n--high-freq=-200"])
def test_mfcc(kaldi, noisy_speech, write_wav, table, tmp_path, config):
    (tmp_path / "mfcc.conf").write_text(config)
    options = read_mfcc_options(tmp_path / "mfcc.conf")
    write_wav(noisy_speech, options.sample_frequency)
    kaldi("compute-mfcc-feats --config=mfcc.conf --dither=0 scp:wav.scp ark:out.ark")
    assert_allclose(mfcc(noisy_speech, options), table("out.ark")["a"], atol=0.01, rtol=0)


@pytest.mark.parametrize("frames", [1, 150, 301, 800])
def test_sliding_cmn(kaldi, table, tmp_path, frames):
    features = np.random.default_rng(0).normal(5, 10, (frames, 7)).astype(np.float32)
    files.write_table(tmp_path / "in.ark", {"a": features})
    kaldi("apply-cmvn-sliding --center=true --cmn-window=300 scp:in.scp ark:out.ark")
    assert_allclose(sliding_cmn(features), table("out.ark")["a"], atol=1e-4, rtol=0)


@pytest.mark.parametrize(("context", "proportion"), [(2, 0.12), (0, 0.6), (5, 0.6)])
def test_energy_vad(kaldi, noisy_speech, write_wav, table, context, proportion):
    write_wav(noisy_speech)
    kaldi("compute-mfcc-feats --dither=0 scp:wav.scp ark:in.ark")
    kaldi(
        f"compute-vad --vad-energy-threshold=5.5 --vad-frames-context={context} "
        f"--vad-proportion-threshold={proportion} ark:in.ark ark,t:out.ark"
    )
    voiced = energy_vad(table("in.ark")["a"][:, 0], context=context, proportion=proportion)
    assert 0.2 < voiced.mean() < 0.99
    assert voiced.tolist() == (table("out.ark")["a"] > 0).tolist()


@pytest.fixture
def trained(kaldi, tmp_path):
    """Vectors of 40 unevenly heard speakers, and Kaldi's PLDA of them in the file `plda`."""
    rng = np.random.default_rng(1)
    labels = np.repeat(np.arange(40), rng.integers(1, 12, 40))
    x = (2 * rng.normal(size=(40, 12))[labels] + rng.normal(size=(len(labels), 12))) + 1
    x = (x @ rng.normal(size=(12, 12))).astype(np.float32)
    keys = np.array([f"u{i:03}" for i in range(len(x))])
    files.write_table(tmp_path / "x.ark", dict(zip(keys, x, strict=True)))
    lines = (f"s{s:02} {' '.join(keys[labels == s])}\n" for s in range(40))
    (tmp_path / "spk2utt").write_text("".join(lines))
    (tmp_path / "reco2utt").write_text(f"r {' '.join(keys[:60])}\n")
    kaldi("ivector-compute-plda ark:spk2utt ark:x.ark plda")
    return x, labels, files.read_plda(tmp_path / "plda")


def assert_same_model(ours, theirs):
    for a, b in zip(
        (ours.mean, ours.psi, *ours.covariances()),
        (theirs.mean, theirs.psi, *theirs.covariances()),
        strict=True,
    ):
        assert_allclose(a, b, atol=1e-5 * np.abs(b).max(), rtol=0)


def test_plda_training(trained):
    x, labels, theirs = trained
    assert_same_model(train_plda(x, labels), theirs)


def test_plda_adaptation(kaldi, trained, tmp_path):
    x, _, plda = trained
    shifted = (x[::-1] * np.linspace(0.5, 2, 12) + 3).astype(np.float32)
    files.write_table(tmp_path / "new.ark", {f"u{i}": row for i, row in enumerate(shifted)})
    kaldi("ivector-adapt-plda plda ark:new.ark adapted")
    assert_same_model(adapt_plda(plda, shifted), files.read_plda(tmp_path / "adapted"))


def test_plda_scoring_with_a_model_that_we_wrote(kaldi, trained, tmp_path):
    x, labels, _ = trained
    plda = train_plda(x, labels)
    files.write_plda(tmp_path / "ours", plda)
    trials = (f"u{i:03} u{j:03}\n" for i in range(10) for j in range(20))
    (tmp_path / "trials").write_text("".join(trials))
    kaldi("ivector-plda-scoring ours ark:x.ark ark:x.ark trials scores")
    theirs = np.loadtxt(tmp_path / "scores", usecols=2).reshape(10, 20)
    assert_allclose(plda.score(x[:10], x[:20]), theirs, atol=1e-3, rtol=0)


@pytest.mark.parametrize("energy", [0.1, 0.5, 0.9])
def test_scoring_after_per_recording_pca(kaldi, trained, table, energy):
    x, _, plda = trained
    kaldi(f"ivector-plda-scoring-dense --target-energy={energy} plda ark:reco2utt ark:x.ark ark:s")
    assert_allclose(pca_scores(x[:60], plda, energy), table("s")["r"], atol=1e-3, rtol=0)


def test_kaldi_reads_our_arrays_and_we_read_its_text(kaldi, trained, tmp_path):
    x, _, plda = trained
    files.write_array(tmp_path / "mean.vec", x[0])
    files.write_array(tmp_path / "transform.mat", x[:3])
    kaldi("copy-vector --binary=false mean.vec mean.txt")
    kaldi("copy-matrix --binary=false transform.mat transform.txt")
    kaldi("ivector-copy-plda --binary=false plda plda.txt")
    kaldi("copy-vector scp:x.scp ark,t,scp:text.ark,text.scp")
    assert_allclose(files.read_vector(tmp_path / "mean.txt"), x[0], rtol=1e-5)
    assert_allclose(files.read_matrix(tmp_path / "transform.txt"), x[:3], rtol=1e-5)
    assert_allclose(files.read_plda(tmp_path / "plda.txt").transform, plda.transform, rtol=1e-5)
    assert_allclose(list(files.read_table(tmp_path / "text.scp").values()), x, rtol=1e-5)


def recipe_config(ceps, width, pooled):
    """What the recipes' xconfig expands to. Test mode makes `nnet3-init` draw statistics."""
    lines = [f"input-node name=input dim={ceps}"]

    def add(name, source, kind):
        lines.append(f"component name={name} type={kind}")
        lines.append(f"component-node name={name} component={name} input={source}")
        return name

    def layer(name, source, dim, offsets, out):
        taps = ", ".join(f"Offset({source}, {o})" if o else source for o in offsets)
        affine = f"NaturalGradientAffineComponent input-dim={dim * len(offsets)} output-dim={out}"
        top = add(f"{name}.affine", f"Append({taps})" if len(offsets) > 1 else taps, affine)
        top = add(f"{name}.relu", top, f"RectifiedLinearComponent dim={out}")
        return add(f"{name}.batchnorm", top, f"BatchNormComponent dim={out} test-mode=true")

    top = layer("tdnn1", "input", ceps, [-2, -1, 0, 1, 2], width)
    top = layer("tdnn2", top, width, [-2, 0, 2], width)
    top = layer("tdnn3", top, width, [-3, 0, 3], width)
    top = layer("tdnn4", top, width, [0], width)
    top = layer("tdnn5", top, width, [0], pooled)
    top = add("stats-extraction-0-10000", top, f"StatisticsExtractionComponent input-dim={pooled}")
    pooling = f"input-dim={2 * pooled + 1} left-context=0 right-context=10000 output-stddevs=true"
    top = add("stats-pooling-0-10000", top, f"StatisticsPoolingComponent {pooling}")
    top = layer("tdnn6", f"Round({top}, 1)", 2 * pooled, [0], width)
    top = layer("tdnn7", top, width, [0], width)
    top = add("output.affine", top, f"AffineComponent input-dim={width} output-dim=9")
    top = add("output.log-softmax", top, "LogSoftmaxComponent dim=9")
    return "\n".join([*lines, f"output-node name=output input={top} objective=linear\n"])


@pytest.mark.parametrize(
    ("config", "width", "pooled", "binary", "node"),
    [
        (VOXCELEB, 512, 1500, "true", None),
        (CALLHOME, 512, 1500, "true", "tdnn6.affine"),
        (CALLHOME, 32, 48, "false", "tdnn7.affine"),
    ],
)
def test_xvectors(
    kaldi, noisy_speech, write_wav, table, tmp_path, config, width, pooled, binary, node
):
    (tmp_path / "mfcc.conf").write_text(config)
    options = read_mfcc_options(tmp_path / "mfcc.conf")
    (tmp_path / "nnet.config").write_text(recipe_config(options.num_ceps, width, pooled))
    extract = f"output-node name=output input={node or 'tdnn6.affine'}\n"
    (tmp_path / "extract.config").write_text(extract)
    samples = noisy_speech[: 4 * options.sample_frequency]
    write_wav(samples, options.sample_frequency)
    kaldi(f"nnet3-init --binary={binary} nnet.config final.raw")
    kaldi("nnet3-copy --nnet-config=extract.config final.raw extract.raw")
    kaldi("compute-mfcc-feats --config=mfcc.conf --dither=0 scp:wav.scp ark:mfcc.ark")
    kaldi("apply-cmvn-sliding --center=true --cmn-window=300 ark:mfcc.ark ark:cmn.ark")
    kaldi("nnet3-xvector-compute extract.raw ark:cmn.ark ark:out.ark")
    ours, theirs = sliding_cmn(mfcc(samples, options)), table("out.ark")["a"]
    for layer in read_layers(tmp_path / "final.raw", node):
        ours = layer(ours)
    assert_allclose(ours[0], theirs, atol=1e-4 * np.abs(theirs).max(), rtol=0)


def test_an_imported_bundle_prepares_xvectors_as_kaldi_does(kaldi, kaldi_model, table, tmp_path):
    x = np.random.default_rng(0).normal(size=(5, 16))
    files.write_table(tmp_path / "x.ark", {f"u{i}": row for i, row in enumerate(x)})
    ours = read_bundle(import_kaldi(kaldi_model, tmp_path / "bundle")).backend.normalise(x)
    for folder in ("model/exp/nnet/xvectors", "bundle"):
        kaldi(f"ivector-subtract-global-mean {folder}/mean.vec ark:x.ark ark:centred")
        kaldi(f"transform-vec {folder}/transform.mat ark:centred ark:reduced")
        kaldi("ivector-normalize-length ark:reduced ark:out")
        assert_allclose(ours, list(table("out").values()), atol=1e-5)
