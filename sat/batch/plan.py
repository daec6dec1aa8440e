"""From what the user named to the list of recordings, each with a name of its own to write to."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from sat.audio.folders import walk_media
from sat.audio.media import track_titles
from sat.batch.manifest import Entry, read_manifest
from sat.errors import SatError
from sat.files import file_hash
from sat.formats import FORMATS
from sat.formats.ids import field_id
from sat.options import Options
from sat.runtime.state import digest
from sat.store.receipts import Exports
from sat.store.transactions import content_hash

STDIN = Path("-")
ZOOM_TRACKS = "Audio Record"  # The subfolder of a meeting in which Zoom keeps its tracks.
Name = TypeVar("Name")


@dataclass(frozen=True)
class Item:
    """One recording of a job."""

    files: tuple[Path, ...]  # one, or the tracks of one recording
    options: Options
    place: Path  # where its outputs go under the output folder, but for their suffixes
    id: str | None = None  # its id in RTTM, where another recording has the same stem
    naming: int = 0  # which of its possible ids that is
    among_others: bool = False
    seconds: float = 1.0  # its length, once its header has been read

    @property
    def name(self) -> str:
        return str(self.files[0])

    @property
    def origin(self) -> str | None:
        """A hash of where it is on disk."""
        on_disk = all(file != STDIN and os.path.isfile(file) for file in self.files)  # noqa: PTH113
        return digest([os.path.realpath(file) for file in self.files]) if on_disk else None


def plan(
    paths: Sequence[Path],
    options: Options,
    manifest: Path | None = None,
    as_tracks: bool = False,
    output: Path | None = None,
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
        listed = [
            _from_tracks(listed, folders[0] if len(paths) == len(folders) == 1 else None, output)
        ]
    if options.words and len(listed) > 1 and Path(options.words).suffix.lower() != ".ctm":
        raise SatError(f"{options.words}: holds one recording's words, not {len(listed)}")
    return named_apart(listed, output)


def _from_tracks(tracks: Sequence[Item], folder: Path | None, output: Path | None) -> Item:
    """One recording, of several files or of one file's audio tracks. A folder gives it its name."""
    item = replace(tracks[0], files=tuple(track.files[0] for track in tracks))
    if len(tracks) == 1:
        several = item.options.track is None and _may_have_tracks(item.files[0])
        return replace(item, options=item.options.but(track="all")) if several else item
    if folder is None or (output and _has_outputs(item, output)):
        return item
    folder = folder.resolve()
    name = (folder.parent if folder.name == ZOOM_TRACKS else folder).name
    return replace(item, place=Path(name + item.place.suffix), id=name) if name else item


def _may_have_tracks(file: Path) -> bool:
    if file == STDIN or not file.is_file():  # A pipe can be read only once.
        return True
    with suppress(OSError, SatError), file.open("rb") as stream:  # It fails in its turn.
        return len(track_titles(stream, str(file))) > 1
    return False


def _has_outputs(item: Item, output: Path) -> bool:
    """Whether these tracks were transcribed under the name of the first, here or elsewhere."""
    receipt = Exports(output / item.place.with_suffix("")).receipt
    if not receipt.written or receipt.origin == item.origin:
        return bool(receipt.written)
    return receipt.recording == content_hash("".join(_hash(f) or "" for f in item.files).encode())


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
    spellings += [unicodedata.normalize(form, spellings[0]) for form in ("NFC", "NFD", "NFKC")]
    tries = [(folder, Path(os.path.expanduser(s))) for folder in folders for s in spellings]  # noqa: PTH111
    folder, path = next(((f, p) for f, p in tries if os.path.lexists(f / p)), tries[0])
    outside = path.is_absolute() or ".." in path.parts or not path.name
    return folder / path, Path(path.name.strip(".") or "recording") if outside else path


def named_apart(items: Sequence[Item], output: Path | None = None) -> list[Item]:
    """A recording that has files in `output` keeps their name and its id, whoever has joined it."""
    choices = [_places(item) for item in items]
    settled = _settled(items, choices, output) if output else {}
    places = _distinct(
        [[settled[n][0]] if n in settled else own for n, own in enumerate(choices)], _file_names
    )
    names = [
        [item.place.stem, "_".join(place.parts), f"{item.place.stem}_{digest(str(place))[:8]}"]
        for item, place in zip(items, places, strict=True)
    ]
    ids = _distinct(
        [[own[settled[n][1]]] if n in settled else list(own) for n, own in enumerate(names)],
        lambda name: [field_id(name)],
    )
    several = len(items) > 1
    return [
        replace(
            item,
            place=place,
            id=item.id if id == own[0] else id,
            naming=own.index(id),
            among_others=several,
        )
        for item, place, id, own in zip(items, places, ids, names, strict=True)
    ]


def _settled(
    items: Sequence[Item], choices: Sequence[list[Path]], output: Path
) -> dict[int, tuple[Path, int]]:
    """The place and naming that earlier jobs gave, by the item's index."""
    rivals = Counter(places[0] for places in choices)
    found: dict[Path, tuple[int, int]] = {}
    for index, (item, places) in enumerate(zip(items, choices, strict=True)):
        origin = item.origin
        for place in (place for place in places if origin and place not in found):
            receipt = Exports(output / place).receipt
            contested = receipt.written and rivals[place] > 1  # Then see whether it was moved.
            if origin == receipt.origin or (
                contested and _hash(item.files[0]) == receipt.recording
            ):
                found[place] = index, receipt.naming
                break
    return {index: (place, naming) for place, (index, naming) in found.items()}


def _hash(file: Path) -> str | None:
    try:
        return file_hash(file) or None
    except OSError:
        return None  # It fails in its turn.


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
