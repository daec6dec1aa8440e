"""Kaldi's tokens, numbers, vectors and matrices, in its binary and text forms."""

import math
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from kaldi_stage.types import Floats, ModelError

BINARY = b"\0B"  # opens every binary object
ARRAYS = {"FV": ("<f4", 1), "DV": ("<f8", 1), "FM": ("<f4", 2), "DM": ("<f8", 2)}  # type, axes
TOKEN = re.compile(rb"\s*(\S+)\s?")
BRACKETS = re.compile(rb"\s*\[([^\]]*)\]\s*")


@contextmanager
def reading(path: Path, what: str) -> Iterator[None]:
    """Turn a failure to read or parse `path` into one line that names it."""
    try:
        yield
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise ModelError(f"{path}: can't be read as {what}: {error}") from error


class Stream:
    """A place in a file's bytes. Every method raises ValueError on what it does not expect."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at, self.binary = data, at, False

    def start_object(self) -> "Stream":
        self.binary = self.data.startswith(BINARY, self.at)
        self.at += len(BINARY) * self.binary
        return self

    def has_more(self) -> bool:
        return TOKEN.match(self.data, self.at) is not None

    def token(self) -> str:
        return self._match(TOKEN, "it ends too soon").decode(errors="replace")

    def expect(self, token: str) -> None:
        if self.token() != token:
            raise ValueError(f"{token} is missing")

    def integer(self) -> int:
        if not self.binary:
            return int(self.token())
        return int.from_bytes(self._take(self._take(1)[0]), "little", signed=True)

    def real(self) -> float:
        if not self.binary:
            return float(self.token())
        size = self._take(1)[0]
        return float(np.frombuffer(self._take(size), "<f8" if size == 8 else "<f4", 1)[0])

    def flag(self) -> bool:
        return self._take(1) == b"T"

    def array(self, axes: int | None = None) -> Floats:
        """A vector or a matrix of finite numbers."""
        array = self._binary_array() if self.binary else self._text_array()
        if axes and array.ndim != axes:
            raise ValueError(f"it has a {'matrix' if axes == 1 else 'vector'} in the wrong place")
        if not np.isfinite(array).all():
            raise ValueError("it holds NaN or infinity")
        return array

    def _binary_array(self) -> Floats:
        kind = self.token()
        if kind.startswith("CM"):
            raise ValueError("it holds compressed features")
        if kind not in ARRAYS:
            raise ValueError("no vector or matrix where one should be")
        dtype, axes = ARRAYS[kind]
        shape = [self.integer() for _ in range(axes)]
        size = math.prod(shape) * np.dtype(dtype).itemsize
        return np.frombuffer(self._take(size), dtype).reshape(shape)

    def _text_array(self) -> Floats:
        body = self._match(BRACKETS, "no vector or matrix where one should be")
        rows = [line.split() for line in body.splitlines() if line.strip()]
        array = np.array(rows, float)
        return array if b"\n" in body.rstrip() else array.ravel()

    def _take(self, size: int) -> bytes:
        if not 0 <= size <= len(self.data) - self.at:
            raise ValueError("it ends too soon")
        self.at += size
        return self.data[self.at - size : self.at]

    def _match(self, pattern: re.Pattern[bytes], otherwise: str) -> bytes:
        found = pattern.match(self.data, self.at)
        if not found:
            raise ValueError(otherwise)
        self.at = found.end()
        return found[1]


def encode_array(array: Floats, dtype: str) -> bytes:
    """A vector or matrix in binary form, as "<f4" or "<f8"."""
    kind = next(name for name, form in ARRAYS.items() if form == (dtype, array.ndim))
    sizes = b"".join(struct.pack("<bi", 4, size) for size in array.shape)
    return f"{kind} ".encode() + sizes + array.astype(dtype).tobytes()
