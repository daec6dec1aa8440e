"""The Runner that every stage is given: threads, progress and stored results."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from itertools import count, islice
from queue import Empty, PriorityQueue
from typing import Any, Self, TypeVar

from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from kaldi_stage.types import Runner
from sat import progress
from sat.jobs.state import Store, digest

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_DEFAULT_THREADS = 16  # Each busy worker holds a chunk's activations in memory.
AHEAD = 4  # Items in hand for each thread: one slow item leaves no thread idle.

_spare = ContextVar("spare", default=False)


def default_threads() -> int:
    """The cores that this process may use, by its CPU affinity and its container's quota."""
    from loky import cpu_count

    return min(int(cpu_count()), MOST_DEFAULT_THREADS)


class Workers:
    """Single-threaded workers, as a context manager. Calling the object runs a stage.

    Any number of stages, from any threads, may share the workers at once. Leaving the block
    drops the work that hasn't started and doesn't wait for the rest, so Ctrl-C is prompt.
    """

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or default_threads()
        self._pool = ThreadPoolExecutor(self.threads, thread_name_prefix="sat")
        self._queue: PriorityQueue[tuple[bool, int, Future[Any], Callable[[], Any]]] = (
            PriorityQueue()
        )
        self._order = count()

    def __enter__(self) -> Self:
        # A threaded BLAS would fight the workers, and its sums vary with its thread count.
        self._blas = threadpool_limits(1, user_api="blas")
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        with suppress(Empty):
            while True:
                self._queue.get_nowait()[2].cancel()
        self._blas.restore_original_limits()

    def submit(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Start one call on a worker. It must not itself wait for the workers."""
        future: Future[Result] = Future()
        call = partial(copy_context().run, work, *arguments)
        self._queue.put((_spare.get(), next(self._order), future, call))
        self._pool.submit(lambda: _settle(*self._queue.get_nowait()[2:]))  # The most urgent.
        return future

    def meanwhile(
        self, work: Callable[..., Result], *arguments: Any, spare: bool = False
    ) -> Future[Result]:
        """Start a call that runs stages of its own. With one thread, make it here and now.

        `spare` stages get only workers that would be idle, as at the end of another stage.
        """
        future: Future[Result] = Future()
        if self.threads == 1:
            future.set_result(work(*arguments))
        else:
            context = copy_context()
            context.run(_spare.set, spare)
            call = partial(context.run, work, *arguments)
            threading.Thread(target=_settle, args=[future, call], daemon=True).start()
        return future

    def __call__(
        self, stage: str, work: Callable[[Item], Result], items: Sequence[Item], /
    ) -> Generator[Result, None, None]:
        """`work(item)` for each item, in order, with few results held at a time."""
        label = f"{stage} (in spare time)" if _spare.get() else stage
        with progress.task(label, len(items)) as advance:

            def step(item: Item) -> Result:
                result = work(item)
                advance(1)
                return result

            started = (self.submit(step, item) for item in items)
            ahead = deque(islice(started, AHEAD * self.threads))
            try:
                while ahead:
                    result = ahead.popleft().result()
                    ahead.extend(islice(started, 1))
                    yield result
            finally:
                for future in ahead:
                    future.cancel()

    def keeping(self, store: Store, *context: object) -> Runner:
        """A Runner that stores each result as it is made, and replays those it finds.

        `context` must name all that results depend on, other than the stage and the item.
        """

        def run(
            stage: str, work: Callable[[Item], NDArray[Any]], items: Sequence[Item], /
        ) -> Iterator[NDArray[Any]]:
            def make(pair: tuple[str, Item]) -> NDArray[Any]:
                result = work(pair[1])
                store.put(pair[0], result)
                return result

            known = store.keys()
            pairs = [(digest(context, stage, item), item) for item in items]
            # Only what is left to do goes to the workers, so the time left is true on resuming.
            with closing(self(stage, make, [p for p in pairs if p[0] not in known])) as made:
                for pair in pairs:
                    result = store.get(pair[0]) if pair[0] in known else next(made)
                    yield self.submit(make, pair).result() if result is None else result

        return run


def _settle(future: Future[Result], call: Callable[[], Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call())
        except BaseException as error:  # Whoever asks for the result gets it.
            future.set_exception(error)
