"""The flags for the fields of `Options`, written once for `transcribe` and `diarize`."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from sat.options import Channels, Device, Engine, Options, Recipe, flag

SPEAKERS, WORDS, AUDIO = "Speakers", "Words", "Audio"
MODELS, GIVEN, RUNNING = "Speaker models", "Stages done elsewhere", "Running"

# name: (type, what stands for its value in the help, its panel there, help)
FLAGS: dict[str, tuple[Any, str, str, str]] = {
    "speakers": (int, "N", SPEAKERS, "How many people speak. Otherwise they are counted."),
    "min_speakers": (int, "N", SPEAKERS, "At least this many."),
    "max_speakers": (int, "N", SPEAKERS, "At most this many."),
    "voices": (Path, "FILE", SPEAKERS, "Name the speakers whom `sat enroll` put in this file."),
    "refine": (bool, "", SPEAKERS, "Mend speaker changes with a language model."),
    "llm": (str, "MODEL", SPEAKERS, "That model: a GGUF file, a folder or a hub repository."),
    "model": (
        str,
        "MODEL",
        WORDS,
        "auto, parakeet, or a Whisper: base, turbo, a hub id, a folder.",
    ),
    "language": (str, "NAME", WORDS, "A code or a name, or `multi`. Otherwise it is detected."),
    "vocabulary": (str, "TEXT", WORDS, "Names and terms to expect, or a text file of them."),
    "engine": (Engine, "NAME", WORDS, "Run Whisper, on ctranslate2 or openai-whisper."),
    "track": (int, "N", AUDIO, "The audio track of a file that has several, from 1."),
    "channels": (Channels, "MODE", AUDIO, "split (a speaker on each), mix, or auto."),
    "embedder": (str, "NAME", MODELS, "auto, campplus, builtin or an ONNX file."),
    "segmenter": (Path, "FILE", MODELS, "A fine-tuned segmentation network, as ONNX."),
    "backend": (Path, "DIR", MODELS, "A bundle from `sat train backend` or `sat import-kaldi`."),
    "recipe": (Recipe, "NAME", MODELS, "default, classic, vbx or spectral."),
    "words": (Path, "FILE", GIVEN, "Timed words as JSON or CTM. No Whisper is loaded."),
    "turns": (Path, "FILE", GIVEN, "Speaker turns as RTTM. No diarizer is loaded."),
    "speech": (Path, "FILE", GIVEN, "Speech regions: RTTM, UEM, or `start end` lines."),
    "xvectors": (Path, "ARK", GIVEN, "X-vectors in a Kaldi ark or scp."),
    "segments": (Path, "FILE", GIVEN, "The Kaldi segments of those x-vectors."),
    "threads": (int, "N", RUNNING, "Cores to use. Otherwise all that are allowed, up to 16."),
    "device": (Device, "NAME", RUNNING, "cpu, cuda or auto."),
    "state": (bool, "", RUNNING, "Keep finished steps on disk, to resume from."),
}

Command = Callable[..., None]


def with_options(*without: str) -> Callable[[Command], Command]:
    """Show a command's `options` parameter as these flags, and pass it their values."""
    names = [name for name in FLAGS if name not in without]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(**values: Any) -> None:
            options = Options(**{name: values.pop(name) for name in names})
            command(options=options, **values)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
        parameters = [*own, *map(_parameter, names)]
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    kind, metavar, panel, help = FLAGS[name]
    default = getattr(Options, name)
    spelling = f"{flag(name)}/{flag(f'no_{name}')}" if default is True else flag(name)
    option = typer.Option(
        spelling, metavar=metavar, help=help, rich_help_panel=panel, show_default=bool(default)
    )
    annotation: Any = Annotated[kind | None if default is None else kind, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
