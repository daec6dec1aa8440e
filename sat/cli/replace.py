"""`sat replace`."""

from pathlib import Path
from typing import Annotated

import typer

from sat.cli.transcripts import Paths, counted


def command(
    paths: Paths,
    table: Annotated[
        Path,
        typer.Option(
            "--list", metavar="FILE", help="Two columns: what was heard, and what was said."
        ),
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count what would change, and write nothing.")
    ] = False,
) -> None:
    """Mend misheard words and names, in transcripts and their exports."""
    from sat.cli.console import printable, say
    from sat.study.replacing import replace

    result = replace(paths, table, dry_run=dry_run)
    for file, counts in result.counts.items():
        for (old, new), count in counts.items():
            print(printable(f"{file}: {old} -> {new} ({count})"))
    for path in result.files:
        say(f"Wrote {path}")
    if result.unused:
        say(f"Nothing to change for: {', '.join(result.unused)}")
    total = sum(sum(counts.values()) for counts in result.counts.values())
    done = f"{counted(total, 'replacement')} in {counted(len(result.counts), 'transcript')}"
    say(f"Would make {done}; nothing was written." if dry_run else f"Made {done}.")
