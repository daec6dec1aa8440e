"""`sat link`."""

from typing import Annotated

import typer

from sat.cli.transcripts import Paths, counted
from sat.cli.voices import Backend, Embedder, Threads
from sat.options import Device


def command(
    paths: Paths,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show who would be linked, and write nothing.")
    ] = False,
    embedder: Embedder = "auto",
    backend: Backend = None,
    device: Annotated[Device, typer.Option(help="Where the network runs.")] = "cpu",
    threads: Threads = None,
) -> None:
    """Give one voice one label in every transcript, so that a person is named once."""
    from sat.cli.console import printable, say
    from sat.layout.passages import shown_name
    from sat.study.linking import link

    result = link(
        paths, dry_run=dry_run, embedder=embedder, backend=backend, device=device, threads=threads
    )
    for label, places in result.people.items():
        print(printable(f"{shown_name(label)}, in {counted(len(places), 'transcript')}:"))
        for file, old in places.items():
            print(printable(f"  {file}: {shown_name(old)}"))
    if not result.people:
        say("No voice was surely the same in two transcripts.")
    elif dry_run:
        say("Nothing was written.")
    else:
        number = next(filter(str.isdecimal, result.people), None)
        hint = f" To name somebody in them all: sat rename FOLDER {number}=NAME" if number else ""
        say(f"Wrote {counted(len(result.files), 'file')}.{hint}")
