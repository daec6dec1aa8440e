"""Writing a bundle's folder by the rules that hold for any other output."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kaldi_stage.adaptation.bundle import check_target
from sat.files import Sources, check_writable, keep_copy, restrict


@contextmanager
def bundle_folder(folder: Path, sources: Sources = ()) -> Iterator[Path]:
    """A folder to write a bundle in. A trained one, which has a report, is copied first."""
    check_writable(folder)
    check_target(folder)
    if (folder / "report.json").exists():
        keep_copy(folder.resolve() if folder.name in ("", "..") else folder)
    restrict([folder], sources)
    yield folder
    restrict(folder.iterdir(), sources)
