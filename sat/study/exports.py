"""Writing a stored transcript's exports again, without losing any file that is in the way."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from sat import progress
from sat.errors import SatError
from sat.files import write_atomic
from sat.formats import FORMATS, identified, is_export, render
from sat.formats.html.sound import find_audio
from sat.formats.native import load
from sat.transcript import Transcript


def export(
    file: Path, formats: Sequence[str], folder: Path, audio: Path | None = None
) -> list[Path]:
    """Write `file` in each format. A different file of the same name is kept as a backup."""
    transcript = load(file)
    written = []
    for format in formats:
        path = folder / _sibling(file, format).name
        sound = audio or (find_audio(transcript, [path]) if format == "html" else None)
        content = content_of(transcript, file, format, sound)
        if path.is_file() and not is_export(path, transcript, format):
            _back_up(path)
        write_atomic(path, content)
        written.append(path)
    return written


def content_of(transcript: Transcript, file: Path, format: str, audio: Path | None = None) -> bytes:
    """One export of the transcript that is stored in `file`."""
    path = _sibling(file, format)
    if format == "html" and audio is None:
        audio = find_audio(transcript, [path])
    return render(identified(transcript, path, format), format, audio)


def rename(file: Path, transcript: Transcript, names: Mapping[str, str]) -> list[Path]:
    """Rename the speakers of `transcript` in its file, and in the untouched exports beside it."""
    try:
        renamed = transcript.rename(names)
    except SatError as error:
        raise SatError(f"{file}: {error}") from error
    contents = {}
    for format in FORMATS:
        path = _sibling(file, format)
        if format == "json" or path == file or not path.is_file():
            continue
        if is_export(path, transcript, format):
            contents[path] = content_of(renamed, file, format)
        elif not is_export(path, renamed, format):
            progress.notice(
                f"{path} differs from the transcript, so it is left as it is;"
                f" `sat export --format {format}` writes it again."
            )
    contents[file] = render(renamed, "json")  # Last, so that a run cut short can be repeated.
    if len(renamed.speakers) < len(transcript.speakers):
        _back_up(file)  # No renaming undoes a merge.
    for path, content in contents.items():
        write_atomic(path, content)
    return list(contents)


def _sibling(file: Path, format: str) -> Path:
    return file.with_name(file.stem + FORMATS[format].suffix)


def _back_up(path: Path) -> None:
    names = (f"{path.name}.bak{number or ''}" for number in count())
    backup = next(free for name in names if not (free := path.with_name(name)).exists())
    write_atomic(backup, path.read_bytes(), private=not path.stat().st_mode & 0o044)
    progress.notice(f"The earlier {path.name} is kept as {backup}.")
