"""From what the user named to the list of recordings, each with a name of its own to write to."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from sat.audio.folders import walk_media
from sat.batch.manifest import Entry, read_manifest
from sat.errors import SatError
from sat.formats import FORMATS
from sat.formats.ids import field_id
from sat.options import Options
from sat.runtime.state import digest

STDIN = Path("-")
Name = TypeVar("Name")


@dataclass(frozen=True)
class Item:
    """One recording of a job."""

    files: tuple[Path, ...]  # one, or the tracks of one recording
    options: Options
    place: Path  # where its outputs go under the output folder, but for their suffixes
    id: str | None = None  # its id in RTTM, where another recording has the same stem
    among_others: bool = False
    seconds: float = 1.0  # its length, once its header has been read

    @property
    def name(self) -> str:
        return str(self.files[0])


def plan(
    paths: Sequence[Path], options: Options, manifest: Path | None = None, as_tracks: bool = False
) -> list[Item]:
    """The recordings in `paths` and in the manifest, each once. Folders are walked and mirrored."""
    if not paths and not manifest:
        raise SatError("name a recording, a folder or a --manifest")
    folders = [path for path in paths if path != STDIN and path.is_dir()]
    items: dict[str, Item] = {}
    for path in paths:
        # Several folders keep their own names, so that their contents can't meet.
        top = Path(path.resolve().name if len(folders) > 1 else "")
        if path in folders:
            found = [(file, top / file.relative_to(path)) for file in walk_media(path)]
        else:
            found = [(path, Path("stdin" if path == STDIN else path.name))]
        for file, place in found:
            items.setdefault(_address(file), Item((file,), options, place))
    if manifest:
        _add_manifest(items, manifest, folders, options)
    if not items:
        raise SatError(f"{', '.join(map(str, paths))}: holds no audio or video files")
    listed = list(items.values())
    if as_tracks:
        listed = [replace(listed[0], files=tuple(item.files[0] for item in listed))]
    if options.words and len(listed) > 1:
        raise SatError(f"{options.words}: holds one recording's words, not {len(listed)}")
    return named_apart(listed)


def _address(file: Path) -> str:
    """The same for every spelling of a path. A link keeps its own name, and so its own outputs."""
    return str(Path(os.path.realpath(file.parent)) / file.name)


def _add_manifest(
    items: dict[str, Item], manifest: Path, folders: Sequence[Path], options: Options
) -> None:
    seen: dict[str, Entry] = {}
    for entry in read_manifest(manifest):
        file, place = _locate(entry.file, [*folders, manifest.parent])
        address = _address(file)
        first = seen.setdefault(address, entry)
        if first.changes != entry.changes:
            lines = f"lines {first.line} and {entry.line}"
            raise SatError(f"{manifest}: {lines} give {entry.file} different settings")
        item = items.get(address) or Item((file,), options, place)
        items[address] = replace(item, options=options.but(**entry.changes))


def _locate(written: str, folders: Sequence[Path]) -> tuple[Path, Path]:
    """A manifest's file, in the first folder that has it, and its place among the outputs."""
    spellings = [PureWindowsPath(written).as_posix(), written]
    spellings += [unicodedata.normalize(form, spellings[0]) for form in ("NFC", "NFD")]
    tries = [(folder, Path(os.path.expanduser(s))) for folder in folders for s in spellings]  # noqa: PTH111
    folder, path = next(((f, p) for f, p in tries if os.path.lexists(f / p)), tries[0])
    outside = path.is_absolute() or ".." in path.parts or not path.name
    return folder / path, Path(path.name.strip(".") or "recording") if outside else path


def named_apart(items: Sequence[Item]) -> list[Item]:
    places = _distinct([_places(item) for item in items], _file_names)
    stems = [item.place.stem for item in items]
    choices = [
        [stem, "_".join(place.parts), f"{stem}_{digest(str(place))[:8]}"]
        for stem, place in zip(stems, places, strict=True)
    ]
    ids = _distinct(choices, lambda name: [field_id(name)])
    several = len(items) > 1
    return [
        replace(item, place=place, id=None if name == stem else name, among_others=several)
        for item, place, name, stem in zip(items, places, ids, stems, strict=True)
    ]


def _places(item: Item) -> list[Path]:
    """Ever more telling names: `a`, `a.mp3`, `calls/a`, `calls/a.mp3` and so on upwards."""
    address = Path(_address(item.files[0]))
    longer = [Path(*address.parts[-n:]) for n in range(2, len(address.parts))]
    whole = [item.place, *(longer[:3] if len(item.place.parts) == 1 else [])]
    places = [place for path in whole for place in (path.with_name(path.stem), path)]
    return [*places, item.place.with_name(f"{item.place.stem}-{digest(str(address))[:8]}")]


def _file_names(place: Path) -> Iterable[str]:
    """Every file that a place may be written as, as a disk that ignores case would see it."""
    name = unicodedata.normalize("NFC", str(place))
    return {f"{name}{format.suffix}".casefold() for format in FORMATS.values()}


def _distinct(choices: list[list[Name]], claims: Callable[[Name], Iterable[str]]) -> list[Name]:
    """The earliest of each one's choices at which its claims meet nobody else's."""
    while True:
        counts = Counter(claim for names in choices for claim in claims(names[0]))
        clashing = [
            names
            for names in choices
            if len(names) > 1 and any(counts[claim] > 1 for claim in claims(names[0]))
        ]
        if not clashing:
            return [names[0] for names in choices]
        for names in clashing:
            del names[0]
