"""Swap a pinned network's file for its faster graph, which is built on first use."""

import hashlib
from importlib import import_module
from pathlib import Path

from sat.models import store
from sat.models.networks import CAMPPLUS, SEGMENTATION

FOLDER = "diarizer-2"  # Raise the number whenever this package writes other graphs.
BUILDERS = {SEGMENTATION.sha256: "pyannet", CAMPPLUS.sha256: "campplus"}


def fastest(path: Path, device: str = "cpu") -> Path:
    """Any other file runs as it is. So do these on a GPU, or where the store can't be written."""
    try:
        with path.open("rb") as file:
            name = BUILDERS.get(hashlib.file_digest(file, "sha256").hexdigest())
        if name is None or device == "cuda":
            return path

        def build(folder: Path) -> None:
            import_module(f"{__name__}.{name}").rebuild(path, folder / "network.onnx")

        return store.build_once(store.root() / FOLDER / name, build) / "network.onnx"
    except OSError:
        return path
