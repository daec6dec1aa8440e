"""Models that are loaded on first use and then kept."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from kaldi_stage.types import ModelError
from sat import progress
from sat.errors import SatError, SetupError

Model = TypeVar("Model")


@contextmanager
def stopping_all() -> Iterator[None]:
    try:
        yield
    except (SatError, ModelError) as error:
        if progress.cancels(error):
            raise
        raise SetupError(str(error)) from error


class Once:
    """Thread-safe. A load that fails is tried again by the next caller."""

    def __init__(self) -> None:
        self._loaded: dict[str, Any] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def __call__(self, name: str, load: Callable[[], Model]) -> Model:
        # News of a download belongs to no recording's transcript.
        with self._locks[name], progress.recording():
            if name not in self._loaded:
                with stopping_all():
                    self._loaded[name] = load()
            return self._loaded[name]
