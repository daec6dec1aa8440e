"""How any module reports progress and notices, without knowing who is watching.

By default progress goes nowhere and notices go to the "sat" logger. The command line and the
server each put a watcher of their own in place with `watching`.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Literal, TypeVar

Item = TypeVar("Item")
Advance = Callable[[float], None]  # Adds to the amount done. Safe to call from any thread.
Unit = Literal["steps", "bytes"]


class Watcher:
    """Receives progress and notices. Subclass it to show them."""

    def task(self, label: str, total: float | None, unit: Unit) -> AbstractContextManager[Advance]:
        return nullcontext(lambda amount: None)

    def notice(self, text: str) -> None:
        logging.getLogger("sat").warning("%s", text)


_CANCELS = "raised_by_watcher"
_watcher = ContextVar("watcher", default=Watcher())  # noqa: B039 (it holds no state)
_record = ContextVar[list[str] | None]("record", default=None)


def watcher() -> Watcher:
    return _watcher.get()


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Send this thread's reports, and those of the work it starts, to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def task(label: str, total: float | None = None, unit: Unit = "steps") -> Iterator[Advance]:
    """`with task("Downloading", size, "bytes") as advance: ... advance(n)`."""
    with ExitStack() as stack:
        with _cancelling():
            advance = stack.enter_context(_watcher.get().task(label, total, unit))
        yield _cancelling()(advance)


@contextmanager
def _cancelling() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        vars(error)[_CANCELS] = True
        raise


def cancels(error: BaseException) -> bool:
    """Whether a watcher raised this. Code that retries or forgives errors must let it through."""
    return _CANCELS in vars(error)


def track(items: Sequence[Item], label: str) -> Iterator[Item]:
    """Each item in turn, as one step of a task."""
    with task(label, len(items)) as advance:
        for item in items:
            yield item
            advance(1)


def notice(text: str) -> None:
    """Tell the user one line that they should know, though the work goes on."""
    if (record := _record.get()) is not None:
        record.append(text)
    with _cancelling():
        _watcher.get().notice(text)


@contextmanager
def recording() -> Iterator[list[str]]:
    """List the notices given in this block. They are still shown; no outer block lists them."""
    record: list[str] = []
    token = _record.set(record)
    try:
        yield record
    finally:
        _record.reset(token)
