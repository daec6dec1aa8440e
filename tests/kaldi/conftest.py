import shutil
import subprocess
import wave

import numpy as np
import pytest


@pytest.fixture
def kaldi(tmp_path):
    """Runs one of Kaldi's programs in the test's folder."""
    if not shutil.which("nnet3-xvector-compute"):
        pytest.skip("needs Kaldi's programs on PATH")

    def run(command):
        done = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return run


@pytest.fixture(scope="session")
def speech(example):
    """The example's first 8 s over faint noise, in whole 16-bit steps."""
    from sat.audio import open_recording

    with open_recording(example) as recording:
        samples = recording.samples[:128_037]
    noise = np.random.default_rng(0).normal(0, 4, len(samples))
    return (np.round(samples * 30_000 + noise) / 32768).astype(np.float32)


@pytest.fixture
def write_wav(tmp_path):
    def write(samples, rate=16_000):
        with wave.open(str(tmp_path / "a.wav"), "wb") as file:
            file.setparams((1, 2, rate, 0, "NONE", ""))
            file.writeframes(np.round(samples * 32768).astype("<i2").tobytes())
        (tmp_path / "wav.scp").write_text("a a.wav\n")

    return write


@pytest.fixture
def kaldi_model(tmp_path):
    """A small 8 kHz model, laid out like the published ones, in Kaldi's text form."""
    rng = np.random.default_rng(0)

    def text(array):
        rows = "\n".join(" ".join(map(str, row)) for row in np.atleast_2d(array))
        return f" [\n{rows} ]\n" if array.ndim == 2 else f" [ {rows} ]\n"

    def affine(rows, columns):
        weights, bias = rng.normal(size=(rows, columns)) / 9, rng.normal(size=rows)
        return "AffineComponent", f"<LinearParams> {text(weights)}<BiasParams> {text(bias)}"

    pooling = "<InputPeriod> 1 <NumLogCountFeatures> 0 <OutputStddevs> T <VarianceFloor> 1e-10 "
    layers = {
        "tdnn1": ("Append(Offset(input, -2), input, Offset(input, 2))", *affine(32, 69)),
        "relu": ("tdnn1", "RectifiedLinearComponent", ""),
        "sums": ("relu", "StatisticsExtractionComponent", ""),
        "pool": ("sums", "StatisticsPoolingComponent", pooling),
        "tdnn6.affine": ("Round(pool, 1)", *affine(16, 64)),
        "softmax": ("tdnn6.affine", "LogSoftmaxComponent", ""),
    }
    nodes = (f"component-node name={k} component={k} input={v[0]}\n" for k, v in layers.items())
    parts = (f"<ComponentName> {k} <{v[1]}> {v[2]}</{v[1]}> \n" for k, v in layers.items())
    contents = {
        "conf/mfcc.conf": "--sample-frequency=8000\n--num-ceps=23\n--snip-edges=false\n",
        "exp/nnet/final.raw": f"<Nnet3> \ninput-node name=input dim=23\n{''.join(nodes)}"
        f"output-node name=output input=softmax\n\n<NumComponents> 6 \n{''.join(parts)}</Nnet3> ",
        "exp/nnet/extract.config": "output-node name=output input=tdnn6.affine\n",
        "exp/nnet/xvectors/mean.vec": text(rng.normal(size=16)),
        "exp/nnet/xvectors/transform.mat": text(rng.normal(size=(8, 17))),
        "exp/nnet/xvectors/plda": f"<Plda> {text(np.zeros(8))}{text(np.eye(8))}"
        f"{text(np.arange(8.0, 0, -1))}</Plda> ",
    }
    for name, content in contents.items():
        (tmp_path / "model" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "model" / name).write_text(content)
    return tmp_path / "model"
