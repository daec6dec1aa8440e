"""The flags for the fields of `Options`, written once for `transcribe` and `diarize`."""

from collections.abc import Callable
from pathlib import Path

from sat.cli.groups import Command, Flag, as_flags
from sat.options import Channels, Device, Engine, Options, Recipe

SPEAKERS, WORDS, AUDIO = "Speakers", "Words", "Audio"
MODELS, GIVEN, RUNNING = "Speaker models", "Stages done elsewhere", "Running"

FLAGS: dict[str, Flag] = {
    "speakers": (int, "N", SPEAKERS, "How many people speak. Otherwise they are counted."),
    "min_speakers": (int, "N", SPEAKERS, "At least this many."),
    "max_speakers": (int, "N", SPEAKERS, "At most this many."),
    "voices": (Path, "FILE", SPEAKERS, "Name the speakers whom `sat enroll` put in this file."),
    "captions": (Path, "FILE", SPEAKERS, "Name them from Zoom's or Teams' captions, or a folder."),
    "refine": (bool, "", SPEAKERS, "Mend speaker changes with a language model."),
    "llm": (str, "MODEL", SPEAKERS, "That model: builtin, a GGUF file, a folder or a hub id."),
    "model": (
        str,
        "MODEL",
        WORDS,
        "auto, careful (slower, for quoting), parakeet, or a Whisper size, hub id or folder.",
    ),
    "language": (str, "NAME", WORDS, "A code or a name, or `multi`. Otherwise it is detected."),
    "translate": (bool, "", WORDS, "Write English, whatever language is spoken."),
    "vocabulary": (str, "TEXT", WORDS, "Names and terms to expect, or a text file of them."),
    "engine": (Engine, "NAME", WORDS, "Run Whisper, on ctranslate2 or openai-whisper."),
    "track": (int, "N", AUDIO, "The audio track of a file that has several, from 1."),
    "channels": (Channels, "MODE", AUDIO, "split (a speaker on each), mix, or auto."),
    "embedder": (str, "NAME", MODELS, "auto, campplus, builtin or an ONNX file."),
    "segmenter": (Path, "FILE", MODELS, "A fine-tuned segmentation network, as ONNX."),
    "backend": (Path, "DIR", MODELS, "A bundle from `sat train backend` or `sat import-kaldi`."),
    "recipe": (Recipe, "NAME", MODELS, "default, classic, vbx or spectral."),
    "words": (Path, "FILE", GIVEN, "Timed words as JSON or CTM. No recogniser is loaded."),
    "turns": (Path, "FILE", GIVEN, "Speaker turns as RTTM. No diarizer is loaded."),
    "speech": (Path, "FILE", GIVEN, "Speech regions: RTTM, UEM, or `start end` lines."),
    "xvectors": (Path, "ARK", GIVEN, "X-vectors in a Kaldi ark or scp."),
    "segments": (Path, "FILE", GIVEN, "The Kaldi segments of those x-vectors."),
    "threads": (int, "N", RUNNING, "Cores to use. Otherwise all that are allowed, up to 16."),
    "device": (Device, "NAME", RUNNING, "cpu, cuda or auto."),
    "state": (bool, "", RUNNING, "Keep finished steps on disk, to resume from."),
}


def with_options(*without: str) -> Callable[[Command], Command]:
    """Show a command's `options` parameter as these flags, and pass it their values."""
    return as_flags("options", Options, {n: f for n, f in FLAGS.items() if n not in without})
