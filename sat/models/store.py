"""The folder for what is derived from the hub's files, such as converted Whisper models."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path


def root() -> Path:
    return Path(os.environ.get("SAT_MODELS") or user_cache_path("sat") / "models")


def build_once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Make `folder` with `fill` unless it exists. It appears complete or not at all."""
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.is_dir():
            return folder
        draft = Path(f"{folder}.partial")
        shutil.rmtree(draft, ignore_errors=True)  # left by a process that was killed
        draft.mkdir()
        try:
            fill(draft)
            for path in draft.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder
