"""The folder that is served: its transcripts, and places in it for what arrives.

What the server needs for itself is under the hidden `.sat`, in folders that are the user's alone.
"""

import hashlib
import os
import re
import secrets
import shutil
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path
from starlette.exceptions import HTTPException

from sat.audio.folders import MEDIA_SUFFIXES
from sat.errors import SatError
from sat.files import Stamp, check_writable, stamp_of
from sat.formats import FORMATS
from sat.layout.passages import one_line
from sat.store.folders import foreign_transcripts, is_transcript, own_file, stem_of
from sat.store.writer import editing

LONGEST_STEM = 180  # bytes, which leaves room for a number and any export's suffix
RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # on Windows


@dataclass(frozen=True, slots=True)
class Entry:
    """A transcript's file, as it was when the folder was last looked at."""

    id: str
    path: Path
    changed: int  # nanoseconds since 1970
    stamp: Stamp


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = threading.RLock()  # Held to name, move or replace a file.
        self._seen: dict[str, tuple[Entry, bool]] = {}  # and whether it is sat's JSON
        self._paths: dict[str, Path] = {}  # by id
        self._renamed: dict[str, Path] = {}  # by earlier id, so that an open page can still save

    def private(self, name: str) -> Path:
        (path := self.folder / ".sat" / name).mkdir(mode=0o700, parents=True, exist_ok=True)
        return path

    def entries(self) -> list[Entry]:
        """Every transcript, the latest first. Only files that have changed are opened."""
        before, seen = self._seen, {}
        for name, stat in _files(str(self.folder), (".json", ".vtt", ".srt")):
            if (known := before.get(name)) is None or known[0].stamp != stamp_of(stat):
                path = Path(name)
                is_ours = path.suffix.lower() == ".json" and is_transcript(path)
                known = Entry(self._hash(path), path, stat.st_mtime_ns, stamp_of(stat)), is_ours
            seen[name] = known
        entries = [entry for entry, is_ours in seen.values() if is_ours]
        others = {entry.path: entry for entry, is_ours in seen.values() if not is_ours}
        foreign = foreign_transcripts(others, (entry.path for entry in entries))
        entries += [replace(others[path], id=self.id_of(path)) for path in foreign]
        self._seen, self._paths = seen, {entry.id: entry.path for entry in entries}
        return sorted(entries, key=lambda entry: (-entry.changed, entry.id))

    def find(self, id: str) -> Path:
        """Requests name transcripts by id, so that no path ever comes from one."""
        if not ((path := self._paths.get(id)) and path.is_file()):
            self.entries()
            path = self._paths.get(id) or self._renamed.get(id)
        if path is None or not path.is_file():
            raise HTTPException(404, "This transcript has been moved or removed.")
        return own if (own := own_file(path)).exists() else path

    def recordings(self) -> list[Path]:
        """Every audio and video file, by name."""
        return sorted(Path(name) for name, _ in _files(str(self.folder), tuple(MEDIA_SUFFIXES)))

    def rename(self, id: str, title: str) -> Path:
        """Rename a transcript with its exports and backups. Its recording keeps its name."""
        if not (stem := _safe(re.sub(r"[/\\]", "_", title))):
            raise SatError("The name is empty.")
        with self.lock, editing([file := self.find(id)]) as edit:
            old, suffix = self.id_of(file), file.name.removeprefix(stem_of(file))
            if (new := file.with_name(stem + suffix)) != file:
                edit.move(file, new)
        for sound in self.private("sound").glob(f"{old}-*"):
            sound.replace(sound.with_name(sound.name.replace(old, self.id_of(new))))
        earlier = [id for id, path in self._renamed.items() if path == file]
        self._renamed |= dict.fromkeys([*earlier, old], new)
        return new

    def id_of(self, path: Path) -> str:
        """Another tool's transcript has the id of the JSON that its first edit makes."""
        return self._hash(own_file(path))

    def _hash(self, path: Path) -> str:
        return hashlib.sha256(os.fsencode(self.place(path))).hexdigest()[:16]

    def place(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def path_for(self, name: str) -> Path:
        """Where a file belongs that a browser calls `name`, which may have folders in it."""
        parts = [safe for part in re.split(r"[/\\]", name) if (safe := _safe(part))]
        *folders, file = parts or ["recording"]
        home = self.folder
        for folder in folders:  # A file may have the folder's name, or a link that leads outside.
            places = (home / numbered for numbered in _numbered(folder))
            home = next(p for p in places if not p.is_symlink() and (p.is_dir() or not p.exists()))
        return home / file

    def take(self, file: Path, path: Path) -> None:
        """Move an upload into the folder, and note that it is the server's own copy."""
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(file, path)
        self.claim(path)

    @contextmanager
    def incoming(self) -> Iterator[Path]:
        """A place for an upload under way, which is deleted unless it is taken."""
        path = self.private("incoming") / secrets.token_hex(8)
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def claim(self, path: Path) -> None:
        self._claim_of(path).touch()

    def is_upload(self, path: Path) -> bool:
        """A recording that the user put in the folder may be the only copy, so it is let be."""
        return path.is_file() and self._claim_of(path).exists()

    def release(self, path: Path) -> None:
        self._claim_of(path).unlink(missing_ok=True)

    def _claim_of(self, path: Path) -> Path:
        return self.private("uploaded") / f"{self._hash(path)}-{path.stat().st_size}"


@contextmanager
def opened(folder: Path | None) -> Iterator[Library]:
    """The library, for this process alone: two servers would both resume its jobs."""
    if folder is None:
        folder = user_data_path("sat") / "library"
        with suppress(OSError):  # The next step names the cause.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    check_writable(folder := folder.expanduser())
    library = Library(folder.resolve())
    hidden = library.private("incoming").parent
    try:
        held = FileLock(hidden / "lock").acquire(timeout=0)
    except Timeout:
        raise SatError(f"{folder}: another sat serve has it; use that, or name a folder") from None
    with held:
        (hidden / ".gitignore").write_text("*\n")
        for cut_short in library.private("incoming").iterdir():
            cut_short.unlink()
        yield library


def free(path: Path) -> Path:
    """`path`, or else `name (2).mp3` and so on: the first whose stem no file has, in any case."""
    others = list(path.parent.glob("*"))
    names = {_folded(other.name) for other in others}
    taken = {_folded(other.stem) for other in others if not other.is_dir()}

    def unused(stem: str) -> bool:
        suffixes = (path.suffix, *(format.suffix for format in FORMATS.values()))
        return _folded(stem) not in taken and names.isdisjoint(_folded(stem + s) for s in suffixes)

    return path.with_name(next(filter(unused, _numbered(path.stem))) + path.suffix)


def _numbered(name: str) -> Iterator[str]:
    return (f"{name} ({number})" if number > 1 else name for number in count(1))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _safe(name: str) -> str:
    """A name that any file system takes, and that is not hidden."""
    name = re.sub('[<>:"|?*]', "_", one_line(name)).strip(". ")
    suffix = Path(name).suffix if len(Path(name).suffix) < 12 else ""
    stem = name.removesuffix(suffix).encode(errors="replace")[:LONGEST_STEM].decode(errors="ignore")
    return "_" * bool(RESERVED.match(name)) + stem + suffix


def _files(folder: str, suffixes: tuple[str, ...]) -> Iterator[tuple[str, os.stat_result]]:
    """Done at each look at the home page, so no Path is made and no other file is asked about."""
    with suppress(OSError), os.scandir(folder) as children:
        for child in children:
            if child.name[0] == ".":
                continue
            if child.is_dir(follow_symlinks=False):
                yield from _files(child.path, suffixes)
            elif child.name.lower().endswith(suffixes):
                with suppress(OSError):  # It has just been removed.
                    if child.is_file():
                        yield child.path, child.stat()
