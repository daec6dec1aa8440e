"""Signs that a file was never finished, which FFmpeg doesn't report."""

import os
import struct
from typing import IO

OGG_HEADER = 27  # bytes; the last gives the length of the table of segments that follows
OGG_LONGEST_PAGE = OGG_HEADER + 255 + 255 * 255
OGG_END_OF_STREAM = 4  # a flag in the header's sixth byte


def is_wav(file: IO[bytes]) -> bool:
    """Leaves the file at its first chunk."""
    file.seek(0)
    head = file.read(12)
    return head[:4] == b"RIFF" and head[8:] == b"WAVE"


def is_unfinished_wav(file: IO[bytes]) -> bool:
    """Whether a WAV file's header has the wrong length, as when a recorder loses power."""
    size = file.seek(0, os.SEEK_END)
    if not is_wav(file):
        return False
    while len(chunk := file.read(8)) == 8:
        kind, length = struct.unpack("<4sI", chunk)
        end = file.tell() + length
        file.seek(end + length % 2)
        if kind == b"data":
            after = file.read(8)
            fits = end + int.from_bytes(after[4:], "little") < size
            is_chunk = fits and after[:4].strip(b" _").isalnum()
            is_tag = after.startswith((b"ID3", b"TAG"))
            return end > size or not (len(after) < 8 or is_chunk or is_tag)
    return False


def is_cut_ogg(file: IO[bytes]) -> bool:
    """Ogg states no length, but a whole file ends with a whole page that says it is the last."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if file.read(4) != b"OggS":
        return False
    file.seek(max(0, size - OGG_LONGEST_PAGE))
    tail = file.read()
    page = tail[max(0, tail.rfind(b"OggS\0")) :]
    if len(page) < OGG_HEADER or not page[5] & OGG_END_OF_STREAM:
        return True
    table = page[OGG_HEADER : OGG_HEADER + page[OGG_HEADER - 1]]
    return len(page) < OGG_HEADER + page[OGG_HEADER - 1] + sum(table)
