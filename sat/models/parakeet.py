"""NVIDIA's Parakeet TDT 0.6B v3 (CC BY 4.0): its files on the hub, and their converted form."""

import shutil
from pathlib import Path

from sat.models import hub, store

REPO = "nvidia/parakeet-tdt-0.6b-v3"
REVISION = "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"
SHA256 = "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11"  # of the weights
VERSION = 3  # of the converted layout and of the adapter in it; each version has its own folder


def converted_home(quantised: bool = True) -> Path:
    precision = "int8" if quantised else "float32"
    return store.root() / f"parakeet-{VERSION}" / f"{precision}@{REVISION[:12]}"


def converted(quantised: bool = True) -> Path:
    """The folder of ONNX files. The first use downloads and converts the model."""

    def fill(folder: Path) -> None:
        from sat.models.parakeet_graphs import convert

        tokenizer = hub.fetch(REPO, "tokenizer.json", revision=REVISION)
        shutil.copyfile(tokenizer, folder / "tokenizer.json")
        weights = hub.fetch(REPO, "model.safetensors", revision=REVISION, sha256=SHA256)
        convert(weights, folder, quantised)

    return store.build_once(converted_home(quantised), fill)
