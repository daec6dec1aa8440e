"""`sat replace`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from sat.cli.transcripts import counted
from sat.errors import SatError


def command(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH... [OLD=NEW]...",
            help="Transcripts or folders, then what to replace. OLD= deletes."
            ' For example: a.json "Oka four=Okafor"',
        ),
    ],
    table: Annotated[
        Path | None,
        typer.Option(
            "--list", metavar="FILE", help="Two columns: what was heard, and what was said."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show each place that would change; write nothing.")
    ] = False,
) -> None:
    """Mend or delete misheard words and names, in transcripts and their exports."""
    from sat.cli.console import printable, say
    from sat.layout.passages import clock
    from sat.study.replacing import replace

    pairs = [each for each in arguments[1:] if "=" in each and not os.path.lexists(each)]
    if bool(pairs) == bool(table):
        raise SatError('after the transcripts, give either "OLD=NEW" or --list FILE')
    paths = [each for each in arguments if each not in pairs]
    result = replace(paths, table or _mapping(pairs), dry_run=dry_run)
    for file, counts in result.counts.items():
        for (old, new), count in counts.items():
            print(printable(f"{file}: {old} -> {new or '[delete]'} ({count})"))
            for place in result.places[file] if dry_run else ():
                if place.entry.old == old:
                    print(printable(f"    [{clock(place.start)}] {place.sentence}"))
    for path in result.files:
        say(f"Wrote {path}")
    if result.unused:
        say(f"Nothing to change for: {', '.join(result.unused)}")
    total = sum(sum(counts.values()) for counts in result.counts.values())
    done = f"{counted(total, 'replacement')} in {counted(len(result.counts), 'transcript')}"
    say(f"Would make {done}; nothing was written." if dry_run else f"Made {done}.")


def _mapping(pairs: list[str]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for old, _, new in (map(str.strip, pair.partition("=")) for pair in pairs):
        if mapping.setdefault(old, new) != new:
            raise SatError(f"{old!r} is given twice, as {mapping[old]!r} and {new!r}")
    return mapping
