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
