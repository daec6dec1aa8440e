"""`sat rename`."""

import os
from collections.abc import Collection
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer

from sat.errors import SatError
from sat.options import Device, Setup

VOICES = "Naming by voice"


def command(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH... [OLD=NEW]...",
            help='Transcripts or folders, then names. For example: a.json 1=Host 2="First guest"',
        ),
    ],
    voices: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Name the speakers whom `sat enroll` put in this file.",
            rich_help_panel=VOICES,
        ),
    ] = None,
    audio: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The recording, if it isn't found.", rich_help_panel=VOICES
        ),
    ] = None,
    embedder: Annotated[
        str, typer.Option(help="The network that they were enrolled with.", rich_help_panel=VOICES)
    ] = "auto",
    backend: Annotated[
        Path | None, typer.Option(help="A trained or imported bundle.", rich_help_panel=VOICES)
    ] = None,
    device: Annotated[
        Device, typer.Option(help="Where the network runs.", rich_help_panel=VOICES)
    ] = "cpu",
    threads: Annotated[
        int | None, typer.Option(min=1, show_default="every core", rich_help_panel=VOICES)
    ] = None,
) -> None:
    """Name the speakers, in transcripts and their exports. Two who get one name are merged."""
    from sat.cli.console import say
    from sat.study import renaming

    paths = [arguments[0], *takewhile(_is_path, arguments[1:])]
    names = partial(_names, arguments[len(paths) :])
    setup = Setup(embedder=embedder, backend=backend, device=device, threads=threads)
    for path in renaming.in_transcripts(paths, names, voices, audio, setup):
        say(f"Wrote {path}")


def _is_path(argument: str) -> bool:
    return os.path.lexists(argument) or ("=" not in argument and argument.endswith((".json", "/")))


def _names(pairs: list[str], speakers: Collection[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for old, new in (_split(pair, speakers) for pair in pairs):
        if names.setdefault(old, new) != new:
            raise SatError(f"speaker {old!r} is given two names: {names[old]!r} and {new!r}")
    return names


def _split(pair: str, speakers: Collection[str]) -> tuple[str, str]:
    """Either name may have an equals sign in it."""
    if "=" not in pair:
        raise SatError(f"{pair!r} is not OLD=NEW; put quotes round a name that has spaces")
    known = [name for name in speakers if pair.startswith(f"{name}=")]
    old = max(known, key=len) if known else pair.partition("=")[0]
    return old if known else old.strip(), pair[len(old) + 1 :].strip()
