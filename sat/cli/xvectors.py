"""`sat xvectors`."""

from pathlib import Path
from typing import Annotated

import typer

from sat.cli.voices import Embedder


def command(
    audio: Annotated[list[Path], typer.Argument(help="Recordings.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder.")],
    speech: Annotated[
        Path | None, typer.Option(help="Speech regions.", show_default="Kaldi's energy VAD")
    ] = None,
    embedder: Embedder = "auto",
    backend: Annotated[Path | None, typer.Option(help="A bundle, in the place of stock.")] = None,
    threads: Annotated[int | None, typer.Option(min=1, show_default="every core")] = None,
) -> None:
    """Write x-vectors, segments and their back-end as Kaldi's files."""
    from sat.cli.console import say
    from sat.training.extraction import write_xvectors

    count = write_xvectors(
        audio, output, speech=speech, embedder=embedder, backend=backend, threads=threads
    )
    say(f"Wrote {count} x-vectors to {output}")
