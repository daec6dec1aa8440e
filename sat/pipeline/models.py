"""The models of one Setup, each loaded on first use and then kept."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING

from kaldi_stage.backend import Backend
from kaldi_stage.embedding import SpeakerNetwork
from kaldi_stage.segmentation import Segmenter
from sat import progress
from sat.models import devices
from sat.models.networks import segmenter_path
from sat.options import Setup
from sat.runtime.once import Once
from sat.runtime.workers import default_threads
from sat.speakers.networks import SpeakerModels, load_speaker_models
from sat.speakers.rebuilt import fastest

if TYPE_CHECKING:
    from sat.refining.refiner import Refiner
    from sat.words.choice import Recognisers


class Models:
    """Thread-safe."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.threads = setup.threads or default_threads()
        self.notices: tuple[str, ...] = ()  # on the choice of the speaker network
        self._once = Once()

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
    def recognisers(self) -> Recognisers:
        from sat.words.choice import Recognisers

        return self._once("recognisers", lambda: Recognisers(self.setup, self.threads))

    @property
    def refiner(self) -> Refiner:
        return self._once("refiner", self._load_refiner)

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

    def _load_refiner(self) -> Refiner:
        from sat.refining.refiner import RefineOptions, Refiner

        llm = self.setup.llm
        return Refiner(RefineOptions(llm=llm, threads=self.threads, device=self.setup.device))
