"""`sat stats`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from sat.cli.transcripts import Paths, conclude
from sat.errors import SatError

if TYPE_CHECKING:
    from sat.study.statistics import Talk


def command(
    paths: Paths,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, in seconds.")] = False,
) -> None:
    """Print each speaker's talk time, turns, words and overlap, by file."""
    from sat.study import folders, statistics

    files = folders.gather(paths)
    failures: list[SatError] = []
    rows = [row for own in folders.each(files, statistics.of_one, failures) for row in own]
    if as_csv:
        _print_csv(rows)
    elif len(failures) < len(files):
        _print_table(rows, statistics.totals(rows) if len(files) > 1 else [])
    conclude(failures, len(files))


def _print_csv(rows: Sequence[Talk]) -> None:
    from sat.formats.csv import table
    from sat.layout.passages import shown_name

    header = "file", "speaker", "talk_time", "share", "turns", "words", "overlap"
    cells = (
        (
            str(r.file),
            shown_name(r.speaker),
            r.talk_time,
            round(r.share, 3),
            r.turns,
            r.words,
            r.overlap,
        )
        for r in rows
    )
    sys.stdout.buffer.write(table([header, *cells]).encode(errors="backslashreplace"))


def _print_table(rows: Sequence[Talk], totals: Sequence[Talk]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from sat.cli.console import printable
    from sat.layout.passages import clock, shown_name

    names = (Column(name, overflow="fold") for name in ("file", "speaker"))
    figures = ("talk time", "share", "turns", "words", "overlap")
    columns = *names, *(Column(name, justify="right", no_wrap=True) for name in figures)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for row in (*rows, *totals):
        table.add_row(
            printable(str(row.file or "all files")),
            shown_name(row.speaker),
            clock(round(row.talk_time)),
            f"{row.share:.0%}",
            f"{row.turns:,}",
            f"{row.words:,}",
            f"{row.overlap:,.1f} s",
        )
    # Piped, each row keeps to one line.
    width = None if sys.stdout.isatty() else 10_000
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
