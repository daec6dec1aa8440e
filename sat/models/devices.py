"""Where a model runs. A GPU counts only if the library that would use it can."""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Literal

from sat import progress
from sat.errors import SatError

Library = Literal["ctranslate2", "onnxruntime", "torch", "llama.cpp"]
Place = Literal["cpu", "cuda"]

DEVICES = ("cpu", "cuda", "auto")
NO_GPU = "no NVIDIA GPU with a working driver was found"
CUBLAS = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"
CUBLAS_WHEEL = "nvidia-cublas-cu12"


def choose(device: str, library: Library) -> Place:
    """Call before any download. `cuda` works or is an error; `auto` falls back to the CPU."""
    if device not in DEVICES:
        raise SatError(f"{device}: not a device; choose from {', '.join(DEVICES)}")
    if device == "cpu":
        return "cpu"
    if _can_use_gpu(library):
        return "cuda"
    if device == "cuda":
        cause = _NEEDS[library][1] if _has_gpu() else NO_GPU
        raise SatError(f"--device cuda: {cause}; or use --device cpu")
    return "cpu"


def for_speaker_networks(device: str) -> Place:
    """They are small, so their staying on the CPU doesn't keep a recogniser off the GPU."""
    if device == "cuda" and _has_gpu() and not _can_use_gpu("onnxruntime"):
        progress.notice(f"A speaker network runs on the CPU, as {_NEEDS['onnxruntime'][1]}")
        return "cpu"
    return choose(device, "onnxruntime")


@cache
def _can_use_gpu(library: Library) -> bool:
    return _NEEDS[library][0]()


def _has_gpu() -> bool:
    import ctranslate2

    return bool(ctranslate2.get_cuda_device_count())  # This asks the driver and nothing else.


def _load_cublas() -> bool:
    """CTranslate2 opens it by name at its first product, and doesn't look where pip puts it."""
    places: list[object] = []
    with suppress(metadata.PackageNotFoundError):
        places += [f.locate() for f in metadata.files(CUBLAS_WHEEL) or () if f.name == CUBLAS]
    if toolkit := os.environ.get("CUDA_PATH"):
        places.append(Path(toolkit, "bin", CUBLAS))
    for place in (*places, CUBLAS):
        with suppress(OSError):
            # On Windows, mode 0 searches PATH for a bare name, as CTranslate2 does.
            ctypes.CDLL(str(place), winmode=0 if place == CUBLAS else None)
            return True
    return False


def _try_ctranslate2() -> bool:
    return _has_gpu() and _load_cublas()


def _try_onnxruntime() -> bool:
    import onnxruntime

    from kaldi_stage.embedding import BUILTIN, Embedder
    from kaldi_stage.network import CUDA
    from kaldi_stage.types import ModelError

    if CUDA not in onnxruntime.get_available_providers():
        return False
    with redirect_stdout(sys.stderr):  # Standard output may be the transcript's.
        onnxruntime.preload_dlls()  # CUDA and cuDNN, where pip puts them
    try:
        Embedder(BUILTIN, "cuda")  # This runs the network once.
    except ModelError:
        return False
    return True


def _try_torch() -> bool:
    import torch

    try:  # A build can see a GPU for which it has no kernels.
        return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").sum())
    except RuntimeError:
        return False


def _try_llama() -> bool:
    import llama_cpp

    return bool(llama_cpp.llama_supports_gpu_offload())


# How to try each library, and what it lacks if that fails although there is a GPU.
_NEEDS: dict[Library, tuple[Callable[[], bool], str]] = {
    "ctranslate2": (
        _try_ctranslate2,
        f"CTranslate2 needs CUDA 12's cuBLAS: run pip install {CUBLAS_WHEEL}",
    ),
    "onnxruntime": (
        _try_onnxruntime,
        "onnxruntime needs its GPU build: run pip uninstall onnxruntime, "
        'then pip install "onnxruntime-gpu[cuda,cudnn]"',
    ),
    "torch": (_try_torch, "PyTorch needs a CUDA build that fits this GPU: see pytorch.org"),
    "llama.cpp": (
        _try_llama,
        "llama-cpp-python needs building for a GPU: reinstall it with CMAKE_ARGS=-DGGML_CUDA=on",
    ),
}
