"""The transcripts among the files and folders that a user names."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sat import progress
from sat.errors import SatError
from sat.files import StrPath
from sat.formats import format_of, native, schema
from sat.study.copies import holds_copies
from sat.transcript import Transcript

Paths = StrPath | Iterable[StrPath]
Sources = StrPath | Transcript | Iterable[StrPath | Transcript]
Item = TypeVar("Item")
Result = TypeVar("Result")

_PEEK = 1 << 16  # bytes, at each end of a file, in which a transcript says what it is


@dataclass(frozen=True)
class Stored:
    path: Path
    folder: Path | None = None  # the one that was named, if the file wasn't

    @property
    def place(self) -> Path:
        """Where it lies under that folder."""
        return self.path.relative_to(self.folder or self.path.parent)


def find(paths: Paths, without: Path | None = None) -> list[Stored]:
    """Each transcript once: a file that is named, or one in a folder or below it, by name.

    Hidden files, other JSON, pseudonymised copies and the subfolder `without` are passed over.
    """
    found: dict[str, Stored] = {}
    for path in map(Path, _listed(paths, "paths", (str, os.PathLike))):
        inside = in_folder(path, without)
        if path.is_dir() and not inside:
            raise SatError(f"{path}: no transcripts in this folder; sat keeps them as JSON")
        for stored in inside or [Stored(path)]:
            found.setdefault(os.path.realpath(stored.path), stored)
    return list(found.values())


def in_folder(folder: Path, without: Path | None = None) -> list[Stored]:
    return [Stored(file, folder) for file in _walk(folder, without)]


def gather(sources: Sources) -> list[Path | Transcript]:
    """As `find`, for what only reads: transcripts in memory come after the files."""
    items = _listed(sources, "transcripts", (str, os.PathLike, Transcript))
    paths = [item for item in items if not isinstance(item, Transcript)]
    files = [stored.path for stored in find(paths)] if paths else []
    return [*files, *(item for item in items if isinstance(item, Transcript))]


def opened(source: Path | Transcript) -> Transcript:
    return source if isinstance(source, Transcript) else native.load(source)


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


def _walk(folder: Path, without: Path | None, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    real = Path(os.path.realpath(folder))
    if not folder.is_dir() or real in above or (above and without and real == without.resolve()):
        return
    try:
        children = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise SatError(f"{folder}: {error.strerror}") from None
    for path in children:
        if path.is_dir() and holds_copies(path):  # A rename must put no real name into them.
            if not (without and path.resolve() == without.resolve()):
                progress.notice(f"Skipped {path}: pseudonymised copies; name it to include it")
        elif path.is_dir():
            yield from _walk(path, without, (*above, real))
        elif path.suffix.lower() == ".json" and path.is_file():
            if is_transcript(path):
                yield path
            elif format_of(path) == "json":
                progress.notice(f"Skipped {path}: not a sat transcript")


def is_transcript(path: Path) -> bool:
    """One that is damaged or can't be read counts, so that opening it names the cause."""
    try:
        with path.open("rb") as stream:
            ends = stream.read(_PEEK)
            stream.seek(max(stream.tell(), path.stat().st_size - _PEEK))
            ends += stream.read()
    except OSError:
        return True
    return f'"{schema.FORMAT}"'.encode() in ends.replace(b"\0", b"")  # UTF-16 has the zeros.
