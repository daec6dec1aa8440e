"""What a run can be told. The command's flags and the library's keywords are these fields."""

import os
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, Self, get_args

from sat.errors import SatError

File = str | os.PathLike[str]
Engine = Literal["ctranslate2", "openai-whisper"]
Channels = Literal["auto", "mix", "split"]
Recipe = Literal["default", "classic", "vbx", "spectral"]
Device = Literal["cpu", "cuda", "auto"]

_CHOICES = {"engine": Engine, "channels": Channels, "recipe": Recipe, "device": Device}
_COUNTS = ("speakers", "min_speakers", "max_speakers", "threads", "track", "sample_rate")
_NO_BEARING = ("threads", "state", "sample_rate")
ABOUT_WORDS = ("model", "engine", "language", "vocabulary", "words", "refine", "llm")
_NEEDS = (("xvectors", "segments"), ("segments", "xvectors"))
_EXCLUDES = (
    ("speakers", ("min_speakers", "max_speakers")),
    ("turns", ("speakers", "min_speakers", "max_speakers", "voices", "xvectors")),
    ("xvectors", ("speech", "voices")),
)


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The models, and how they run. These are fixed for the life of a Pipeline."""

    model: File = "large-v3-turbo"  # Whisper: a size, a hub id or a folder
    engine: Engine = "ctranslate2"
    embedder: File = "auto"  # the speaker network: auto, campplus, builtin or an ONNX file
    segmenter: File | None = None  # a fine-tuned segmentation network, as ONNX
    backend: File | None = None  # a bundle from `sat train backend` or `sat import-kaldi`
    llm: File | None = None  # the refiner's model; naming one turns refinement on
    device: Device = "cpu"
    threads: int | None = None
    state: bool = True  # Keep finished steps on disk, to resume from.


@dataclass(frozen=True, kw_only=True)
class Options(Setup):
    """The setup, and all that may differ from one recording to the next."""

    speakers: int | None = None
    min_speakers: int | None = None
    max_speakers: int | None = None
    language: str | None = None  # None detects it once; "multi" does so for each turn
    vocabulary: str = ""
    track: int | None = None
    channels: Channels = "auto"
    sample_rate: int = 16_000  # of an array; a file knows its own
    voices: File | None = None  # enrolled voices, to name speakers with
    refine: bool = False
    recipe: Recipe = "default"
    # Files that stand in for a stage.
    words: File | None = None
    turns: File | None = None
    speech: File | None = None
    xvectors: File | None = None
    segments: File | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in get_args(choices):
                raise SatError(f"{flag(name)} must be one of {', '.join(get_args(choices))}")
        for name in _COUNTS:
            value = getattr(self, name)
            if value is not None and not (hasattr(value, "__index__") and value >= 1):
                raise SatError(f"{flag(name)} must be a whole number from 1 up, not {value!r}")
        if self.max_speakers and (self.min_speakers or 1) > self.max_speakers:
            raise SatError("--min-speakers is above --max-speakers")
        for name, needed in _NEEDS:
            if getattr(self, name) and not getattr(self, needed):
                raise SatError(f"{flag(name)} needs {flag(needed)}")
        for name, others in _EXCLUDES:
            for other in others:
                if getattr(self, name) and getattr(self, other):
                    raise SatError(f"{flag(name)} and {flag(other)} can't be used together")

    @property
    def refining(self) -> bool:
        return self.refine or self.llm is not None

    @property
    def files(self) -> dict[str, Path]:
        """The files and folders that the options name."""
        names = "model embedder segmenter backend llm voices words turns speech xvectors segments"
        given = {name: getattr(self, name) for name in names.split()}
        return {name: Path(file) for name, file in given.items() if file and Path(file).exists()}

    def but(self, **changes: Any) -> Self:
        """These options for one recording. A new speaker count replaces all the old bounds."""
        if fixed := [field.name for field in fields(Setup) if field.name in changes]:
            raise TypeError(f"{fixed[0]!r} is set when the Pipeline is made")
        counts = dict.fromkeys(("speakers", "min_speakers", "max_speakers"))
        return replace(self, **(counts | changes if counts.keys() & changes.keys() else changes))

    def settings(self, with_words: bool) -> dict[str, Any]:
        """What is set and bears on the result, as JSON values. Paths become bare names."""
        left_out = _NO_BEARING if with_words else _NO_BEARING + ABOUT_WORDS
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values |= {name: path.absolute().name for name, path in self.files.items()}
        return {
            name: int(value) if name in _COUNTS else value if value is True else str(value)
            for name, value in values.items()
            if value and name not in left_out
        }


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
