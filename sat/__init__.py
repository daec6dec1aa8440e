"""Transcripts that say who said each word. `__init__.pyi` lists the names, which load on use."""

import os

import lazy_loader

# Both libraries read these once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
