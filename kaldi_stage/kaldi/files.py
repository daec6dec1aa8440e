"""Kaldi's `plda`, `mean.vec`, `transform.mat`, archives, script files and `segments`."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kaldi_stage.kaldi.stream import BINARY, Stream, encode_array, reading
from kaldi_stage.plda import Plda
from kaldi_stage.types import Floats


@dataclass(frozen=True)
class Segment:
    """One line of a `segments` file."""

    key: str
    recording: str
    start: float
    end: float


def read_vector(path: Path) -> Floats:
    with reading(path, "a Kaldi vector"):
        return Stream(path.read_bytes()).start_object().array(1)


def read_matrix(path: Path) -> Floats:
    with reading(path, "a Kaldi matrix"):
        return Stream(path.read_bytes()).start_object().array(2)


def write_array(path: Path, array: Floats) -> None:
    """In double precision, which Kaldi reads wherever it reads single."""
    path.write_bytes(BINARY + encode_array(array, "<f8"))


def read_plda(path: Path) -> Plda:
    with reading(path, "a Kaldi PLDA"):
        stream = Stream(path.read_bytes()).start_object()
        stream.expect("<Plda>")
        mean, transform, psi = stream.array(1), stream.array(2), stream.array(1)
        stream.expect("</Plda>")
        if not transform.shape == (len(mean), len(mean)) == (len(psi), len(psi)):
            raise ValueError("its parts differ in size")
        return Plda(mean, transform, psi)


def write_plda(path: Path, plda: Plda) -> None:
    parts = (encode_array(part, "<f8") for part in (plda.mean, plda.transform, plda.psi))
    path.write_bytes(BINARY + b"<Plda> " + b"".join(parts) + b"</Plda> ")


def read_table(path: Path) -> dict[str, Floats]:
    """The vectors or matrices of an archive, or of a script file if its name ends in .scp."""
    return _read_script(path) if path.suffix.lower() == ".scp" else _read_archive(path)


def _read_archive(path: Path) -> dict[str, Floats]:
    table = {}
    with reading(path, "a Kaldi archive"):
        stream = Stream(path.read_bytes())
        while stream.has_more():
            key = stream.token()
            table[key] = stream.start_object().array()
    return table


def _read_script(path: Path) -> dict[str, Floats]:
    @cache
    def contents(name: str) -> bytes:
        # Kaldi's paths start from the recipe's folder; once copied, archives lie beside the script.
        archive = Path(name) if Path(name).is_file() else path.parent / Path(name).name
        if not archive.is_file():
            raise ValueError(f"it points to {name}, which is not there")
        return archive.read_bytes()

    table = {}
    with reading(path, "a Kaldi script file"):
        for number, line in _lines(path):
            key, *rest = line.split(maxsplit=1)
            if not rest or line.endswith("|"):
                raise ValueError(f"line {number} is not KEY FILE:OFFSET (commands are never run)")
            name, _, offset = rest[0].rpartition(":")
            name, at = (name, int(offset)) if offset.isdigit() else (rest[0], 0)
            table[key] = Stream(contents(name), at).start_object().array()
    return table


def write_table(archive: Path, table: Mapping[str, Floats]) -> None:
    """Write a binary archive, and its script file beside it."""
    lines = []
    with archive.open("wb") as file:
        for key, array in table.items():
            file.write(f"{key} ".encode())
            lines.append(f"{key} {archive.resolve()}:{file.tell()}\n")
            file.write(BINARY + encode_array(array, "<f4"))
    archive.with_suffix(".scp").write_text("".join(lines), encoding="utf-8")


def read_segments(path: Path) -> list[Segment]:
    with reading(path, "a Kaldi segments file"):
        return [_parse_segment(number, line) for number, line in _lines(path)]


def _parse_segment(number: int, line: str) -> Segment:
    try:
        key, recording, start, end = line.split()[:4]  # A fifth column names a channel.
        segment = Segment(key, recording, float(start), float(end))
    except ValueError:
        raise ValueError(f"line {number} is not KEY RECORDING START END") from None
    if not 0 <= segment.start < segment.end < math.inf:
        raise ValueError(f"line {number} runs from {start} to {end} s")
    return segment


def write_segments(path: Path, segments: Iterable[Segment]) -> None:
    lines = (f"{s.key} {s.recording} {s.start:.3f} {s.end:.3f}\n" for s in segments)
    path.write_text("".join(lines), encoding="utf-8")


def read_options(path: Path) -> dict[str, str]:
    """A config file of `--name=value` lines, such as `mfcc.conf`."""
    options = {}
    with reading(path, "a Kaldi config file"):
        for number, line in _lines(path):
            name, _, value = line.partition("#")[0].strip().partition("=")
            if name.startswith("--"):
                options[name[2:].strip().replace("_", "-").lower()] = value.strip() or "true"
            elif name:
                raise ValueError(f"line {number} is not --name=value")
    return options


def _lines(path: Path) -> list[tuple[int, str]]:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
