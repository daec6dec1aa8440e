"""The transcripts among the files and folders that a user names."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from sat import progress
from sat.errors import SatError
from sat.files import StrPath
from sat.formats.imports.transcripts import load
from sat.store.folders import Stored, in_folder
from sat.store.transactions import recover
from sat.transcript import Transcript

Paths = StrPath | Iterable[StrPath]
Sources = StrPath | Transcript | Iterable[StrPath | Transcript]
Item = TypeVar("Item")
Result = TypeVar("Result")


def find(paths: Paths, without: Path | None = None, read_only: bool = False) -> list[Stored]:
    """Each transcript once: a file that is named, or one in a folder or below it, by name.

    Hidden files, other JSON, pseudonymised copies and the subfolder `without` are passed over.
    """
    found: dict[str, Stored] = {}
    for path in map(Path, _listed(paths, "paths", (str, os.PathLike))):
        recover(path.parent)
        inside = in_folder(path, without, read_only)
        if path.is_dir() and not inside:
            raise SatError(f"{path}: no transcripts in this folder; sat reads JSON, SRT and VTT")
        for stored in inside or [Stored(path)]:
            found.setdefault(os.path.realpath(stored.path), stored)
    return list(found.values())


def gather(sources: Sources) -> list[Path | Transcript]:
    """As `find`, for what only reads: transcripts in memory come after the files."""
    items = _listed(sources, "transcripts", (str, os.PathLike, Transcript))
    paths = [item for item in items if not isinstance(item, Transcript)]
    files = [stored.path for stored in find(paths, read_only=True)] if paths else []
    return [*files, *(item for item in items if isinstance(item, Transcript))]


def opened(source: Path | Transcript) -> Transcript:
    return source if isinstance(source, Transcript) else load(source)


def each(
    items: Sequence[Item], work: Callable[[Item], Result], failures: list[SatError] | None = None
) -> Iterator[Result]:
    """The result for each item. Given a list of `failures`, a bad file doesn't stop the rest."""
    for item in items:
        try:
            yield work(item)
        except SatError as error:
            if failures is None or progress.cancels(error):
                raise
            failures.append(error)


def _listed(given: object, argument: str, kinds: tuple[type, ...]) -> list:
    several = isinstance(given, Iterable) and not isinstance(given, (*kinds, bytes))
    items = list(given) if several and isinstance(given, Iterable) else [given]
    for item in items:
        if not isinstance(item, kinds):
            raise TypeError(f"{argument} must be files or folders, not {item!r:.40}")
    if not items:
        raise SatError(f"{argument}: no file or folder is given")
    return items
