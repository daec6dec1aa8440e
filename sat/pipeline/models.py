"""The models of one Setup, each loaded on first use and then kept."""

from __future__ import annotations

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from kaldi_stage.backend import Backend
from kaldi_stage.embedding import SpeakerNetwork
from kaldi_stage.segmentation import Segmenter
from kaldi_stage.types import ModelError
from sat import progress
from sat.errors import SatError, SetupError
from sat.models import devices
from sat.models.networks import segmenter_path
from sat.options import Setup
from sat.runtime.workers import default_threads
from sat.speakers.networks import SpeakerModels, load_speaker_models
from sat.speakers.rebuilt import fastest

if TYPE_CHECKING:
    from sat.refining.refiner import Refiner
    from sat.words.recogniser import Recogniser

Model = TypeVar("Model")


@contextmanager
def stopping_all() -> Iterator[None]:
    try:
        yield
    except (SatError, ModelError) as error:
        if progress.cancels(error):
            raise
        raise SetupError(str(error)) from error


class Models:
    """Thread-safe."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.threads = setup.threads or default_threads()
        self.notices: tuple[str, ...] = ()  # on the choice of the speaker network
        self._loaded: dict[str, Any] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    @property
    def device(self) -> str:
        """Where the diarizer's networks run."""
        return self._once("device", lambda: devices.for_speaker_networks(self.setup.device))

    @property
    def segmenter(self) -> Segmenter:
        return self._once("segmenter", self._load_segmenter)[0]

    @property
    def segmenter_hash(self) -> str:
        return self._once("segmenter", self._load_segmenter)[1]

    @property
    def speaker_models(self) -> SpeakerModels:
        return self._once("speakers", self._load_speaker_models)

    @property
    def embedder(self) -> SpeakerNetwork:
        return self.speaker_models.embedder

    @property
    def backend(self) -> Backend:
        return self.speaker_models.backend

    @property
    def recogniser(self) -> Recogniser:
        return self._once("recogniser", self._load_recogniser)

    @property
    def refiner(self) -> Refiner:
        return self._once("refiner", self._load_refiner)

    def _once(self, name: str, load: Callable[[], Model]) -> Model:
        # News of a download belongs to no recording's transcript.
        with self._locks[name], progress.recording():
            if name not in self._loaded:
                with stopping_all():
                    self._loaded[name] = load()
            return self._loaded[name]

    def _load_segmenter(self) -> tuple[Segmenter, str]:
        device = self.device  # A GPU that can't be used is found before any download.
        path = segmenter_path(str(self.setup.segmenter) if self.setup.segmenter else None)
        path = fastest(path, device)
        return Segmenter(path, device), hashlib.sha256(path.read_bytes()).hexdigest()

    def _load_speaker_models(self) -> SpeakerModels:
        with progress.recording() as notices:
            loaded = load_speaker_models(self.setup.embedder, self.setup.backend, self.device)
        self.notices += tuple(notices)
        return loaded

    def _load_recogniser(self) -> Recogniser:
        from sat.words.whisper.engines import load_engine
        from sat.words.whisper.transcription import Whisper

        setup = self.setup
        return Whisper(
            load_engine(str(setup.model), setup.engine, device=setup.device, threads=self.threads)
        )

    def _load_refiner(self) -> Refiner:
        from sat.refining.refiner import RefineOptions, Refiner

        llm = self.setup.llm and str(self.setup.llm)
        return Refiner(RefineOptions(llm=llm, threads=self.threads, device=self.setup.device))
