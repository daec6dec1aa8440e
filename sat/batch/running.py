"""A job of one recording or many, with one set of models and one set of workers."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import TypeVar

from sat import progress
from sat.audio import probe
from sat.batch.outputs import Destination, Outputs
from sat.batch.plan import Item
from sat.batch.report import Row, summarise
from sat.errors import SatError, SetupError
from sat.pipeline.entry import Pipeline
from sat.pipeline.job import Job
from sat.pipeline.offline import Result as Transcribed
from sat.runtime.workers import PATIENCE

Result = TypeVar("Result")
Runner = Callable[[Sequence[Item], Destination, progress.Advance], Iterator[Row]]  # as `run_here`

SECONDS_PER_THREAD = 60.0  # Audio in hand that keeps one worker busy: two or three chunks.


def run_all(
    items: Sequence[Item], destination: Destination, runner: Runner
) -> Generator[Row, None, None]:
    """A row for each recording, as it ends. Only a fault that all would meet is raised."""
    waiting = []
    for item in progress.track(items, "Checking"):
        found = attempt(_check, item, destination)
        if isinstance(found, Row):
            yield found
        else:
            waiting.append(found)
    if not waiting:
        return
    whole = progress.task(f"All {len(waiting)} recordings", sum(item.seconds for item in waiting))
    with whole if len(items) > 1 else nullcontext(lambda seconds: None) as advance:
        yield from runner(waiting, destination, advance)


def process(item: Item, destination: Destination, pipeline: Pipeline) -> Row:
    """Make one recording's files."""
    return attempt(_process, item, destination, pipeline)


def attempt(step: Callable[..., Result], item: Item, *arguments: object) -> Result | Row:
    try:
        return step(item, *arguments)
    except SetupError:
        raise
    except SatError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename or item.name}: {error.strerror or error}"
    except Exception as error:
        if not item.among_others:
            raise
        cause = f"{item.name}: {error!r}"  # Our own fault, which mustn't cost the others.
    return Row(item.name, "failed", error=cause)


def _check(item: Item, destination: Destination) -> Item | Row:
    """Sort out what is finished or unreadable first, so that the time left counts only work."""
    return Outputs(item, destination).finished() or replace(
        item, seconds=probe(item.files[0], item.options.track) or item.seconds
    )


def _process(item: Item, destination: Destination, pipeline: Pipeline) -> Row:
    outputs = Outputs(item, destination)
    with open_item(item, pipeline) as job:
        if row := outputs.finished(job.source.sha256, job.samples):
            return row
        outputs.check(job.source.sha256)

        def deliver(result: Transcribed) -> Row:
            summary = summarise(result.transcript, result.diarization)
            outputs.write(
                result.transcript, job.source.sha256, summary, job.samples, result.unrefined
            )
            if result.unrefined:
                error = f"{item.name}: was written without refinement"
                return Row(item.name, "failed", outputs.names, summary, error)
            return Row(item.name, "done", outputs.names, summary)

        # The unrefined transcript is on disk before the refiner starts, whatever befalls it.
        return deliver(pipeline.run(job, destination.with_words, deliver))


def open_item(item: Item, pipeline: Pipeline) -> AbstractContextManager[Job]:
    audio = item.files[0] if len(item.files) == 1 else item.files
    return pipeline.open(audio, item.options, item.id, item.among_others)


def run_here(
    items: Sequence[Item], destination: Destination, advance: progress.Advance
) -> Iterator[Row]:
    """Two recordings are in hand, or more if they are short, so no core waits on one's tail."""
    pipeline = Pipeline(items[0].options)

    def watched(item: Item) -> Row:
        share = _Share(item, advance, destination.with_words)
        with progress.watching(share):
            row = process(item, destination, pipeline)
        share.credit(item.seconds)
        return row

    with pipeline.workers() as workers:
        running: dict[Future[Row], float] = {}
        for item in items:
            running[workers.meanwhile(watched, item)] = item.seconds
            while _is_full(list(running.values()), workers.threads):
                yield _next_done(running)
        while running:
            yield _next_done(running)


def _is_full(lengths: list[float], threads: int) -> bool:
    enough = len(lengths) >= 2 and sum(lengths) >= SECONDS_PER_THREAD * threads
    return enough or len(lengths) >= (threads + 1 if threads > 1 else 1)


def _next_done(running: dict[Future[Row], float]) -> Row:
    while not (done := wait(running, PATIENCE, FIRST_COMPLETED).done):
        pass
    future = done.pop()
    del running[future]
    return future.result()


class _Share(progress.Watcher):
    """Shows a recording's stages under its name, and counts the longest towards the whole job."""

    def __init__(self, item: Item, advance: progress.Advance, with_words: bool) -> None:
        self._outer, self._item, self._advance = progress.watcher(), item, advance
        self._longest = "transcribing" if with_words else "embedding"
        self._left = item.seconds

    def notice(self, text: str) -> None:
        self._outer.notice(text)

    @contextmanager
    def task(
        self, label: str, total: float | None, unit: progress.Unit
    ) -> Iterator[progress.Advance]:
        named = self._item.among_others and unit != "bytes"
        shown = f"{label}: {self._item.files[0].name}" if named else label
        with self._outer.task(shown, total, unit) as advance:

            def both(amount: float) -> None:
                advance(amount)
                if label == self._longest and total:
                    self.credit(self._item.seconds * amount / total)

            yield both

    def credit(self, seconds: float) -> None:
        seconds = min(seconds, self._left)
        self._left -= seconds
        self._advance(seconds)
