"""The `sat` command. Modules here import heavy libraries inside their commands, not at the top."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from sat.cli import (
    align,
    evaluate,
    export,
    import_kaldi,
    link,
    live,
    models,
    pseudonymise,
    refine,
    rename,
    replace,
    search,
    serve,
    state,
    stats,
    train_backend,
    train_refiner,
    train_xvector,
    transcribe,
    voices,
    xvectors,
)
from sat.errors import SatError

# Exit codes. A command line that can't be parsed gives 2.
FAILED = 1
PARTLY_FAILED = 3
INTERRUPTED = 130
_interrupted: list[int] = []  # the signals received

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
train = typer.Typer(no_args_is_help=True, help="Train a part of the system on your own data.")
train.command("backend")(train_backend.command)
train.command("refiner")(train_refiner.command)
train.command("xvector")(train_xvector.command)

app.command("transcribe")(transcribe.transcribe)
app.command("diarize")(transcribe.diarize)
app.command("align")(align.command)
app.command("export")(export.command)
app.command("rename")(rename.command)
app.command("link")(link.command)
app.command("search")(search.command)
app.command("replace")(replace.command)
app.command("pseudonymise")(pseudonymise.command)
app.command("pseudonymize", hidden=True)(pseudonymise.command)
app.command("stats")(stats.command)
app.command("enroll")(voices.enroll)
app.command("refine")(refine.command)
app.command("serve")(serve.command)
app.command("live")(live.command)
app.command("evaluate")(evaluate.command)
app.command("xvectors")(xvectors.command)
app.command("import-kaldi")(import_kaldi.command)
app.add_typer(train, name="train")
app.add_typer(voices.app, name="voices")
app.add_typer(models.app, name="models")
app.add_typer(state.app, name="state")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sat {version('sat-transcribe')}")
        raise typer.Exit


@app.callback(
    epilog="Exit codes: 0 done, 1 failed, 2 wrong usage, 3 some files failed, 130 interrupted."
)
def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Transcripts that say who said each word."""
    from sat.cli.console import Terminal
    from sat.progress import watching
    from sat.runtime.memory import keep_freed_memory

    keep_freed_memory()
    terminal = Terminal()
    context.call_on_close(terminal.close)
    context.with_resource(watching(terminal))


def main() -> None:
    # Our own workers fill the cores. OpenBLAS would start, and spin, a thread for each as well.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # What we print is UTF-8, like what we write.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        app(prog_name="sat")
    except SatError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    finally:
        if _interrupted:  # A library that was loading may have turned it into any other error.
            _leave(INTERRUPTED)


def _interrupt(number: int, frame: object) -> NoReturn:
    _interrupted.append(number)
    raise KeyboardInterrupt


def _fail(message: str) -> NoReturn:
    from sat.cli.console import say

    say(f"sat: {message}", "red")
    _leave(FAILED)


def _leave(code: int) -> NoReturn:
    """Exit now. Python would first wait for each worker to come back from its model."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)
