"""`sat train backend`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sat.cli.voices import Embedder
from sat.options import Device


def command(
    folder: Annotated[
        Path, typer.Argument(help="Recordings, each with a label file of the same name.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The bundle's folder.")],
    speaker_ids: Annotated[
        Literal["per-recording", "global"],
        typer.Option(help="global: a name means the same person in every file."),
    ] = "per-recording",
    embedder: Embedder = "auto",
    segmenter: Annotated[Path | None, typer.Option(help="A segmentation network, as ONNX.")] = None,
    backend: Annotated[
        Path | None, typer.Option(help="A bundle to start from, in the place of stock.")
    ] = None,
    device: Annotated[Device, typer.Option(help="Where the networks run.")] = "cpu",
    threads: Annotated[int | None, typer.Option(min=1, show_default="every core")] = None,
) -> None:
    """Fit the diarizer to your own recordings, and write a bundle for --backend."""
    from sat.cli.console import say
    from sat.training.trainer import train_backend

    report = train_backend(
        folder,
        output,
        speaker_ids=speaker_ids,
        embedder=embedder,
        segmenter=segmenter,
        backend=backend,
        device=device,
        threads=threads,
    )
    print(report)
    say(f"Wrote {output}. Use it with --backend {output}")
