"""`sat state`."""

import typer

app = typer.Typer(help="Show or clear the working state that lets jobs resume.")


@app.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        from sat.runtime import state

        recordings, size = state.usage()
        print(f"{state.folder()}: {size / 1e6:.1f} MB for {recordings} recording(s)")


@app.command()
def clear() -> None:
    """Delete the stored words and voiceprints. Transcripts and models stay."""
    from sat.errors import SatError
    from sat.runtime import state

    state.clear()
    if state.usage()[0]:
        raise SatError(f"{state.folder()}: some files could not be deleted")
