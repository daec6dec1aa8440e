"""The same job on a Ray cluster: each actor holds the models and takes one recording at a time."""

import logging
import os
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from sat import progress
from sat.errors import SatError
from sat.jobs.batch import estimate_lengths, process
from sat.jobs.loaded import Models, SetupError
from sat.jobs.outputs import Destination
from sat.jobs.plan import STDIN, Item
from sat.jobs.report import Row
from sat.jobs.runner import Workers
from sat.options import Options

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
try:
    import ray
except ImportError:
    raise SatError("--ray needs Ray: pip install 'sat-transcribe[ray]'") from None

ATTEMPTS = 3  # A recording that takes this many workers down with it has failed.
THREADS = 4  # for each actor, unless told: fewer copies of the models, and little idling
LOST = (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError)


class Worker:
    def __init__(self, setup: Options, notices: tuple[str, ...], destination: Destination) -> None:
        self._models, self._destination = Models(setup), destination
        self._models.notices = notices

    def ready(self) -> None:
        if not self._destination.folder.is_dir():
            raise SetupError(f"{self._destination.folder}: a node of the cluster doesn't share it")

    def process(self, item: Item) -> Row:
        with Workers(self._models.threads) as workers:
            return process(item, self._destination, self._models, workers)


def run_on_ray(
    items: Sequence[Item], destination: Destination, address: str
) -> Generator[Row, None, None]:
    """A row for each recording, as it ends."""
    if any(STDIN in item.files for item in items):
        raise SatError("--ray can't share standard input with the nodes")
    setup, notices = _settled(_absolute(items[0]).options)
    destination = replace(destination, folder=destination.folder.absolute())
    lengths = estimate_lengths(items)
    with (
        _connected(address),
        progress.task(f"All {len(items)} recordings", sum(lengths)) as advance,
    ):
        threads, actors = _size(setup.threads)
        actor = ray.remote(num_cpus=threads)(Worker)
        crew = _Crew(lambda: actor.remote(replace(setup, threads=threads), notices, destination))
        # Longest first, so that the job doesn't end with one actor at work and the rest idle.
        order = sorted(range(len(items)), key=lambda index: -lengths[index])
        for index, row in crew.work({i: _absolute(items[i]) for i in order}, actors):
            advance(lengths[index])
            for notice in row.summary.get("notices", ()) if row.status == "done" else ():
                if notice not in notices:
                    progress.notice(notice)
            yield replace(row, file=items[index].name)


class _Crew:
    """Hands recordings to actors that have shown that they are alive, and replaces lost ones."""

    def __init__(self, hire: Callable[[], Any]) -> None:
        self._hire = hire
        self._calls: dict[Any, tuple[Any, int | None]] = {}  # The actor, and its recording if any.
        self._losses: Counter[int | None] = Counter()

    def work(self, items: dict[int, Item], size: int) -> Iterator[tuple[int, Row]]:
        waiting, left, idle = deque(items), len(items), []
        size = min(size, len(items))
        for _ in range(size):
            self._add_actor()
        while left:
            call = ray.wait(list(self._calls))[0][0]
            actor, index = self._calls.pop(call)
            try:
                row = ray.get(call)
                idle.append(actor)
                self._losses[None] = 0
            except LOST as error:
                row = self._replace(index, items, size, error)
                if row is None and index is not None:
                    waiting.appendleft(index)
            except SetupError as error:
                raise SetupError(str(getattr(error, "cause", error))) from error
            if row is not None and index is not None:
                left -= 1
                yield index, row
            while idle and waiting:
                actor, index = idle.pop(), waiting.popleft()
                self._calls[actor.process.remote(items[index])] = actor, index

    def _add_actor(self) -> None:
        actor = self._hire()
        self._calls[actor.ready.remote()] = actor, None

    def _replace(
        self, index: int | None, items: dict[int, Item], size: int, error: Exception
    ) -> Row | None:
        """Start another actor. If the recording isn't to be tried again, give its row."""
        self._losses[index] += 1
        if self._losses[None] >= ATTEMPTS * size:
            cause = str(error).strip().splitlines()[-1]
            raise SetupError(f"Ray's workers won't start; is sat on every node? ({cause})")
        self._add_actor()
        if index is None:
            return None
        name = items[index].name
        if self._losses[index] >= ATTEMPTS:
            return Row(name, "failed", error=f"{name}: its worker was lost {ATTEMPTS} times")
        progress.notice(f"{name}: its worker was lost, so it is tried again")
        return None


@contextmanager
def _connected(address: str) -> Iterator[None]:
    """Join a cluster. We never start one: a head node probes cloud metadata services."""
    if address == "local":
        raise SatError("--ray joins a running cluster; without it, all of this machine is used")
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ImportError, RuntimeError, ValueError) as error:
        cause = " ".join(str(error).split())[:200]
        raise SatError(f"{address}: can't join this Ray cluster ({cause})") from error
    try:
        yield
    except ray.exceptions.RayError as error:
        raise SatError(f"{address}: {str(error).strip().splitlines()[-1]}") from error
    finally:
        ray.shutdown()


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
    models = Models(setup)
    name = models.speaker_models.name
    return replace(
        setup, embedder=name if name in ("campplus", "builtin") else "auto"
    ), models.notices


def _absolute(item: Item) -> Item:
    """The nodes have working folders of their own."""
    named: dict[str, Any] = {name: path.absolute() for name, path in item.options.files.items()}
    files = tuple(map(Path.absolute, item.files))
    return replace(item, files=files, options=replace(item.options, **named))
