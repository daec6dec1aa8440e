"""From a whole recording to its transcript. `stages.py` hands each step what it needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kaldi_stage.types import Diarization
from sat import progress
from sat.models import devices
from sat.pipeline import given, stages
from sat.pipeline.job import Job
from sat.runtime.once import stopping_all
from sat.speakers.attribution import attribute_words
from sat.speakers.channels import join_channels
from sat.speakers.diarizing import to_turns
from sat.transcript import Transcript


@dataclass(frozen=True)
class Result:
    transcript: Transcript
    diarization: Diarization | None  # None where the turns were given
    unrefined: bool = False  # Refinement was asked for, and has failed or is yet to come.


def transcribe(job: Job, on_draft: Callable[[Result], object] = lambda draft: None) -> Result:
    """Who said what. `on_draft` gets the acoustic result before any refinement starts."""
    words, name_by_captions = given.words(job), given.captions(job)
    if words is None:
        job.models.recognisers.check_device()
    if job.options.translate:
        job.models.recognisers.check_translation()
    if job.options.refining:
        job.models.refiner  # noqa: B018 (a missing extra or model is found before the work)
    result = _with_own_turns(job, words) if job.options.turns is None else _with_turns(job, words)
    if job.options.captions:
        named = name_by_captions(result.transcript)
        result = replace(result, transcript=job.sign(named, [named]))
    if not job.options.refining:
        return result
    on_draft(draft := replace(result, unrefined=True))
    return _refine(job, draft)


def diarize(job: Job) -> Result:
    """Who spoke when."""
    with stopping_all():  # With no recogniser, only these networks could use a GPU.
        devices.choose(job.options.device, "onnxruntime")
    names = stages.name_reader(job)
    channels = stages.find_speech(job)
    parts = stages.find_speakers(job, channels)
    diarization, _ = join_channels(parts)
    tracks = stages.names_from_tracks(job, channels, parts)
    transcript = _named(Transcript(turns=to_turns(diarization)), tracks, names(diarization))
    return Result(job.sign(transcript, with_words=False), diarization)


def _with_own_turns(job: Job, words: Transcript | None) -> Result:
    loading = [] if words else stages.load_recognisers(job)
    names = stages.name_reader(job)
    channels = stages.find_speech(job, mixed=words is not None)
    speakers = job.workers.meanwhile(stages.find_speakers, job, channels, spare=words is None)
    said = [words] if words else stages.find_words(job, channels, speakers)
    for each in loading:  # With no speech, nothing has waited for them yet.
        each.result()
    parts = speakers.result()
    with job.timing("attribution"):
        settled = [stages.attribute(job, *own) for own in zip(channels, said, parts, strict=True)]
        parts = [part for part, _ in settled]
        diarization, joined = join_channels(parts, [attributed for _, attributed in settled])
    language = next((own.language for own in said if own.language), None)
    tracks = stages.names_from_tracks(job, channels, parts)
    source = next((own.translated_from for own in said if own.translated_from), None)
    numbered = Transcript(joined, to_turns(diarization), language, translated_from=source)
    transcript = _named(numbered, tracks, names(diarization))
    return Result(job.sign(transcript, () if words else said), diarization)


def _with_turns(job: Job, words: Transcript | None) -> Result:
    turns, channel = given.turns(job)
    said = words or stages.recognise(job, channel, job.options.language, lambda: turns)
    attributed = attribute_words(said.words, turns, hinted=words is None)
    transcript = Transcript(attributed, turns, said.language, translated_from=said.translated_from)
    return Result(job.sign(transcript, () if words else [said]), None)


def _named(numbered: Transcript, tracks: dict[str, str], voices: dict[str, str]) -> Transcript:
    """An enrolled name goes before a track's, and no track shares a name that a voice has won."""
    free = {label: name for label, name in tracks.items() if name not in voices.values()}
    return replace(numbered, speaker_order=tuple(tracks)).rename(free | voices)


def _refine(job: Job, draft: Result) -> Result:
    """With a language model's speakers, or as it was if that model fails."""
    try:
        with job.timing("refinement"):
            refiner = job.models.refiner
            refined = refiner.transcript(draft.transcript, job.runner(refiner.key))
    except Exception as error:  # Whatever it was, the acoustic transcript stands.
        if progress.cancels(error):
            raise
        progress.notice(f"{job.source.name}: refinement failed, so it was left out: {error}")
        return replace(draft, transcript=job.sign(draft.transcript, [draft.transcript]))
    run = replace(refined.run, seconds=job.timing.seconds)
    return Result(replace(refined, run=run).rounded(), draft.diarization)
