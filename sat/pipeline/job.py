"""One recording being worked on: its audio, and what its stages need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from kaldi_stage.types import Runner, Samples, SpeakerCount
from sat import progress
from sat.audio import Recording
from sat.models.networks import SEGMENTATION
from sat.options import Options
from sat.pipeline.models import Models
from sat.runtime.state import Store, code_version
from sat.runtime.stopwatch import Stopwatch
from sat.runtime.workers import Workers
from sat.transcript import Run, Source, Transcript


@dataclass(frozen=True)
class Job:
    recording: Recording
    source: Source
    options: Options
    models: Models
    workers: Workers
    store: Store | None
    timing: Stopwatch
    notices: list[str]  # `progress` adds each one that is given while the job is open.
    id: str  # The recording's name in files such as RTTM.
    among_others: bool  # If so, such a file must name it.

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

    def sign(
        self, transcript: Transcript, parts: Sequence[Transcript] = (), with_words: bool = True
    ) -> Transcript:
        """With its source and the record of the run, and just as precise as its JSON.

        `parts` name the recognisers that heard them.
        """
        if not transcript.turns and not transcript.words:
            progress.notice(f"{self.source.name}: no speech was found")
        options, notices = self.options, sorted(self.notices)
        models = {role: name for part in parts for role, name in part.run.models.items()}
        if options.turns is None and not options.xvectors:
            models["embedder"] = self.models.speaker_models.name
            notices = [*self.models.notices, *notices]
            if options.recipe == "default":
                models["segmenter"] = Path(options.segmenter or SEGMENTATION.repo).name
        settings, tracks = options.settings(with_words), self.recording.tracks
        if tracks:
            settings["tracks"] = [{"name": each.name, "sha256": each.sha256} for each in tracks]
        run = Run(
            models=dict(sorted(models.items())),
            settings={"sat": _release(), **settings},
            seconds=self.timing.seconds,
            notices=tuple(dict.fromkeys(notices)),
        )
        heard = [each.path for each in (self.recording.source, *tracks) if each.path]
        inputs = (*heard, *options.private_files)
        return replace(transcript, source=self.source, run=run, inputs=inputs).rounded()


def speaker_count(options: Options) -> SpeakerCount:
    least = options.speakers or options.min_speakers or 1
    return SpeakerCount(least, options.speakers or options.max_speakers)


@cache
def _release() -> str:
    return version("sat-transcribe")
