"""The same job on a Ray cluster: each actor holds the models and takes one recording at a time."""

import logging
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sat import progress
from sat.batch.outputs import Destination
from sat.batch.plan import STDIN, Item
from sat.batch.report import Row
from sat.batch.running import process
from sat.errors import SatError, SetupError
from sat.extras import require
from sat.options import Options
from sat.pipeline.entry import Pipeline
from sat.runtime.memory import keep_freed_memory

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
require("ray", "ray")
import ray  # noqa: E402

ATTEMPTS = 3  # A recording that takes this many workers down with it has failed.
THREADS = 4  # for each actor, unless told: fewer copies of the models, and little idling
LOST = (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError)


class Worker:
    def __init__(self, setup: Options, notices: tuple[str, ...], destination: Destination) -> None:
        keep_freed_memory()
        self._pipeline, self._destination = Pipeline(setup), destination
        self._pipeline.models.notices = notices

    def ready(self) -> None:
        if not self._destination.folder.is_dir():
            raise SetupError(f"{self._destination.folder}: a node of the cluster doesn't share it")

    def process(self, item: Item) -> Row:
        return process(item, self._destination, self._pipeline)


def run_on_ray(
    address: str, items: Sequence[Item], destination: Destination, advance: progress.Advance
) -> Iterator[Row]:
    """A row for each recording, as it ends."""
    if any(STDIN in item.files for item in items):
        raise SatError("--ray can't share standard input with the nodes")
    destination = replace(destination, folder=destination.folder.absolute())
    with _connected(address):
        setup, notices = _settled(_absolute(items[0]).options)
        threads, room = _size(setup.threads)
        actor = ray.remote(num_cpus=threads)(Worker)
        hire = partial(actor.remote, replace(setup, threads=threads), notices, destination)
        # Longest first, so that the job doesn't end with one actor at work and the rest idle.
        waiting = sorted(items, key=lambda item: -item.seconds)
        for item, row in _Scheduler(hire, min(room, len(items)), waiting).work():
            advance(item.seconds)
            for notice in row.summary.get("notices", ()):
                if notice not in notices:
                    progress.notice(notice)
            yield replace(row, file=item.name)


class _Scheduler:
    """Hands recordings to actors that have shown that they are alive, and replaces lost ones.

    Ray's own retries would tie a recording to an actor that may never find room to restart.
    """

    def __init__(self, hire: Callable[[], Any], size: int, items: Sequence[Item]) -> None:
        self._hire, self._size, self._waiting = hire, size, deque(items)
        self._calls: dict[Any, tuple[Any, Item | None]] = {}  # the actor; no item while it starts
        self._idle: list[Any] = []
        self._losses: Counter[Item] = Counter()
        self._false_starts = 0

    def work(self) -> Iterator[tuple[Item, Row]]:
        for _ in range(self._size):
            self._add_actor()
        while self._waiting or any(item for _, item in self._calls.values()):
            while self._idle and self._waiting:
                actor, next_item = self._idle.pop(), self._waiting.popleft()
                self._calls[actor.process.remote(_absolute(next_item))] = actor, next_item
            (call,), _ = ray.wait(list(self._calls))
            actor, item = self._calls.pop(call)
            try:
                row = ray.get(call)
            except LOST as error:
                row = self._after_loss(item, error)
            except SetupError as error:  # Ray's wrapping of it holds a traceback.
                raise SetupError(str(getattr(error, "cause", error))) from error
            else:
                self._idle.append(actor)
                self._false_starts = 0
            if item and row:
                yield item, row

    def _add_actor(self) -> None:
        actor = self._hire()
        self._calls[actor.ready.remote()] = actor, None

    def _after_loss(self, item: Item | None, error: Exception) -> Row | None:
        """Start another actor. A recording goes back in line or, after too many tries, fails."""
        self._add_actor()
        if item is None:
            self._false_starts += 1
            if self._false_starts >= ATTEMPTS * self._size:
                raise SetupError(f"Ray's workers won't start; is sat on every node? {_gist(error)}")
            return None
        self._losses[item] += 1
        if self._losses[item] >= ATTEMPTS:
            return Row(item.name, "failed", error=f"{item.name}: lost its worker {ATTEMPTS} times")
        progress.notice(f"{item.name}: lost its worker, so it is tried again")
        self._waiting.appendleft(item)
        return None


@contextmanager
def _connected(address: str) -> Iterator[None]:
    """Join a cluster. We never start one: a head node probes cloud metadata services."""
    if address == "local":
        raise SatError("--ray joins a running cluster; without it, all of this machine is used")
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ImportError, RuntimeError, ValueError) as error:
        raise SatError(f"{address}: can't join this Ray cluster: {_gist(error)}") from error
    try:
        yield
    except ray.exceptions.RayError as error:
        raise SatError(f"{address}: {_gist(error)}") from error
    finally:
        ray.shutdown()


def _gist(error: Exception) -> str:
    return (str(error).strip() or repr(error)).splitlines()[-1]


def _size(threads: int | None) -> tuple[int, int]:
    """The threads of each actor, and how many actors the nodes have room for."""
    nodes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    cores = [count for count in nodes if count]
    threads = threads or min([THREADS, *cores])
    if cores and threads > max(cores):
        raise SatError(f"--threads {threads}: no node of the cluster has so many CPUs")
    return threads, max(1, sum(count // threads for count in cores))


def _settled(setup: Options) -> tuple[Options, tuple[str, ...]]:
    """Choose the speaker network here and once, so that all the nodes use the same one."""
    if setup.embedder != "auto" or setup.turns or setup.xvectors:
        return setup, ()
    models = Pipeline(setup).models
    name = models.speaker_models.name
    return replace(
        setup, embedder=name if name in ("campplus", "builtin") else "auto"
    ), models.notices


def _absolute(item: Item) -> Item:
    """The nodes have working folders of their own."""
    named: dict[str, Any] = {name: path.absolute() for name, path in item.options.files.items()}
    files = tuple(map(Path.absolute, item.files))
    return replace(item, files=files, options=replace(item.options, **named))
