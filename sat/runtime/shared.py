"""A resource that overlapping calls share: the first in opens it, and the last out closes it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Generic, TypeVar

Resource = TypeVar("Resource")


class Shared(Generic[Resource]):
    def __init__(self, open: Callable[[], AbstractContextManager[Resource]]) -> None:
        self._open, self._stack = open, ExitStack()
        self._lock, self._users = threading.Lock(), 0

    @contextmanager
    def use(self) -> Iterator[Resource]:
        with self._lock:
            if not self._users:
                self._resource = self._stack.enter_context(self._open())
            self._users += 1
        try:
            yield self._resource
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._stack.close()
