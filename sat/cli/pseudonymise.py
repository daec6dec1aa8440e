"""`sat pseudonymise`."""

from pathlib import Path
from typing import Annotated

import typer

from sat.cli.style import FORMATS_HELP, with_style
from sat.cli.transcripts import Paths, counted
from sat.errors import SatError
from sat.layout.style import Style


@with_style
def command(
    paths: Paths,
    style: Style,
    table: Annotated[
        Path | None,
        typer.Option("--list", metavar="FILE", help="Two columns: each name, and its pseudonym."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="The folder for the copy to share."),
    ] = None,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", "-f", metavar="LIST", help=FORMATS_HELP, show_default="json,txt"),
    ] = None,
    suggest: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write a list here, with the names, dates and numbers that it seems to lack.",
        ),
    ] = None,
) -> None:
    """Write a copy with pseudonyms and no sound. A person must still read it before sharing."""
    from sat.cli.console import printable, say
    from sat.layout.passages import clock
    from sat.study.pseudonyms import DEFAULT_FORMATS, pseudonymise

    if output == Path("-"):
        raise SatError("-o names a folder; a copy can't be printed")
    formats = formats or list(DEFAULT_FORMATS)
    result = pseudonymise(
        paths, table, output, formats=formats, suggest=suggest, **style.keywords()
    )
    if result.counts:
        print("Replaced:" if output else "Listed:")
    for name, count in result.counts.items():
        print(printable(f"{count:>7,}  {name}"))
    if result.doubtful:
        print("A name or an ordinary word? Check these:")
    for file, places in result.doubtful.items():
        for place in places:
            done = "left" if place.new == place.written else "replaced"
            where = f"{file} [{clock(place.start)}]"
            print(printable(f'  {where} "{place.written}" {done}: {place.sentence}'))
    if result.unlisted:
        print("Not on the list, and may identify somebody:")
    for each in result.unlisted:
        near = f"  (like {each.near})" if each.near else ""
        print(printable(f"{each.count:>7,}  {each.text}  [{each.kind}]{near}"))
    if suggest:
        say(f"Wrote {suggest}. Delete the rows that name nobody, and choose the pseudonyms.")
    if output:
        say(f"Wrote {counted(len(result.files), 'file')} in {output}. Read them before sharing.")
