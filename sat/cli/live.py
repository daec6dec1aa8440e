"""`sat live`."""

from pathlib import Path
from typing import Annotated

import typer

from sat.cli.flags import AUDIO, with_options
from sat.cli.transcribe import Formats
from sat.options import Options


@with_options(
    "track", "channels", "words", "turns", "speech", "xvectors", "segments", "translate", "captions"
)
def command(
    options: Options,
    source: Annotated[
        Path | None,
        typer.Argument(metavar="[-]", help="- hears standard input instead of the microphone."),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")
    ] = Path(),
    formats: Formats = None,
    name: Annotated[
        str | None,
        typer.Option(metavar="STEM", help="What to call the files. Otherwise live-DATE-TIME."),
    ] = None,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", metavar="", help="Print one JSON event a line.")
    ] = False,
    keep_words: Annotated[
        bool,
        typer.Option(
            "--keep-words", metavar="", help="Finish sooner: put the live words in the files."
        ),
    ] = False,
    microphone: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A number or name from `python -m sounddevice`.",
            rich_help_panel=AUDIO,
        ),
    ] = None,
    raw: Annotated[
        int | None,
        typer.Option(
            metavar="RATE",
            help="The stream is bare 16-bit mono samples, this many a second.",
            rich_help_panel=AUDIO,
        ),
    ] = None,
) -> None:
    """Show who is saying what as they speak, then write the recording's files."""
    from sat.cli.live_running import run
    from sat.cli.running import destination

    if source and microphone:
        raise typer.BadParameter("give either --microphone or a stream")
    if raw is not None and not source:
        raise typer.BadParameter("--raw is for a stream: add - for standard input")
    where = destination(output, formats, False, with_words=True)
    run(source, microphone, raw, options, where, name, jsonl, keep_words)
