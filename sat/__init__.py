"""Transcripts that say who said each word. Every name here loads its module on first use."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Both libraries read these once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from sat.errors import SatError
    from sat.scoring.evaluation import evaluate
    from sat.transcript import Transcript, Turn, Word

__all__ = ["SatError", "Transcript", "Turn", "Word", "evaluate"]

_HOMES = {
    "SatError": "errors",
    "Transcript": "transcript",
    "Turn": "transcript",
    "Word": "transcript",
    "evaluate": "scoring.evaluation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sat' has no attribute {name!r}")
    return getattr(import_module(f"sat.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
