"""Many recordings on this machine, with one set of models and one set of workers."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress

from sat import pipeline, progress
from sat.audio import probe
from sat.errors import SatError
from sat.jobs.job import Job, open_job
from sat.jobs.loaded import Models, SetupError
from sat.jobs.outputs import Destination, Outputs
from sat.jobs.plan import STDIN, Item
from sat.jobs.report import Row, summarise
from sat.jobs.runner import Workers
from sat.transcript import Transcript

SECONDS_PER_THREAD = 60.0  # Audio in hand that keeps one worker busy: two of Whisper's chunks.


def process(item: Item, destination: Destination, models: Models, workers: Workers) -> Row:
    """Make one recording's files. Only a fault that every recording would meet is raised."""
    try:
        return _process(item, destination, models, workers)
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


def _process(item: Item, destination: Destination, models: Models, workers: Workers) -> Row:
    outputs = Outputs(item, destination)
    if summary := outputs.finished():
        return Row(item.name, "skipped", outputs.names, summary)
    with open_item(item, models, workers) as job:
        if summary := outputs.finished(job.source.sha256):
            return Row(item.name, "skipped", outputs.names, summary)
        outputs.check(job.source.sha256)
        return _make(job, outputs, destination.with_words)


def _make(job: Job, outputs: Outputs, with_words: bool) -> Row:
    result = pipeline.transcribe(job) if with_words else pipeline.diarize(job)

    def deliver(transcript: Transcript) -> Row:
        summary = summarise(transcript, result.diarization)
        draft = job.options.refining and "refiner" not in transcript.run.models
        outputs.write(transcript, job.source.sha256, summary, job.samples, draft)
        if draft:
            error = f"{outputs.item.name}: was written without refinement"
            return Row(outputs.item.name, "failed", outputs.names, summary, error)
        return Row(outputs.item.name, "done", outputs.names, summary)

    row = deliver(result.transcript)  # On disk before the refiner starts, whatever befalls it.
    return deliver(pipeline.refine(job, result.transcript)) if job.options.refining else row


def open_item(item: Item, models: Models, workers: Workers) -> AbstractContextManager[Job]:
    audio = item.files[0] if len(item.files) == 1 else item.files
    return open_job(audio, item.options, models, workers, item.id, item.among_others)


def run_here(items: Sequence[Item], destination: Destination) -> Generator[Row, None, None]:
    """A row for each recording, as it ends.

    Two are in hand at once, and more when they are short, so that no core waits on one's tail.
    """
    models = Models(items[0].options)
    with Workers(models.threads) as workers:
        if len(items) == 1:
            yield process(items[0], destination, models, workers)
            return
        lengths = estimate_lengths(items)
        with progress.task(f"All {len(items)} recordings", sum(lengths)) as advance:

            def watched(item: Item, seconds: float) -> Row:
                share = _Share(item, seconds, advance, destination.with_words)
                with progress.watching(share):
                    row = process(item, destination, models, workers)
                share.settle()
                return row

            running: dict[Future[Row], float] = {}
            for item, seconds in zip(items, lengths, strict=True):
                running[workers.meanwhile(watched, item, seconds)] = seconds
                while _is_full(list(running.values()), workers.threads):
                    yield _next_done(running)
            while running:
                yield _next_done(running)


def _is_full(lengths: list[float], threads: int) -> bool:
    enough = len(lengths) >= 2 and sum(lengths) >= SECONDS_PER_THREAD * threads
    return enough or len(lengths) >= (threads + 1 if threads > 1 else 1)


def _next_done(running: dict[Future[Row], float]) -> Row:
    future = wait(running, return_when=FIRST_COMPLETED).done.pop()
    del running[future]
    return future.result()


def estimate_lengths(items: Sequence[Item]) -> list[float]:
    """Seconds of audio by each file's header; 1 where that doesn't say."""
    lengths = [1.0] * len(items)
    for index, item in enumerate(progress.track(items, "Reading headers")):
        with suppress(SatError, OSError):  # Its turn will come, and with it the message.
            if item.files[0] != STDIN and item.files[0].is_file():
                lengths[index] = probe(item.files[0]) or 1.0
    return lengths


class _Share(progress.Watcher):
    """Shows a recording's stages under its name, and counts the longest towards the whole job."""

    def __init__(
        self, item: Item, seconds: float, advance: progress.Advance, with_words: bool
    ) -> None:
        self._outer, self._name = progress.watcher(), item.files[0].name
        self._seconds, self._left, self._advance = seconds, seconds, advance
        self._longest = "Transcribing" if with_words else "Embedding"

    def notice(self, text: str) -> None:
        self._outer.notice(text)

    @contextmanager
    def task(
        self, label: str, total: float | None, unit: progress.Unit
    ) -> Iterator[progress.Advance]:
        shown = label if unit == "bytes" else f"{label}: {self._name}"
        with self._outer.task(shown, total, unit) as advance:

            def both(amount: float) -> None:
                advance(amount)
                if label == self._longest and total:
                    self._credit(self._seconds * amount / total)

            yield both

    def settle(self) -> None:
        self._credit(self._left)

    def _credit(self, seconds: float) -> None:
        seconds = min(seconds, self._left)
        self._left -= seconds
        self._advance(seconds)
