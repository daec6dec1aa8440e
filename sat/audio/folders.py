"""The recordings in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

# What a walk through a folder picks up. A file that is named outright may have any suffix.
_AUDIO = "aac ac3 aif aifc aiff amr ape au awb caf ds2 dss eac3 flac gsm m4a m4b mka mp2 mp3 mpga"
_MORE_AUDIO = "oga ogg opus sph spx voc w64 wav wave weba wma wv"
_VIDEO = "3g2 3gp asf avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts vob webm wmv"
MEDIA_SUFFIXES = frozenset(f".{suffix}" for suffix in f"{_AUDIO} {_MORE_AUDIO} {_VIDEO}".split())


def walk_media(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Media files in name order. Hidden ones, such as the `._` files of macOS, are left out."""
    real = folder.resolve()
    if real in above:  # A link back to a parent.
        return
    try:
        children = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError:
        yield folder  # It fails as a recording would, so the summary names it.
        return
    for path in children:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            yield from walk_media(path, above | {real})
        elif path.suffix.lower() in MEDIA_SUFFIXES:
            yield path
