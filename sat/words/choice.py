"""Which recogniser hears which language, and which model tells languages apart."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from sat.errors import SatError
from sat.models import devices, parakeet, store
from sat.models.catalogue import AUTO, CAREFUL, IDENTIFIER, PARAKEET, kind_of
from sat.models.checkpoints import DEFAULT_WHISPER, TRANSLATOR, locate
from sat.options import File, Setup
from sat.runtime.once import Once
from sat.words.recogniser import Recogniser
from sat.words.whisper.engines import engine_device, load_engine
from sat.words.whisper.recogniser import Whisper

if TYPE_CHECKING:
    from sat.words.parakeet.recogniser import Parakeet


class Recognisers:
    """Those that one setup may need. Each is fetched and loaded only when it is."""

    def __init__(self, setup: Setup, threads: int) -> None:
        self._setup, self._threads, self._once = setup, threads, Once()
        self._model = kind_of(setup.model) or setup.model
        self._engine = setup.engine or "ctranslate2"
        if self._model in (CAREFUL, PARAKEET) and setup.engine:
            raise SatError(f"--engine is Whisper's, so it can't be used with --model {self._model}")
        self._translator = TRANSLATOR if self._model in (AUTO, CAREFUL) else self._model
        if self._model == AUTO and setup.engine:
            self._model = DEFAULT_WHISPER
        self.by_language = self._model in (AUTO, CAREFUL)
        self._one_whisper = self._model not in (AUTO, CAREFUL, PARAKEET)

    def for_live(self) -> "Recognisers":
        """Turbo can't keep up with speech on a CPU, so `auto` stands in for it."""
        setup = self._setup
        if setup.model not in (DEFAULT_WHISPER, "turbo") or setup.engine or setup.device != "cpu":
            return self
        return self._once("live", lambda: Recognisers(replace(setup, model=AUTO), self._threads))

    def check_device(self) -> None:
        """Raise now, with nothing downloaded, if the device couldn't run the models."""
        if self._model != PARAKEET:
            engine_device(self._engine, self._setup.device)
        if not self._one_whisper:
            devices.choose(self._setup.device, "onnxruntime")

    def check_translation(self) -> None:
        """Raise now, with nothing downloaded, if the chosen model can't translate."""
        name = PARAKEET if self._translator == PARAKEET else locate(self._translator).name
        if name == PARAKEET or name.endswith(("turbo", ".en")):
            raise SatError(
                f"{self._setup.model}: this model can't translate; "
                f"use auto, or a Whisper such as {TRANSLATOR} or small"
            )

    def prepare(self, language: str | None, translate: bool = False) -> None:
        """Load what is sure to be needed first."""
        if language in (None, "multi") or self._one_whisper:
            self.identifier  # noqa: B018
        else:
            self.for_language(language, translate)

    def expect_english(self) -> None:
        """Load Parakeet before the language is known, if it may be wanted and needs no download."""
        ready = self._setup.device == "cpu" and store.is_built(parakeet.converted_home())
        if ready and not self._one_whisper:
            self.for_language("en")

    def for_language(self, language: str, translate: bool = False) -> Recogniser:
        """Parakeet slides into English on talk in other languages, so `auto` gives it none."""
        recogniser: Recogniser
        if translate and language != "en":
            recogniser = self._whisper(self._translator)
        elif self._model == PARAKEET or (self.by_language and language == "en"):
            recogniser = self._once(PARAKEET, self._load_parakeet)
        else:
            recogniser = self._whisper(DEFAULT_WHISPER if self.by_language else self._model)
        if language not in recogniser.languages:
            raise SatError(
                f"{recogniser.name}: this model can't transcribe the language {language}"
            )
        return recogniser

    def is_checked(self, recogniser: Recogniser) -> bool:
        """Whether `checker` is to check this recogniser's doubtful phrases."""
        return self._model == CAREFUL and recogniser.family == PARAKEET

    @property
    def checker(self) -> Whisper:
        return self._whisper(DEFAULT_WHISPER)

    @property
    def identifier(self) -> Whisper:
        """The Whisper that was asked for, or else a small one."""
        return self._whisper(self._model) if self._one_whisper else self._whisper(IDENTIFIER, "cpu")

    def is_own_identifier(self) -> bool:
        return self._one_whisper

    def _whisper(self, model: File, device: str | None = None) -> Whisper:
        load: Callable[[], Whisper] = partial(
            self._load_whisper, model, device or self._setup.device
        )
        return self._once(f"whisper {model}", load)

    def _load_whisper(self, model: File, device: str) -> Whisper:
        return Whisper(load_engine(model, self._engine, device=device, threads=self._threads))

    def _load_parakeet(self) -> "Parakeet":
        from sat.words.parakeet.recogniser import Parakeet

        return Parakeet(devices.choose(self._setup.device, "onnxruntime"))
