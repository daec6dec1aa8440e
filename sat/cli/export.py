"""`sat export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sat.errors import SatError


def command(
    files: Annotated[list[Path], typer.Argument(metavar="FILE.json...", help="Transcripts.")],
    formats: Annotated[
        list[str],
        typer.Option(
            "--format",
            "-f",
            metavar="LIST",
            help="Any of srt, vtt, txt, html, docx, csv, textgrid, rttm, stm, seglst, tagged,"
            " diarizationlm and json, with commas between.",
        ),
    ],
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
    """Write a transcript in other formats. No model is loaded."""
    from sat.cli import FAILED, PARTLY_FAILED
    from sat.cli.console import say
    from sat.formats import native, parse_formats
    from sat.study import exports

    chosen = parse_formats(formats)
    if audio and len(files) > 1:
        raise SatError("--audio goes with one transcript")
    if output == Path("-"):
        if len(files) > 1 or len(chosen) > 1:
            raise SatError("-o - prints one transcript in one format")
        sys.stdout.buffer.write(
            exports.content_of(native.load(files[0]), files[0], chosen[0], audio)
        )
        return
    stems = [file.stem.casefold() for file in files]
    if output and len(set(stems)) < len(stems):
        raise SatError(f"{output}: two of the transcripts have one name; export them apart")
    failures = 0
    for file in files:
        try:
            for path in exports.export(file, chosen, output or file.parent, audio):
                say(f"Wrote {path}")
        except SatError as error:
            say(f"sat: {error}", "red")
            failures += 1
    if failures:
        raise typer.Exit(FAILED if failures == len(files) else PARTLY_FAILED)
