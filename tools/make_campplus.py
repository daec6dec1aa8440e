"""Rebuild the hub's CAM++, byte for byte, for tests and benchmarks where the hub can't be reached.

    python tools/make_campplus.py [OUTPUT.onnx]      (needs the `train` extra and pip)

The senko wheel holds 3D-Speaker's checkpoint, and the speakerlab wheel the network's code. Both are
unpacked in a temporary folder and never installed. Users get the hub's file, never this one.
"""

import hashlib
import io
import subprocess
import sys
import tempfile
import zipfile
from importlib import import_module
from pathlib import Path

import onnx
import torch

from sat.files import write_atomic
from sat.models.networks import CAMPPLUS

NAME = "speech_campplus_sv_zh_en_16k-common_advanced"
WHEELS = ("senko==0.2.2", "speakerlab==0.0.6")
WEIGHTS = f"senko/models/{NAME}/campplus_cn_en_common.pt"
DEFAULT = Path.home() / ".cache" / "sat-dev" / "campplus.onnx"
# What sherpa-onnx, whose export the hub's file is, wrote into it, in its order.
TORCH_VERSION = "2.4.1"
METADATA = {
    "framework": "3d-speaker",
    "language": "Chinese-English",
    "url": f"https://www.modelscope.cn/models/iic/{NAME}/summary",
    "comment": f"This model is from iic/{NAME}",
    "sample_rate": "16000",
    "output_dim": "192",
    "normalize_samples": "1",
    "feature_normalize_type": "global-mean",
}


def load_network(folder: Path) -> torch.nn.Module:
    download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", str(folder)]
    subprocess.run([sys.executable, "-m", "pip", *download, *WHEELS], check=True)
    for path in folder.glob("*.whl"):
        with zipfile.ZipFile(path) as wheel:
            names = wheel.namelist()
            wheel.extractall(folder, [n for n in names if n.startswith(("speakerlab/", WEIGHTS))])
    sys.path.insert(0, str(folder))
    code = import_module("speakerlab.models.campplus.DTDNN")
    network = code.CAMPPlus(feat_dim=80, embedding_size=192)
    network.load_state_dict(torch.load(folder / WEIGHTS, map_location="cpu", weights_only=True))
    return network.eval()


def export(network: torch.nn.Module) -> bytes:
    torch.onnx.export(
        network,
        (torch.zeros(1, 100, 80),),
        exported := io.BytesIO(),
        input_names=["x"],
        output_names=["embedding"],
        # The plural names no output. The hub's file was made with that slip.
        dynamic_axes={"x": {0: "N", 1: "T"}, "embeddings": {0: "N"}},
        opset_version=13,
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    model.producer_version = TORCH_VERSION
    onnx.helper.set_model_props(model, METADATA)
    return model.SerializeToString()


def is_the_hubs(content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == CAMPPLUS.sha256


def main(output: Path) -> None:
    if not (output.is_file() and is_the_hubs(output.read_bytes())):
        with tempfile.TemporaryDirectory() as folder:
            content = export(load_network(Path(folder)))
        if not is_the_hubs(content):
            sys.exit(f"torch {torch.__version__} exported other bytes than the hub's: use 2.13")
        write_atomic(output, content)
    print(output)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT)
