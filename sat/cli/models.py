"""`sat models`: see which models are on this machine, and fetch them ahead of need."""

from typing import Annotated

import typer

app = typer.Typer(help="List the models on this machine, or fetch them for use with no network.")


@app.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_models()


@app.command("list")
def list_models() -> None:
    """Show which models are ready, and where they are kept."""
    from sat.models import catalogue

    entries = catalogue.entries()
    width = max(len(entry.name) for entry in entries)
    for entry in entries:
        state = "not fetched" if entry.path is None else f"ready, {entry.bytes / 1e6:,.0f} MB"
        print(f"{entry.name:{width}}  {entry.role:8}  {state}")
    print()
    for label, folder in catalogue.folders().items():
        print(f"{label}: {folder}")


@app.command()
def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            help="auto; careful; parakeet; Whisper sizes, hub ids or folders; campplus; "
            "segmentation; tagger. "
            "With none, what a run with the default options needs.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Download and convert models now, so that later runs need no network."""
    from sat.cli.console import say
    from sat.models import catalogue
    from sat.speakers.rebuilt import fastest

    for name in catalogue.fetch(names or (), fastest):
        say(f"{name} is ready.")
