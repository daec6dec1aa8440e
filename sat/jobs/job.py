"""One recording being worked on: its audio, what its stages need, and the record of the run."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from kaldi_stage.types import Runner, Samples, SpeakerCount
from sat import progress
from sat.audio import Audio, Recording, open_recording
from sat.jobs.loaded import Models
from sat.jobs.runner import Workers
from sat.jobs.state import Store, code_version
from sat.kaldi import model_errors
from sat.options import Options
from sat.transcript import Run, Source
from sat.words.languages import check_language


@dataclass(frozen=True)
class Job:
    recording: Recording
    source: Source
    options: Options
    models: Models
    workers: Workers
    store: Store | None
    notices: list[str]
    id: str  # The recording's name in files such as RTTM.
    among_others: bool  # If so, such a file must name it.
    used: dict[str, str] = field(default_factory=dict)  # models, by role
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def samples(self) -> Samples:
        return self.recording.samples

    def runner(self, *context: object) -> Runner:
        """Threads, progress and stored results. `context` names the model and the signal."""
        if self.store is None:
            return self.workers
        options = self.options
        decoding = options.track, options.sample_rate, options.device
        return self.workers.keeping(self.store, code_version(), decoding, *context)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - start

    def record(self, with_words: bool) -> Run:
        about_models = self.models.notices if "embedder" in self.used else ()
        return Run(
            models=dict(sorted(self.used.items())),
            settings={"sat": _release(), **self.options.settings(with_words)},
            seconds=dict(sorted(self.seconds.items())),
            notices=tuple(dict.fromkeys([*about_models, *sorted(self.notices)])),
        )


def speaker_count(options: Options) -> SpeakerCount:
    least = options.speakers or options.min_speakers or 1
    return SpeakerCount(least, options.speakers or options.max_speakers)


@contextmanager
def open_job(
    audio: Audio,
    options: Options,
    models: Models,
    workers: Workers,
    id: str | None = None,
    among_others: bool = False,
) -> Iterator[Job]:
    """Decode the audio. No model is fetched for a file that can't be read."""
    options = replace(options, language=check_language(options.language))
    with ExitStack() as stack:
        stack.enter_context(model_errors())
        notices = stack.enter_context(progress.recording())
        start = time.perf_counter()
        recording = stack.enter_context(workers.submit(_decode, audio, options).result())
        source = recording.source
        if isinstance(audio, str | os.PathLike) and str(audio) != "-" and Path(audio).is_file():
            source = replace(source, path=Path(audio).absolute())
        store = stack.enter_context(closing(Store(source.sha256))) if options.state else None
        id = id or Path(source.name).stem
        job = Job(recording, source, options, models, workers, store, notices, id, among_others)
        job.seconds["decoding"] = time.perf_counter() - start
        yield job


def _decode(audio: Audio, options: Options) -> Recording:
    return open_recording(audio, track=options.track, sample_rate=options.sample_rate)


@cache
def _release() -> str:
    return version("sat-transcribe")
