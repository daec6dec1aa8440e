"""The exceptions that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class SatError(Exception):
    """Something the user can put right. The message is one line: the file, then the cause."""


class SetupError(SatError):
    """A fault that every recording would meet, so that a job of many should stop."""


@contextmanager
def as_sat_error(kind: type[Exception], subject: object = None) -> Iterator[None]:
    """Turn a lower package's errors into ours. `subject` is the file or option at fault."""
    try:
        yield
    except kind as error:
        raise SatError(f"{subject}: {error}" if subject else str(error)) from error
