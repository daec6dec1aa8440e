"""`sat export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sat.cli.style import FORMATS_HELP, with_style
from sat.cli.transcripts import Paths, conclude
from sat.errors import SatError
from sat.layout.style import Style


@with_style
def command(
    paths: Paths,
    formats: Annotated[
        list[str], typer.Option("--format", "-f", metavar="LIST", help=FORMATS_HELP)
    ],
    style: Style,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="DIR",
            help="Where to write; beside each transcript by default. - prints one format.",
        ),
    ] = None,
    audio: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The recording for the html page, if it isn't found."),
    ] = None,
) -> None:
    """Write transcripts in other formats. A folder's csv is one table. No model is loaded."""
    from sat.cli.console import say
    from sat.formats import parse_formats
    from sat.study import exports, folders

    chosen, files = parse_formats(formats), folders.find(paths, read_only=True)
    if output == Path("-"):
        sys.stdout.buffer.write(exports.content(files, chosen, style, audio))
        return
    failures: list[SatError] = []
    for path in exports.write(files, chosen, output, style, audio, failures):
        say(f"Wrote {path}")
    conclude(failures, len(files))
