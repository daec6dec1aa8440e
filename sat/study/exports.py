"""`sat.export`: stored transcripts in other formats."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Unpack

from sat.aligning.files import notice_unreturned
from sat.errors import SatError
from sat.files import StrPath, as_path
from sat.formats import FORMATS, parse_formats, render_at
from sat.formats.imports.transcripts import load
from sat.layout.style import Style, StyleKeywords
from sat.store import tables, writer
from sat.study.folders import Paths, Stored, each, find


def export(
    paths: Paths,
    formats: str | Iterable[str],
    output: StrPath | None = None,
    *,
    audio: StrPath | None = None,
    **style: Unpack[StyleKeywords],
) -> list[Path]:
    """Write each transcript in `formats`, beside it or under `output`, and return the files.

    The CSV of a folder is one table, `transcripts.csv`, unless `output` is a name for it.
    """
    folder = None if output is None else as_path(output, "output")
    sound = None if audio is None else as_path(audio, "audio")
    return write(find(paths, read_only=True), parse_formats(formats), folder, Style(**style), sound)


def write(
    files: Sequence[Stored],
    formats: Sequence[str],
    output: Path | None,
    style: Style,
    audio: Path | None = None,
    failures: list[SatError] | None = None,
) -> list[Path]:
    if audio and len(files) > 1:
        raise SatError("--audio goes with one transcript")
    table_of = {stored: _table(stored, formats, output, len(files)) for stored in files}
    own = {stored: [f for f in formats if f != "csv" or not table_of[stored]] for stored in files}
    stems = [str(stored.place.with_suffix("")).casefold() for stored in files]
    if output and len(set(stems)) < len(stems):
        raise SatError(f"{output}: two of the transcripts have one name; export them apart")
    rows: dict[Path, dict[Stored, bytes]] = {}

    def one(stored: Stored) -> list[Path]:
        notice_unreturned(stored.path)
        if table := table_of[stored]:
            rows.setdefault(table, {})[stored] = tables.rows_of(load(stored.path), stored, style)
        if not own[stored]:
            return []
        folder = output and output / stored.place.parent
        return writer.export(stored.path, own[stored], folder=folder, style=style, audio=audio)

    written = [path for paths in each(files, one, failures) for path in paths]
    for path, parts in rows.items():
        here = os.path.realpath(path.parent)
        whole = all(part.folder and os.path.realpath(part.folder) == here for part in parts)
        content, sources = tables.dumps(parts.values()), [part.path for part in parts]
        written.append(tables.write(path, content, sources, style, of_folder=whole))
    return written


def content(
    files: Sequence[Stored], formats: Sequence[str], style: Style, audio: Path | None = None
) -> bytes:
    """What `-o -` prints."""
    for stored in files:
        notice_unreturned(stored.path)
    if list(formats) == ["csv"] and (len(files) > 1 or files[0].folder):
        return tables.dumps(tables.rows_of(load(f.path), f, style) for f in files)
    if len(files) > 1 or len(formats) > 1:
        raise SatError("-o - prints one transcript in one format, or any number as csv")
    file, format = files[0].path, formats[0]
    path = file.with_name(files[0].place.stem + FORMATS[format].suffix)
    return render_at(path, load(file), format, style, audio)


def _table(stored: Stored, formats: Sequence[str], output: Path | None, count: int) -> Path | None:
    """The table that this transcript's rows go to, unless it gets a CSV of its own."""
    named = output and output.suffix.lower() == ".csv" and not output.is_dir()
    if named and list(formats) == ["csv"] and (stored.folder or count > 1):
        return output
    if "csv" in formats and stored.folder:
        return (output or stored.folder) / f"{tables.STEM}.csv"
    return None
