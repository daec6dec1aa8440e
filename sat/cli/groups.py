"""A dataclass as a group of flags, which several commands can share."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Annotated, Any

import typer

from sat.options import flag

Command = Callable[..., None]
Flag = tuple[Any, str, str, str]  # type, what stands for its value in the help, panel, help


def as_flags(parameter: str, kind: type, flags: Mapping[str, Flag]) -> Callable[[Command], Command]:
    """Show a command's `parameter` as flags for those fields of `kind`, and pass it one made so."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(**values: Any) -> None:
            group = kind(**{name: values.pop(name) for name in flags})
            command(**{parameter: group}, **values)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != parameter]
        added = (_parameter(name, getattr(kind, name), *each) for name, each in flags.items())
        parameters = [*own, *added]
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {each.name: each.annotation for each in parameters}
        return call

    return decorate


def _parameter(
    name: str, default: object, kind: Any, metavar: str, panel: str, help: str
) -> inspect.Parameter:
    spelling = f"{flag(name)}/{flag(f'no_{name}')}" if default is True else flag(name)
    option = typer.Option(
        spelling, metavar=metavar, help=help, rich_help_panel=panel, show_default=bool(default)
    )
    annotation: Any = Annotated[kind | None if default is None else kind, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
