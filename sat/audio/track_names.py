"""Who is on each track of a recording, as far as its file's name or its title says."""

import re
from collections.abc import Sequence
from pathlib import Path

# Zoom runs together "audio", the person's name, the track's number and a number of ten digits.
_ZOOM = re.compile(r"audio(\D.*?)\d{10,12}")


def from_files(files: Sequence[Path]) -> tuple[str, ...]:
    """Each file's stem, with as many folders as tell them apart."""
    paths = [(*file.parent.parts, _person(file.stem)) for file in files]
    for depth in range(1, max(map(len, paths)) + 1):
        names = tuple(" ".join(parts[-depth:]) for parts in paths)
        if len(set(names)) == len(names):
            return names
    last = [parts[-1] for parts in paths]
    return tuple(f"{name} {n}" if last.count(name) > 1 else name for n, name in enumerate(last, 1))


def from_titles(titles: Sequence[str]) -> tuple[str, ...]:
    """The titles of one file's tracks, if each has its own."""
    names = tuple(" ".join("".join(filter(str.isprintable, title)).split()) for title in titles)
    return names if all(names) and len(set(names)) == len(names) else ()


def _person(stem: str) -> str:
    if not (zoom := _ZOOM.fullmatch(stem)):
        return stem
    name = zoom[1]
    return "".join(
        f" {letter}"
        if letter.isupper() and name[n - 1 : n].islower() and not name.endswith("Mc", 0, n)
        else letter
        for n, letter in enumerate(name)
    )
