"""Transcripts that say who said each word. Every name here loads its module on first use."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Both libraries read these once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from sat.api import Pipeline, attribute, diarize, transcribe
    from sat.errors import SatError
    from sat.formats.native import load
    from sat.kaldi import import_kaldi
    from sat.options import Options
    from sat.refiner_training import train_refiner
    from sat.refining import RefineOptions, Refiner, refine
    from sat.scoring.evaluation import evaluate
    from sat.training.trainer import train_backend
    from sat.transcript import Run, Source, Transcript, Turn, Word
    from sat.voices.enrolment import enroll
    from sat.voices.store import list_voices, remove_voices

__all__ = [
    "Options",
    "Pipeline",
    "RefineOptions",
    "Refiner",
    "Run",
    "SatError",
    "Source",
    "Transcript",
    "Turn",
    "Word",
    "attribute",
    "diarize",
    "enroll",
    "evaluate",
    "import_kaldi",
    "list_voices",
    "load",
    "refine",
    "remove_voices",
    "train_backend",
    "train_refiner",
    "transcribe",
]

_HOMES = {
    "Options": "options",
    "Pipeline": "api",
    "RefineOptions": "refining",
    "Refiner": "refining",
    "Run": "transcript",
    "SatError": "errors",
    "Source": "transcript",
    "Transcript": "transcript",
    "Turn": "transcript",
    "Word": "transcript",
    "attribute": "api",
    "diarize": "api",
    "enroll": "voices.enrolment",
    "evaluate": "scoring.evaluation",
    "import_kaldi": "kaldi",
    "list_voices": "voices.store",
    "load": "formats.native",
    "refine": "refining",
    "remove_voices": "voices.store",
    "train_backend": "training.trainer",
    "train_refiner": "refiner_training",
    "transcribe": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sat' has no attribute {name!r}")
    return getattr(import_module(f"sat.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
