"""`sat refine` on files and folders: which are read, and where each result goes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sat.errors import SatError
from sat.files import write_atomic, writing
from sat.refining.documents import Document, in_own_form, read_document
from sat.store.folders import in_folder, is_transcript
from sat.store.writer import editing
from sat.transcript import Transcript


@dataclass(frozen=True, slots=True)
class Task:
    source: Path
    target: Path

    def read(self, overwrite: bool) -> Document:
        document = read_document(self.source)
        if self.target.exists() and self.target.samefile(self.source):
            raise SatError(f"{self.target}: is the input: choose another folder")
        if self.target.exists() and not overwrite:
            raise SatError(
                f"{self.target}: already exists: pass --overwrite, or choose another folder"
            )
        return document

    def write(self, refined: Document, before: Document) -> None:
        if isinstance(refined, Transcript) and is_transcript(self.source):
            with writing(self.target):
                self.target.parent.mkdir(parents=True, exist_ok=True)
            with editing([self.target]) as edit:
                edit.save(self.target, refined, backup=True)
        else:
            content = in_own_form(refined, before, self.source)
            write_atomic(self.target, content, sources=[self.source], backup=True)


def tasks(paths: Sequence[Path], output: Path) -> list[Task]:
    """Each result has its file's name, and its place under the folder that was named."""
    found: dict[Path, Task] = {}
    for path in paths:
        inside = sorted(_transcripts(path, output)) if path.is_dir() else [path]
        if not inside:
            raise SatError(f"{path}: no transcripts in this folder")
        for source in inside:
            target = output / source.relative_to(path if path.is_dir() else path.parent)
            other = found.setdefault(target, Task(source, target)).source
            if other.resolve() != source.resolve():
                raise SatError(f"{source}: its result would replace that of {other}")
    sources = {task.source.resolve(): task for task in found.values()}
    for task in found.values():
        if sources.get(task.target.resolve(), task) is not task:
            raise SatError(f"{task.target}: is an input: choose another folder")
    return list(found.values())


def _transcripts(folder: Path, output: Path) -> Iterator[Path]:
    """Those that every command reads, and DiarizationLM's files unless they are exports."""
    timed = [stored.path for stored in in_folder(folder, output, read_only=True)]
    yield from timed
    stems = {path.with_suffix("") for path in timed}
    for path in folder.rglob("[!.]*"):
        exported = path.with_suffix("") in stems or path.with_suffix("").with_suffix("") in stems
        earlier = (
            output.resolve() in path.resolve().parents and output.resolve() != folder.resolve()
        )
        if path.suffix.lower() in (".txt", ".json") and not (exported or earlier):
            with suppress(SatError):
                if not isinstance(read_document(path), Transcript):
                    yield path
