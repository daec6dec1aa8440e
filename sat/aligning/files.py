"""Which recording or transcript a text belongs to, and which texts have been brought in."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sat import progress
from sat.audio.finder import find_recording
from sat.audio.folders import MEDIA_SUFFIXES
from sat.errors import SatError
from sat.files import file_hash, write_atomic
from sat.formats import format_of, is_export, native
from sat.formats.imports.transcripts import is_captions, recording_stem
from sat.store.folders import is_transcript
from sat.store.receipts import beside

TEXT_SUFFIXES = (".docx", ".md", ".txt", ".vtt", ".srt")  # In a folder, the first is preferred.


@dataclass(frozen=True)
class Task:
    text: Path
    target: Path  # the JSON to write
    stored: Path | None = None  # The recording's transcript, which the text corrects.
    audio: Path | None = None


def plan(text: Path, audio: Path | None = None, output: Path | None = None) -> Task:
    """`audio` is the recording, or a folder to look in. The JSON goes in any `output`."""
    for path in filter(None, (text, audio)):
        if not path.exists():
            raise SatError(f"{path}: No such file or directory")
    folders = [folder for folder in (output, text.parent) if folder]
    if audio and not audio.is_dir():
        stored = _transcript_of(audio, [*folders, audio.parent], recording_stem(text))
    else:
        stored, audio = _by_name(text, folders, audio or text.parent)
    if found := stored or audio:
        home = output or (stored or text).parent
        target = stored if stored and home == stored.parent else home / f"{found.stem}.json"
        return Task(text, target, stored, audio)
    raise SatError(f"{text}: no recording or transcript has its name; give one with --audio")


def plan_folder(folder: Path, audio: Path | None, output: Path | None) -> Iterator[Task]:
    """A task for each recording with a text that hasn't been brought in, in any subfolder."""
    if audio and not audio.is_dir():
        raise SatError(f"{audio}: for a folder of texts, --audio must be a folder too")
    texts = [folder / name for name in _names(folder, TEXT_SUFFIXES)]
    planned: dict[Path, Task] = {}
    for text in sorted(texts, key=lambda path: TEXT_SUFFIXES.index(path.suffix.lower())):
        try:
            task = plan(text, audio, output)
        except SatError:
            progress.notice(f"Skipped {text}: no recording or transcript has its name")
            continue
        if task.stored and not _is_waiting(text, task.stored):
            continue
        if (first := planned.setdefault(task.target, task)) is not task:
            progress.notice(f"Skipped {text}: {first.text.name} is of the same recording")
    yield from planned.values()
    for child in sorted(path for path in folder.iterdir() if path.is_dir()):
        if not (child.name.startswith(".") or child.is_symlink() or child == output):
            sounds = audio and (audio / child.name if (audio / child.name).is_dir() else audio)
            yield from plan_folder(child, sounds, output and output / child.name)


def mark_returned(text_hash: str, file: Path) -> None:
    """Note beside the transcript `file` that a text with this hash has been brought in."""
    write_atomic(_mark(text_hash, file), b"")


def notice_unreturned(file: Path) -> None:
    """Say so if the Word file beside a transcript has edits that the transcript lacks."""
    word_file = file.with_suffix(".docx")
    with suppress(SatError, OSError):  # Whatever opens the transcript next names the cause.
        if word_file.is_file() and file.suffix == ".json" and _is_waiting(word_file, file):
            progress.notice(
                f"{word_file} has edits that are not in {file.name};"
                " `sat align` on that file brings them in."
            )


def _is_waiting(text: Path, file: Path) -> bool:
    """Captions never replace a transcript's words unless they are named outright."""
    if is_captions(text) or _mark(file_hash(text), file).exists():
        return False
    exports, format = beside(text.with_name(file.name)), format_of(text)
    if exports.paths[format] != text:  # It is no export, or one under another name.
        return True
    return not exports.untouched(format) and not is_export(text, native.load(file), format)


def _mark(text_hash: str, file: Path) -> Path:
    return file.parent / ".sat" / "aligned" / text_hash[:32]


def _transcript_of(audio: Path, folders: Iterable[Path], stem: str) -> Path | None:
    for file in (folder / f"{name}.json" for folder in folders for name in (stem, audio.stem)):
        if file.is_file() and is_transcript(file):
            transcript = native.load(file)
            if transcript.source is None or audio in find_recording(transcript, audio):
                return file
    return None


def _by_name(text: Path, folders: list[Path], sounds: Path) -> tuple[Path | None, Path | None]:
    """The transcript and the recording with the text's name, or else with the start of it."""
    stem, media = recording_stem(text), _names(sounds, tuple(MEDIA_SUFFIXES))
    for cut in reversed([found.start() for found in re.finditer(r"(?<=\w)[\W_]|$", stem)]):
        files = (folder / f"{stem[:cut]}.json" for folder in folders)
        stored = next((f for f in files if f != text and f.is_file() and is_transcript(f)), None)
        audio = next((sounds / n for n in media if n.rpartition(".")[0] == stem[:cut]), None)
        if stored or audio:
            return stored, audio
    return None, None


def _names(folder: Path, suffixes: tuple[str, ...]) -> list[str]:
    """Without hidden files, or the `~$` ones that Word keeps while a document is open."""
    with os.scandir(folder) as entries:
        names = [e.name for e in entries if e.name.lower().endswith(suffixes) and e.is_file()]
    return sorted(name for name in names if not name.startswith((".", "~$")))
