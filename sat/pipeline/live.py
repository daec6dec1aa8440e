"""Who is saying what, while they say it: one thread records, and the caller's follows it."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from contextvars import copy_context
from dataclasses import replace
from time import monotonic
from typing import Self, Unpack

from kaldi_stage.types import RATE, Floats, ModelError
from sat import progress
from sat.audio.incoming import Incoming, open_incoming
from sat.audio.microphone import Microphone
from sat.audio.spool import Spool
from sat.errors import SatError, as_sat_error
from sat.files import StrPath, as_path
from sat.options import Keywords, flag
from sat.pipeline.entry import Pipeline
from sat.pipeline.live_flow import LONGEST_STEP, SHORTEST_STEP, Event, Flow
from sat.runtime.workers import PATIENCE, Workers
from sat.text.languages import check_language

WHOLE_RECORDINGS_ONLY = ("words", "turns", "speech", "xvectors", "track", "translate")
BEHIND_SECONDS = 5.0  # worth a notice
MOST_THREADS = 2  # one for the words and one for the speakers


def live(
    source: Incoming = Microphone(),  # noqa: B008 (it is frozen)
    *,
    save: StrPath | None = None,
    raw: bool = False,
    pipeline: Pipeline | None = None,
    **options: Unpack[Keywords],
) -> "Live":
    """Start recording, and return an iterator of events. The keywords are those of `sat.Options`.

    `source` is a microphone, "-" for standard input, a pipe's path, a binary stream, or an
    iterable of arrays at `sample_rate`. A `raw` stream is bare 16-bit mono samples at that rate.
    `save` names a new WAV file for the sound. A `pipeline` lends its loaded models.
    """
    if not isinstance(pipeline, Pipeline | None):
        raise TypeError(f"pipeline must be a sat.Pipeline, not {pipeline!r:.40}")
    return Live(source, save, raw, pipeline or Pipeline(**options), options if pipeline else {})


class Live:
    """Iterate over it for the events. Use it as a context manager, or `close` it."""

    def __init__(
        self,
        source: Incoming,
        save: StrPath | None,
        raw: bool,
        pipeline: Pipeline,
        changes: Keywords,
    ) -> None:
        options = pipeline.options.but(**changes)
        if given := [name for name in WHOLE_RECORDINGS_ONLY if getattr(options, name)]:
            raise SatError(f"{flag(given[0])} can't be used live")
        self._options = replace(options, language=check_language(options.language))
        self._models, self._heard, self._late = pipeline.models, 0, False
        self.language = self._options.language  # None until it has been detected
        self._fault: Exception | None = None
        self._spool = Spool(None if save is None else as_path(save, "save"))
        try:
            self._name, blocks = open_incoming(source, options.sample_rate, raw)
        except BaseException:
            self._spool.close()
            raise
        self._events = self._follow()
        record = copy_context().run
        threading.Thread(target=record, args=[self._record, blocks], daemon=True).start()

    @property
    def seconds(self) -> float:
        """How much has been recorded."""
        return len(self._spool) / RATE

    @property
    def behind(self) -> float:
        """How many of those seconds are yet to be heard."""
        return (len(self._spool) - self._heard) / RATE

    @property
    def recording(self) -> bool:
        return not self._spool.ended

    def stop(self) -> None:
        """End the recording, from any thread. The events go on until every word is final."""
        self._spool.end()

    def close(self) -> None:
        self._events.close()
        self._spool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Event]:
        return self

    def __next__(self) -> Event:
        return next(self._events)

    def _record(self, blocks: Generator[Floats, None, None]) -> None:
        try:
            with closing(blocks):
                for block in blocks:
                    self._spool.append(block)
                    if self._spool.ended:
                        break
        except Exception as error:  # The caller gets it, after the words of all that came before.
            self._fault = None if self._spool.ended else error
        self._spool.end()

    def _follow(self) -> Generator[Event, None, None]:
        spool, last = self._spool, False
        # Its own threads, so that it never waits in line behind the pipeline's other work.
        workers = Workers(min(self._models.threads, MOST_THREADS))
        with closing(spool), workers, as_sat_error(ModelError):
            flow = Flow(spool, self._models, self._options, workers)
            while not last:
                if not spool.wait(flow.heard + SHORTEST_STEP, PATIENCE):
                    continue
                ended, length, start = spool.ended, len(spool), monotonic()
                stop = min(length, flow.heard + LONGEST_STEP)
                last = ended and stop == length
                events = flow.advance(stop, last) if stop else []
                self.language = flow.hearing.language
                self._keep_pace(stop, monotonic() - start)
                yield from events
        if isinstance(self._fault, OSError):
            cause = self._fault.strerror or self._fault
            raise SatError(f"{spool.path or self._name}: {cause}") from self._fault
        if self._fault:
            raise self._fault

    def _keep_pace(self, stop: int, took: float) -> None:
        """A source that is faster than speech, such as a file, doesn't make the machine slow."""
        slow = took > (stop - self._heard) / RATE
        self._heard = stop
        if slow and self.behind > BEHIND_SECONDS and not self._late:
            self._late = True
            progress.notice(
                f"This machine can't keep up: the words are {self.behind:.0f} s behind. "
                "Nothing is dropped, and a smaller --model is quicker."
            )
        elif self._late and self.behind < 1 and not self._spool.ended:
            self._late = False
            progress.notice("The words have caught up.")
