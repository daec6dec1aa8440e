"""The Runner that every stage is given: threads, progress and stored results."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from itertools import count, islice
from queue import Empty, PriorityQueue
from typing import Any, Self, TypeVar

from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from kaldi_stage.types import Runner
from sat import progress
from sat.runtime.shared import Shared
from sat.runtime.state import Store, digest

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_DEFAULT_THREADS = 16  # Each busy worker holds a chunk's activations in memory.
AHEAD = 4  # Items in hand for each thread: one slow item leaves no thread idle.
PATIENCE = 0.25  # seconds between looks for Ctrl-C

_spare = ContextVar("spare", default=False)
_outer = ContextVar["Workers | None"]("outer", default=None)  # Calls that it started end with it.
_running = ContextVar["Workers | None"]("running", default=None)  # whose worker this thread is


def _limit_blas() -> Any:
    """A threaded BLAS would fight the workers, and its sums vary with its thread count."""
    return threadpool_limits(1, user_api="blas")


@contextmanager
def _holding_blas() -> Iterator[None]:
    """OpenBLAS's limit is the whole process's, and only the thread that set it may lift it."""
    with ThreadPoolExecutor(1, "sat blas") as keeper:
        limit = keeper.submit(_limit_blas).result()
        try:
            yield
        finally:
            with suppress(RuntimeError):  # Python is shutting down.
                keeper.submit(limit.restore_original_limits).result()


_one_blas_thread = Shared(_holding_blas)


def default_threads() -> int:
    """The cores that this process may use, by its CPU affinity and its container's quota."""
    from loky import cpu_count

    return min(int(cpu_count()), MOST_DEFAULT_THREADS)


class Task(Future[Result]):
    """A future whose wait Ctrl-C can break. On Windows, an untimed wait can't be."""

    def result(self, timeout: float | None = None) -> Result:
        while timeout is None and not self.done():
            wait([self], PATIENCE)
        return super().result(timeout)


class Pool:
    """Threads that any number of calls share. They live only while one is under way."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or default_threads()
        self.executor = Shared(self._start)
        self.queue: PriorityQueue[tuple[bool, int, Callable[[], None]]] = PriorityQueue()
        self.order = count()

    @contextmanager
    def _start(self) -> Iterator[ThreadPoolExecutor]:
        executor = ThreadPoolExecutor(self.threads, "sat", initializer=_limit_blas)
        with _one_blas_thread.use():
            yield executor
        executor.shutdown(wait=False)


class Workers:
    """One call's share in a pool of single-threaded workers. Calling the object runs a stage.

    Any number of stages, from any threads, may use it at once. Leaving its `with` block drops
    its work that hasn't started and doesn't wait for the rest, so Ctrl-C is prompt.
    """

    def __init__(self, threads: Pool | int | None = None) -> None:
        self._pool = threads if isinstance(threads, Pool) else Pool(threads)
        self.threads = self._pool.threads
        self._stack = ExitStack()
        self._stopped: BaseException | None = None  # What work that starts from now on raises.
        self._waiting: set[Future[Any]] = set()
        self._outer = _outer.get()

    def __enter__(self) -> Self:
        self._executor = self._stack.enter_context(self._pool.executor.use())
        return self

    def __exit__(self, *error: object) -> None:
        self._stopped = CancelledError()
        for future in self._waiting.copy():
            future.cancel()
        self._stack.close()

    def submit(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Start one call on a worker. It must not itself wait for the workers."""
        self._check()
        future: Future[Result] = Task()
        self._waiting.add(future)
        context = copy_context()
        context.run(_running.set, self)
        call = partial(self._settle, future, partial(context.run, work, *arguments))
        self._pool.queue.put((_spare.get(), next(self._pool.order), call))
        self._executor.submit(self._drain)
        return future

    def _check(self) -> None:
        if self._stopped:
            raise self._stopped
        if self._outer:
            self._outer._check()

    def _drain(self) -> None:
        with suppress(Empty):
            while True:
                self._pool.queue.get_nowait()[2]()  # The most urgent, whoever's it is.

    def _settle(self, future: Future[Result], call: Callable[[], Result]) -> None:
        self._waiting.discard(future)
        if future.set_running_or_notify_cancel():
            try:
                self._check()
                future.set_result(call())
            except BaseException as error:  # Whoever asks for the result gets it.
                if progress.cancels(error):  # The call's other stages end as well.
                    self._stopped = error
                future.set_exception(error)

    def meanwhile(
        self, work: Callable[..., Result], *arguments: Any, spare: bool = False
    ) -> Future[Result]:
        """Start a call that runs stages of its own. With one thread, make it here and now.

        `spare` stages get only workers that would be idle, as at the end of another stage.
        """
        future: Future[Result] = Task()
        if self.threads == 1:
            future.set_result(work(*arguments))
        else:
            context = copy_context()
            context.run(_spare.set, spare)
            context.run(_outer.set, self)
            call = partial(context.run, work, *arguments)
            threading.Thread(target=self._settle, args=[future, call], daemon=True).start()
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


def share(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work(item)` for each item. On a worker, the pool's idle workers take some of the items.

    The caller does every item that nobody has started, so it never waits for a worker to be free.
    """
    workers = _running.get()
    if workers is None or workers.threads == 1:
        return [work(item) for item in items]
    left, results = dict(enumerate(items)), dict[int, Result]()
    order = count()

    def take_items() -> None:
        while (index := next(order)) in left:
            results[index] = work(left.pop(index))

    context = copy_context()
    context.run(_spare.set, True)
    helpers = [context.run(workers.submit, take_items) for _ in items[1 : workers.threads]]
    take_items()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results.pop(index) for index in range(len(items))]  # A queued helper then holds none.
