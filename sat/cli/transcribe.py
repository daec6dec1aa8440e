"""`sat transcribe` and `sat diarize`."""

from pathlib import Path
from typing import Annotated

import typer

from sat.cli.flags import AUDIO, with_options
from sat.cli.style import FORMATS_HELP, with_style
from sat.layout.style import Style
from sat.options import ABOUT_WORDS, Options

ARCHIVES = "Archives"

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE", help="Audio, video or folders of them; - is standard input."),
]
Output = Annotated[
    Path,
    typer.Option("--output", "-o", metavar="DIR", help="The folder to write to; - prints instead."),
]
Formats = Annotated[
    list[str] | None,
    typer.Option("--format", "-f", metavar="LIST", help=FORMATS_HELP),
]
Overwrite = Annotated[
    bool,
    typer.Option(
        "--overwrite", metavar="", help="Redo finished work; edited files are copied first."
    ),
]
AsTracks = Annotated[
    bool,
    typer.Option(
        "--as-tracks",
        metavar="",
        help="The files are the tracks of one recording.",
        rich_help_panel=AUDIO,
    ),
]
Manifest = Annotated[
    Path | None,
    typer.Option(
        metavar="CSV", help="Files, each with its speakers and language.", rich_help_panel=ARCHIVES
    ),
]
Report = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="A JSON line for each file. An archive's default is DIR/report.jsonl.",
        rich_help_panel=ARCHIVES,
    ),
]
Ray = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Spread the files over this Ray cluster.", rich_help_panel=ARCHIVES
    ),
]


@with_options()
@with_style
def transcribe(
    options: Options,
    style: Style,
    inputs: Inputs = None,
    output: Output = Path(),
    formats: Formats = None,
    overwrite: Overwrite = False,
    as_tracks: AsTracks = False,
    manifest: Manifest = None,
    report: Report = None,
    ray: Ray = None,
) -> None:
    """Write who said what, by default as STEM.srt, STEM.rttm and STEM.json."""
    from sat.cli.running import destination, run

    where = destination(output, formats, overwrite, with_words=True, style=style)
    run(inputs or [], options, where, as_tracks, manifest, report, ray)


@with_options(*ABOUT_WORDS, "turns")
def diarize(
    options: Options,
    inputs: Inputs = None,
    output: Output = Path(),
    formats: Formats = None,
    overwrite: Overwrite = False,
    as_tracks: AsTracks = False,
    manifest: Manifest = None,
    report: Report = None,
    ray: Ray = None,
) -> None:
    """Write who spoke when, by default as STEM.rttm. No recogniser is loaded."""
    from sat.cli.running import destination, run

    where = destination(output, formats, overwrite, with_words=False)
    run(inputs or [], options, where, as_tracks, manifest, report, ray)
