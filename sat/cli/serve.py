"""`sat serve`."""

from typing import Annotated

import typer

from sat.cli.flags import with_options
from sat.errors import SatError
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
    try:
        from sat.review.listener import serve
    except ModuleNotFoundError as error:
        raise SatError(
            f"sat serve needs {error.name}: install the extra, sat-transcribe[serve]"
        ) from error

    serve(options, port, max_upload * 10**6, browser)
