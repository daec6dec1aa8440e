"""`sat import-kaldi`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    model: Annotated[Path, typer.Argument(help="A folder with final.raw, mfcc.conf and a PLDA.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The bundle's folder.")],
    plda: Annotated[
        Path | None, typer.Option(help="The PLDA, with mean.vec and transform.mat beside it.")
    ] = None,
    mfcc_config: Annotated[Path | None, typer.Option(help="The model's mfcc.conf.")] = None,
) -> None:
    """Turn a Kaldi nnet3 x-vector model into a bundle for --backend."""
    from sat.cli.console import say
    from sat.training.kaldi_import import import_kaldi

    import_kaldi(model, output, plda=plda, mfcc_config=mfcc_config)
    say(f"Wrote {output}. Use it with --backend {output}")
