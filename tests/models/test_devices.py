"""The choice of a device. A driver that counts a GPU is injected; every library is the real one."""

import ctranslate2
import numpy as np
import pytest

import sat
from kaldi_stage.embedding import BUILTIN, Embedder
from kaldi_stage.types import ModelError
from sat import SatError
from sat.models import devices
from sat.words.whisper.engines import load_engine

GPUS = ctranslate2.get_cuda_device_count()
on_a_cpu = pytest.mark.skipif(GPUS > 0, reason="needs a machine with no GPU")


@pytest.fixture(autouse=True)
def forget():
    devices._can_use_gpu.cache_clear()
    yield
    devices._can_use_gpu.cache_clear()


@pytest.fixture
def driver(monkeypatch):
    """What a machine with NVIDIA's driver and no CUDA libraries looks like."""
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(devices, "CUBLAS", "libcublas-that-is-absent.so.12")


@on_a_cpu
@pytest.mark.parametrize("library", ["ctranslate2", "onnxruntime"])
def test_with_no_gpu_auto_is_the_cpu_and_cuda_is_an_error(library):
    assert devices.choose("auto", library) == "cpu"
    with pytest.raises(SatError, match="no NVIDIA GPU"):
        devices.choose("cuda", library)


@on_a_cpu
def test_a_driver_without_cublas_is_told_what_to_install_before_any_download(driver, mock_hub):
    assert devices.choose("auto", "ctranslate2") == "cpu"
    with pytest.raises(SatError, match="pip install nvidia-cublas-cu12"):
        load_engine("tiny", device="cuda")
    assert mock_hub.requests == []


@on_a_cpu
def test_a_gpu_that_fails_with_the_model_leaves_auto_on_the_cpu(driver, monkeypatch, notices):
    monkeypatch.setattr(devices, "_load_cublas", lambda: True)
    with pytest.raises(SatError, match="can't run on the GPU"):
        load_engine("tiny", device="cuda")
    assert load_engine("tiny", device="auto").encode(np.zeros((80, 3000), np.float32)).any()
    assert notices[-1].endswith("so the CPU is used")


@on_a_cpu
def test_a_speaker_network_never_moves_to_the_cpu_in_silence(driver, notices):
    with pytest.raises(ModelError, match="can't run it on a GPU"):
        Embedder(BUILTIN, "cuda")
    assert (devices.for_speaker_networks("auto"), notices) == ("cpu", [])
    assert devices.for_speaker_networks("cuda") == "cpu"
    assert "onnxruntime-gpu" in notices[0]


@on_a_cpu
def test_diarizing_on_cuda_says_what_to_install_before_any_download(driver, mock_hub, example):
    with pytest.raises(SatError, match="onnxruntime-gpu"):
        sat.diarize(example, device="cuda")
    assert mock_hub.requests == []


@on_a_cpu
def test_auto_diarizes_on_the_cpu_when_the_gpu_cant_be_used(driver, clip):
    assert len(sat.diarize(clip("a.wav"), embedder="builtin", device="auto").speakers) == 2


@pytest.mark.skipif(not GPUS, reason="needs a GPU")
def test_a_gpu_hears_the_interview(example):
    heard = sat.transcribe(example, model="tiny", embedder="builtin", device="cuda", state=False)
    assert "keeping bees" in heard.text
