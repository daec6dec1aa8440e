"""Tell glibc to keep the memory that the networks free."""

import ctypes
import sys

# mallopt's parameters, and their values in bytes or arenas.
TRIM_THRESHOLD, MMAP_THRESHOLD, ARENA_MAX = -1, -3, -8
SETTINGS = {TRIM_THRESHOLD: 1 << 30, MMAP_THRESHOLD: 1 << 28, ARENA_MAX: 1}


def keep_freed_memory() -> None:
    """Each of Whisper's layers frees its attention matrix, and by default the next one faults
    the same pages in again: a sixth of a run's time. Only the main arena holds blocks so large."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for parameter, value in SETTINGS.items():
            mallopt(parameter, value)
