"""`sat serve`."""

from pathlib import Path
from typing import Annotated

import typer

from sat.cli.flags import with_options
from sat.extras import require
from sat.options import Options


@with_options("refine", "track", "captions", "words", "turns", "speech", "xvectors", "segments")
def command(
    options: Options,
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="FOLDER",
            help="Where recordings and transcripts are kept. Otherwise, in your data folder.",
            show_default=False,
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets in other machines, given the key.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8760,
    max_upload: Annotated[
        int, typer.Option(min=1, metavar="MB", help="The largest file that is accepted.")
    ] = 4000,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Transcribe, search and correct a folder of recordings in a browser."""
    require("serve", "starlette", "uvicorn", "python_multipart")
    from sat.server.listener import serve

    serve(options, folder, host.strip() or "127.0.0.1", port, max_upload * 10**6, browser)
