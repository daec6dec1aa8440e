"""`sat enroll` and `sat voices`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from sat.options import Device, Setup

app = typer.Typer(no_args_is_help=True, help="List or remove enrolled voices.")

VoicesOption = Annotated[
    Path | None,
    typer.Option(help="The file of voices.", show_default="voices.json in your data folder"),
]
Embedder = Annotated[
    str, typer.Option(help="The speaker network: auto, campplus, builtin or an ONNX file.")
]
Backend = Annotated[Path | None, typer.Option(help="A trained or imported bundle.")]
Threads = Annotated[int | None, typer.Option(min=1, show_default="every core")]


def enroll(
    name: Annotated[
        str | None,
        typer.Argument(
            help="What transcripts should call this person.",
            show_default="with --from, everyone who is named",
        ),
    ] = None,
    clips: Annotated[
        list[Path] | None,
        typer.Argument(help="The person alone, about 30 s in all; with --from, the recording."),
    ] = None,
    voices: VoicesOption = None,
    transcript: Annotated[
        Path | None,
        typer.Option("--from", help="Take voices from a transcript, or a folder of them."),
    ] = None,
    speaker: Annotated[
        str | None, typer.Option(help="Their label in that transcript.", show_default="NAME")
    ] = None,
    embedder: Embedder = "auto",
    backend: Backend = None,
    device: Annotated[Device, typer.Option(help="Where the networks run.")] = "cpu",
    threads: Threads = None,
) -> None:
    """Learn a person's voice, so that --voices names them in other recordings."""
    from kaldi_stage.types import RATE
    from sat.cli.console import say
    from sat.pipeline.enrolment import enroll_people

    setup = Setup(embedder=embedder, backend=backend, device=device, threads=threads)
    path, names = enroll_people(name, clips or (), voices, transcript, speaker, RATE, setup)
    say(f"Enrolled {', '.join(names)}. Transcribe with --voices {shlex.quote(str(path))}")


@app.command("list")
def list_(voices: VoicesOption = None) -> None:
    """Print each name, a tab, and the seconds of speech behind it."""
    from sat.speakers.voices.store import list_voices

    for name, seconds in list_voices(voices).items():
        print(f"{name}\t{seconds:.0f} s")


@app.command()
def remove(
    names: Annotated[list[str], typer.Argument(help="Whose voiceprints to erase.")],
    voices: VoicesOption = None,
) -> None:
    """Erase people's voiceprints from the file."""
    from sat.cli.console import say
    from sat.speakers.voices.store import remove_voices

    remove_voices(*names, voices=voices)
    say(f"Removed {', '.join(names)}.")
