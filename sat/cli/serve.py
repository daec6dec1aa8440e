"""`sat serve`."""

from typing import Annotated

import typer

from sat.cli.flags import with_options
from sat.extras import require
from sat.options import Options


@with_options("refine", "track", "words", "turns", "speech", "xvectors", "segments")
def command(
    options: Options,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8760,
    max_upload: Annotated[
        int, typer.Option(min=1, metavar="MB", help="The largest file that is accepted.")
    ] = 4000,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Transcribe, review and refine in a browser, on this computer only."""
    require("serve", "starlette", "uvicorn")
    from sat.server.listener import serve

    serve(options, port, max_upload * 10**6, browser)
