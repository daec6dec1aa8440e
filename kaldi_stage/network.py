"""ONNX networks, run on one thread so that their results never vary."""

import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, on import.

import numpy as np
import onnxruntime

from kaldi_stage.types import Floats, ModelError

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


def open_session(
    path: Path, device: str = "cpu", arena: bool = True
) -> onnxruntime.InferenceSession:
    """With `arena`, the session keeps the memory of its largest run for the next."""
    if not path.is_file():
        raise ModelError(f"{path}: no such file")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # Failures come back as exceptions.
    options.enable_mem_pattern = False  # It would keep a plan for every length of input.
    options.enable_cpu_mem_arena = arena
    on_gpu = device == "cuda" and CUDA in onnxruntime.get_available_providers()
    try:  # Its own fallback would move to the CPU, and say so on standard output.
        session = onnxruntime.InferenceSession(
            path, options, [CUDA, CPU] if on_gpu else [CPU], enable_fallback=False
        )
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise ModelError(f"{path}: not a usable ONNX model ({_gist(error)})") from error
    if device == "cuda" and CUDA not in session.get_providers():
        raise ModelError(f"{path}: onnxruntime can't run it on a GPU")
    return session


class Network:
    """One input and one output. Safe to call from many threads at once."""

    def __init__(self, path: Path | str, device: str = "cpu") -> None:
        self.path = Path(path)
        self._session = open_session(self.path, device)
        self.input = self._session.get_inputs()[0]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, batch: Floats) -> Floats:
        try:
            return self._session.run(None, {self.input.name: np.asarray(batch, np.float32)})[0]
        except Exception as error:
            cause = f"the network failed on input of shape {list(batch.shape)} ({_gist(error)})"
            raise ModelError(f"{self.path}: {cause}") from error


def _gist(error: Exception) -> str:
    return " ".join(str(error).rsplit(" : ", 1)[-1].split())[:120]
