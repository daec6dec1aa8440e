"""What the commands that work on finished transcripts share."""

from pathlib import Path
from typing import Annotated

import typer

from sat.errors import SatError

Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Transcripts as JSON, or folders of them.")
]


def conclude(failures: list[SatError], attempts: int) -> None:
    """Name each file that failed, and leave with the code that says how many did."""
    from sat.cli import FAILED, PARTLY_FAILED
    from sat.cli.console import say

    for error in failures:
        say(f"sat: {error}", "red")
    if failures:
        raise typer.Exit(FAILED if len(failures) == attempts else PARTLY_FAILED)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
