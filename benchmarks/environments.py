"""Each peer's own virtual environment, made with uv on first use."""

import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

# Each list is one `uv pip install`.
PEERS = {
    "scorers": [
        ["meeteval==0.4.3", "pyannote.metrics==4.3.0", "word-levenshtein==0.0.3", "tqdm", "numba"],
        # Its metrics need none of the TensorFlow that it asks for.
        ["--no-deps", "diarizationlm==0.1.5"],
    ],
    "sherpa-onnx": [["sherpa-onnx==2.0.4", "numpy"]],
    "senko": [["senko==0.2.2", "kaldi-native-fbank"]],
    "faster-whisper": [["faster-whisper==1.2.1"]],
    "onnx-asr": [["onnx-asr==0.12.0", "onnxruntime"]],
    "openai-whisper": [["openai-whisper==20250625"]],
}
# These borrow the torch that is installed beside sat. uv would fetch 3 GB of CUDA for each.
BORROW_TORCH = ("senko", "openai-whisper")
NEVER_INSTALLED = "torch\ntorchaudio\ntriton\n"


def python(peer: str, home: Path) -> Path:
    """The interpreter of the peer's environment."""
    folder = home / peer
    interpreter, stamp = folder / "bin" / "python", folder / "installed.txt"
    if stamp.exists() and stamp.read_text() == repr(PEERS[peer]):
        return interpreter
    if not shutil.which("uv") or (peer in BORROW_TORCH and not find_spec("torch")):
        raise OSError(f"{peer} needs uv on the PATH{', and torch' * (peer in BORROW_TORCH)}")
    _uv("venv", "--clear", "--python", sys.executable, folder)
    (folder / "excludes.txt").write_text(NEVER_INSTALLED)
    install = "pip", "install", "--python", interpreter, "--excludes", folder / "excludes.txt"
    for arguments in PEERS[peer]:
        _uv(*install, *arguments)
    if peer in BORROW_TORCH:  # A path file's folders are searched after the environment's own.
        [packages] = folder.glob("lib/*/site-packages")
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    stamp.write_text(repr(PEERS[peer]))
    return interpreter


def _uv(*arguments: object) -> None:
    subprocess.run(["uv", "--quiet", *map(str, arguments)], check=True)
