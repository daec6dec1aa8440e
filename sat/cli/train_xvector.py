"""`sat train xvector`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[Path, typer.Argument(help="A subfolder of recordings for each speaker.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the results.")],
    noise: Annotated[
        Path | None, typer.Option(help="A folder of sounds and music to mix in.")
    ] = None,
    steps: Annotated[int, typer.Option(min=1, help="Batches to train on.")] = 10_000,
    device: Annotated[str, typer.Option(help="cpu or cuda.")] = "cpu",
    threads: Annotated[int | None, typer.Option(min=1, show_default="every core")] = None,
) -> None:
    """Train a speaker network by the builtin one's recipe. Run it again to resume."""
    from sat.cli.console import say
    from sat.training.xvector import BACKEND, NETWORK, train_xvector

    train_xvector(folder, output, noise, steps, device, threads)
    say(f"Use it with --embedder {output / NETWORK} --backend {output / BACKEND}")
