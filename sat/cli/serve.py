"""`sat serve`."""

from pathlib import Path
from typing import Annotated

import typer

from sat.errors import SatError


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8760,
    max_upload: Annotated[
        int, typer.Option(min=1, metavar="MB", help="The largest file that is accepted.")
    ] = 4000,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    model: Annotated[str | None, typer.Option(help="Whisper: a size, hub id or folder.")] = None,
    engine: Annotated[str | None, typer.Option(help="ctranslate2 or openai-whisper.")] = None,
    embedder: Annotated[str | None, typer.Option(help="The speaker network.")] = None,
    segmenter: Annotated[Path | None, typer.Option(help="A segmentation network.")] = None,
    backend: Annotated[Path | None, typer.Option(help="A trained back-end.")] = None,
    voices: Annotated[Path | None, typer.Option(help="Enrolled voices, for names.")] = None,
    llm: Annotated[str | None, typer.Option(help="The model that refines pasted text.")] = None,
    device: Annotated[str | None, typer.Option(help="cpu, cuda or auto.")] = None,
    threads: Annotated[int | None, typer.Option(min=1, help="All cores by default.")] = None,
) -> None:
    """Transcribe, review and refine in a browser, on this computer only."""
    given = {name: value for name, value in locals().items() if value is not None}
    for name in ("port", "max_upload", "browser"):
        del given[name]
    try:
        from sat.review.listener import serve
    except ModuleNotFoundError as error:
        raise SatError(
            f"sat serve needs {error.name}: install the extra, sat-transcribe[serve]"
        ) from error
    from sat.options import Options

    serve(Options(**given), port, max_upload * 10**6, browser)
