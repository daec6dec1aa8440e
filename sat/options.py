"""What a run can be told. The command's flags and the library's keywords are these fields."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, get_args

from sat.errors import SatError
from sat.files import read_text
from sat.transcript import Turns, as_turns

File = str | os.PathLike[str]
Engine = Literal["ctranslate2", "openai-whisper"]
Channels = Literal["auto", "mix", "split"]
Recipe = Literal["default", "classic", "vbx", "spectral"]
Device = Literal["cpu", "cuda", "auto"]

_CHOICES = {"engine": Engine, "channels": Channels, "recipe": Recipe, "device": Device}
_COUNTS = ("speakers", "min_speakers", "max_speakers", "threads", "track")
_FILES = (
    "model",
    "embedder",
    "segmenter",
    "backend",
    "llm",
    "voices",
    "captions",
    "speech",
    "xvectors",
    "segments",
)
# These name models, even beside a file or folder of the same name.
_MODEL_NAMES = {
    "model": r"(?i)auto|careful|parakeet|turbo|(tiny|base|small|medium)(\.en)?"
    r"|large(-v\d)?(-turbo)?",
    "embedder": r"auto|campplus|builtin",
    "llm": r"builtin",
}
_TERMS_FILE = re.compile(r"[^,]*\.(txt|csv|tsv)", re.IGNORECASE)
_NO_BEARING = ("threads", "state", "sample_rate")
ABOUT_WORDS = (
    "model",
    "engine",
    "language",
    "translate",
    "vocabulary",
    "words",
    "captions",
    "refine",
    "llm",
)
_NEEDS = (("xvectors", "segments"), ("segments", "xvectors"))
_EXCLUDES = (
    ("speakers", ("min_speakers", "max_speakers")),
    ("turns", ("speakers", "min_speakers", "max_speakers", "voices", "xvectors")),
    ("xvectors", ("speech", "voices")),
    ("translate", ("words", "captions")),
)


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The models, and how they run. These are fixed for the life of a Pipeline."""

    model: File = "auto"  # auto, careful, parakeet, or Whisper as a size, a hub id or a folder
    engine: Engine | None = None  # Whisper's; naming one makes `auto` mean Whisper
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
    translate: bool = False  # Write English, whatever is spoken.
    vocabulary: File | Sequence[str] = ""  # terms with commas between, a list or a file of them
    track: int | Literal["all"] | None = None  # "all" takes each as a speaker's own
    channels: Channels = "auto"
    sample_rate: float = 16_000  # of an array; a file knows its own
    voices: File | None = None  # enrolled voices, to name speakers with
    captions: File | None = None  # a meeting tool's, or a folder of them, to name speakers with
    refine: bool = False
    recipe: Recipe = "default"
    # What stands in for a stage.
    words: Any = None  # a file, a transcript, or what another recogniser returned
    turns: Turns | None = None
    speech: File | None = None
    xvectors: File | None = None
    segments: File | None = None

    def __post_init__(self) -> None:
        self._check_types()
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (*get_args(choices), getattr(Options, name)):
                raise SatError(f"{flag(name)} must be one of {', '.join(get_args(choices))}")
        for name in _COUNTS:
            value = getattr(self, name)
            if (name, value) == ("track", "all"):
                continue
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

    def _check_types(self) -> None:
        """Lists and iterators become tuples, so that the options stay frozen."""
        kinds: dict[str, Any] = {
            "language": str | None,
            "translate": bool,
            "sample_rate": Real,
            "vocabulary": Iterable | os.PathLike | None,
        }
        for name, kind in (dict.fromkeys(_FILES, str | os.PathLike | None) | kinds).items():
            if not isinstance(getattr(self, name), kind):
                raise TypeError(f"{name} can't be {getattr(self, name)!r:.40}")
        if isinstance(self.vocabulary, str | os.PathLike):
            if _names_terms(self.vocabulary):
                object.__setattr__(self, "vocabulary", Path(self.vocabulary))
                self.terms  # noqa: B018 (a bad file is found before the work)
        else:
            terms = tuple(() if self.vocabulary is None else self.vocabulary)
            if not all(isinstance(term, str) for term in terms):
                raise TypeError(f"vocabulary must be text or a list of it, not {terms!r:.40}")
            object.__setattr__(self, "vocabulary", terms)
        if not isinstance(self.turns, str | os.PathLike | None):
            object.__setattr__(self, "turns", as_turns(self.turns))

    @cached_property
    def terms(self) -> str:
        if isinstance(self.vocabulary, os.PathLike):
            terms = re.split(r"[\n\t,;]", read_text(Path(self.vocabulary)))
            return ", ".join(filter(None, (" ".join(t.strip(' "').split()) for t in terms)))
        return self.vocabulary if isinstance(self.vocabulary, str) else ", ".join(self.vocabulary)

    @property
    def refining(self) -> bool:
        return self.refine or self.llm is not None

    @property
    def files(self) -> dict[str, Path]:
        """The files and folders that the options name."""
        given = {name: getattr(self, name) for name in (*_FILES, "words", "turns")}
        paths = {name: Path(file) for name, file in given.items() if file and _is_path(file)}
        if isinstance(self.vocabulary, Path):
            paths["vocabulary"] = self.vocabulary
        named = [n for n, names in _MODEL_NAMES.items() if _matches(names, given[n])]
        return {n: path for n, path in paths.items() if n not in named and path.exists()}

    @property
    def private_files(self) -> tuple[Path, ...]:
        """Those that the transcript is made from, beside the recording."""
        told = ("words", "turns", "vocabulary", "captions", "xvectors")
        return tuple(path for name, path in self.files.items() if name in told)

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
        values |= {name: True for name in ("words", "turns") if not _is_path(values[name] or "")}
        values |= {name: path.absolute().name for name, path in self.files.items()}
        if str(self.model).lower() not in ("auto", "careful", "parakeet"):
            values["engine"] = self.engine or "ctranslate2"
        values["vocabulary"] = self.terms
        counts = [name for name in _COUNTS if values[name] != "all"]
        return {
            name: int(value) if name in counts else value if value is True else str(value)
            for name, value in values.items()
            if value and name not in left_out
        }

    def accepted_settings(self, with_words: bool) -> list[dict[str, Any]]:
        """The settings of finished work that these options need not redo; their own come first.

        `auto` accepts large-v3-turbo's, which release 0.1 recorded when no model was named.
        """
        is_auto = self.model == "auto" and with_words and not self.translate
        others = [replace(self, model="large-v3-turbo")] if is_auto else []
        return [options.settings(with_words) for options in (self, *others)]


class SetupKeywords(TypedDict, total=False):
    """The fields of `Setup`, for editors and type checkers."""

    model: File
    engine: Engine | None
    embedder: File
    segmenter: File | None
    backend: File | None
    llm: File | None
    device: Device
    threads: int | None
    state: bool


class CallKeywords(TypedDict, total=False):
    """The other fields of `Options`, but for those that `attribute` takes as arguments."""

    speakers: int | None
    min_speakers: int | None
    max_speakers: int | None
    language: str | None
    translate: bool
    vocabulary: File | Sequence[str]
    track: int | Literal["all"] | None
    channels: Channels
    sample_rate: float
    voices: File | None
    captions: File | None
    refine: bool
    recipe: Recipe
    speech: File | None
    xvectors: File | None
    segments: File | None


class RecordingKeywords(CallKeywords, total=False):
    words: Any
    turns: Turns | None


class AttributeKeywords(SetupKeywords, CallKeywords): ...


class Keywords(SetupKeywords, RecordingKeywords): ...


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _matches(pattern: str | re.Pattern[str], value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(pattern, value) is not None


def _names_terms(vocabulary: File) -> bool:
    """Whether this is a file's name, even a mistyped one, and not the terms themselves."""
    if not isinstance(vocabulary, str) or _matches(_TERMS_FILE, vocabulary):
        return True
    return os.path.isfile(vocabulary)  # noqa: PTH113 (Path.is_file raises on a long list of terms)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
