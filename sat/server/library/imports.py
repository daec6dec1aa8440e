"""Transcripts that are dropped on the page, and the recordings that belong to them."""

import hashlib
from contextlib import suppress
from pathlib import Path

from sat.errors import SatError
from sat.files import write_atomic
from sat.formats import native
from sat.server.library.folder import Library, free


def add_transcript(library: Library, upload: Path, name: str) -> Path:
    """Check a transcript and keep it. One that is there already, to the byte, is not doubled."""
    path = library.path_for(name).with_suffix(".json")
    try:
        native.load(upload)
    except SatError as error:
        raise SatError(str(error).replace(str(upload), path.name)) from error
    content = upload.read_bytes()
    with library.lock:
        if not (path.is_file() and path.read_bytes() == content):
            write_atomic(path := free(path), content)
    return path


def add_as_sound(library: Library, upload: Path, name: str) -> Path | None:
    """Put a recording beside the transcript of its name and content that lacks it, if any."""
    recording = library.path_for(name)
    for entry in library.entries():
        beside = entry.path.with_name(recording.name)
        if entry.path.stem == recording.stem and _is_source(upload, beside, entry.path):
            with library.lock:
                if not beside.exists():
                    library.take(upload, beside)
                    return entry.path
    return None


def _is_source(upload: Path, beside: Path, file: Path) -> bool:
    with suppress(SatError):
        source = native.load(file).source
        if source and source.path == beside and not beside.exists():
            with upload.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest() == source.sha256
    return False
