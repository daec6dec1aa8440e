"""The flags for the fields of `Style`, written once for every command that writes exports."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from sat.formats import FORMATS
from sat.formats.style import CueNames, Style
from sat.options import flag

PANEL = "Subtitles and text"
FORMATS_HELP = f"Any of {', '.join(FORMATS)}, with commas between."

# name: (type, what stands for its value in the help, help)
FLAGS: dict[str, tuple[Any, str, str]] = {
    "cue_names": (CueNames, "WHEN", "Names on cues: auto, always, change (of speaker) or never."),
    "cue_width": (int, "N", "Columns in a line of subtitles."),
    "cue_lines": (int, "N", "Lines in a cue."),
    "cue_duration": (float, "SECONDS", "The longest that a cue is shown."),
    "cue_offset": (float, "SECONDS", "Show every cue this much later; earlier if negative."),
    "times": (bool, "", "Open each paragraph of txt and docx with its time."),
    "mark_pauses": (float | None, "SECONDS", "In txt and docx, show pauses at least this long."),
    "mark_overlap": (bool, "", "In txt and docx, bracket what is said while another speaks."),
    "verbatim": (bool, "", "Keep fillers and broken words in subtitles, documents and tables."),
}

Command = Callable[..., None]


def with_style(command: Command) -> Command:
    """Show a command's `style` parameter as these flags, and pass it their values."""

    @wraps(command)
    def call(**values: Any) -> None:
        style = Style(**{name: values.pop(name) for name in FLAGS})
        command(style=style, **values)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "style"]
    parameters = [*own, *map(_parameter, FLAGS)]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call


def _parameter(name: str) -> inspect.Parameter:
    kind, metavar, help = FLAGS[name]
    default = getattr(Style, name)
    spelling = f"{flag(name)}/{flag(f'no_{name}')}" if default is True else flag(name)
    option = typer.Option(
        spelling, metavar=metavar, help=help, rich_help_panel=PANEL, show_default=bool(default)
    )
    annotation: Any = Annotated[kind, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
