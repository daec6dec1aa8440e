"""The formats that a transcript can be written in. Each one's module loads on first use."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from sat.errors import SatError
from sat.files import StrPath, write_atomic
from sat.layout.style import PLAIN, Style
from sat.transcript import Transcript

if TYPE_CHECKING:
    from kaldi_stage.types import Samples


@dataclass(frozen=True)
class Format:
    suffix: str
    module: str  # Under `sat.formats`.
    function: str = "dumps"  # Takes a Transcript, and returns text or bytes.
    styled: bool = False  # It is for readers, and the function takes a Style too.


FORMATS = {
    "json": Format(".json", "native"),
    "srt": Format(".srt", "srt", styled=True),
    "vtt": Format(".vtt", "vtt", styled=True),
    "txt": Format(".txt", "txt", styled=True),
    "md": Format(".md", "markdown", styled=True),
    "html": Format(".html", "html", "html"),  # It takes the audio too.
    "docx": Format(".docx", "docx", styled=True),
    "csv": Format(".csv", "csv", styled=True),
    "nvivo": Format(".nvivo.txt", "nvivo", styled=True),
    "maxqda": Format(".maxqda.txt", "maxqda", styled=True),
    "eaf": Format(".eaf", "eaf"),
    "textgrid": Format(".TextGrid", "textgrid"),
    "rttm": Format(".rttm", "rttm"),
    "stm": Format(".stm", "stm"),
    "ctm": Format(".ctm", "ctm"),
    "seglst": Format(".seglst.json", "seglst"),
    "whisperx": Format(".whisperx.json", "whisperx"),
    "tagged": Format(".tagged.txt", "diarizationlm", "tagged"),
    "diarizationlm": Format(".diarizationlm.json", "diarizationlm", "utterances"),
}


def parse_formats(names: str | Iterable[str]) -> tuple[str, ...]:
    """The formats in a list as people type it, such as `SRT, .json`."""
    try:
        text = names if isinstance(names, str) else ",".join(names)
    except TypeError:
        raise TypeError(f"formats must be text or a list of it, not {names!r:.40}") from None
    formats = tuple(dict.fromkeys(map(_known, re.findall(r"[^,;\s]+", text))))
    if not formats:
        raise SatError(f"no format is named; choose from {', '.join(FORMATS)}")
    return formats


def _known(name: str) -> str:
    key = name.lower().removeprefix(".")
    if key not in FORMATS:
        raise SatError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return key


def format_of(path: Path) -> str:
    """The format whose suffix ends the file's name; the longest, where several do."""
    name = path.name.lower()
    matches = [key for key, format in FORMATS.items() if name.endswith(format.suffix.lower())]
    if not matches:
        raise SatError(f"{path}: the suffix names no format; choose from {', '.join(FORMATS)}")
    return max(matches, key=lambda key: len(FORMATS[key].suffix))


def render(
    transcript: Transcript,
    format: str,
    audio: StrPath | Samples | None = None,
    style: Style = PLAIN,
) -> bytes:
    """A file's content. It depends only on the JSON and the style, so it can be recognised."""
    format = _known(format)
    entry = FORMATS[format]
    function = getattr(import_module(f"sat.formats.{entry.module}"), entry.function)
    more = [audio] if format == "html" else [style] if entry.styled else []
    content: str | bytes = function(transcript.rounded(), *more)
    # File names that aren't UTF-8 arrive as lone surrogates, whose escapes are valid JSON.
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def write(
    transcript: Transcript,
    path: Path,
    format: str | None = None,
    audio: StrPath | Samples | None = None,
    style: Style = PLAIN,
) -> Path:
    format = _known(format) if format else format_of(path)
    content = render_at(path, transcript, format, style, audio)
    sound = audio if isinstance(audio, str | PathLike) else None
    write_atomic(path, content, sources=[*transcript.inputs, sound])
    return path


def render_at(
    path: Path,
    transcript: Transcript,
    format: str,
    style: Style = PLAIN,
    audio: StrPath | Samples | None = None,
) -> bytes:
    """The content of the file at `path`.

    A page keeps the sound that it has, ELAN's file needs the way to the recording, and a transcript
    that doesn't know its recording goes by the file's name.
    """
    if format == "html" and audio is None:
        from sat.editor.sound import has_sound

        audio = path if has_sound(path, transcript) else None
    if format == "eaf":
        from sat.formats.eaf import linked

        transcript = linked(transcript, path)
    elif not (transcript.id or transcript.source or format in ("json", "html")):
        stem = path.name.removesuffix(FORMATS[format].suffix)
        transcript = replace(transcript, id=path.stem if stem == path.name else stem)
    return render(transcript, format, audio, style)


def is_export(path: Path, transcript: Transcript, format: str, style: Style = PLAIN) -> bool:
    """Whether the file holds this transcript just as `write` left it."""
    try:
        content = path.read_bytes()
    except OSError:
        return False
    if format == "html":  # Its sound and its code are no part of the transcript.
        from sat.formats.html import shows

        return shows(content, transcript.rounded())
    return content == render_at(path, transcript, format, style)
