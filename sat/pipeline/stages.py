"""Each stage of a job: the models, runner and options that it takes, and the time that it took."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from kaldi_stage.diarizer import assign
from kaldi_stage.pieces import Pieces, embed_pieces
from kaldi_stage.segmentation import Segmentation
from kaldi_stage.types import Diarization, Floats, Runner, Samples, run_in_turn
from sat import progress
from sat.pipeline import given
from sat.pipeline.job import Job, speaker_count
from sat.runtime.once import stopping_all
from sat.speakers import diarizing
from sat.speakers.attribution import attribute_words, weigh
from sat.speakers.channels import Mode, choose_channels, share_speakers, track_names
from sat.speakers.diarizing import Channel, to_turns
from sat.speakers.faint import raise_faint_speech
from sat.speakers.listening import Listener
from sat.speakers.mending import settle
from sat.transcript import Source, Transcript, Turn, Word

MIN_WORDS_PER_SECOND = 1.0  # Sparser given words are an excerpt, so silent speakers are kept.
SHORT_RECORDING = 60.0  # seconds; loading the models is much of the time for a shorter one
LEVELLED = -1  # the key of the mix with its faint speech raised


@dataclass(frozen=True)
class Analysis:
    """All that the diarizer found in the mix. It holds voiceprints."""

    source: Source
    segmentation: Segmentation
    pieces: Pieces
    diarization: Diarization


def load_recognisers(job: Job) -> list[Future[None]]:
    """Start loading them, while the speech is being found."""
    recognisers, options, workers = job.models.recognisers, job.options, job.workers
    loading = [workers.meanwhile(recognisers.prepare, options.language, options.translate)]
    if not options.language and workers.threads > 1 and job.source.duration < SHORT_RECORDING:
        loading.append(workers.meanwhile(recognisers.expect_english))
    return loading


def find_speech(job: Job, mixed: bool = False) -> list[Channel]:
    """The channels to hear apart. Words or speech regions that were given are those of the mix."""
    options = job.options
    if options.xvectors:
        return [given.xvectors(job)]
    regions = given.speech(job)
    job.models.speaker_models  # noqa: B018 (a missing model is found before the work)
    with job.timing("segmentation"):
        mode: Mode = "mix" if mixed or options.speech else options.channels
        signals = choose_channels(job.recording, mode, speaker_count(options))
        return [_segment(job, samples, key, regions) for key, samples in signals.items()]


def find_speakers(job: Job, channels: Sequence[Channel]) -> list[Diarization]:
    if channels[0].diarization:
        return [channels[0].diarization]
    models, options = job.models.speaker_models, job.options
    with job.timing("embedding"):
        assigners = [
            diarizing.embed(channel, models, options.recipe, _embedding(job, channel.key))
            for channel in channels
        ]
    with job.timing("clustering"):
        rules = options.channels, speaker_count(options)
        return job.workers.submit(share_speakers, assigners, *rules).result()


def find_words(
    job: Job, channels: Sequence[Channel], speakers: Future[list[Diarization]]
) -> list[Transcript]:
    """Each channel's words. The one with the most speech settles the language."""
    language, found = job.options.language, {}
    ordered = sorted(enumerate(channels), key=lambda pair: -pair[1].seconds)
    for index, channel in progress.track(ordered, "channels") if len(ordered) > 1 else ordered:
        turns = cache(partial(lambda index: to_turns(speakers.result()[index]), index))
        found[index] = recognise(job, channel, language, turns)
        language = language or found[index].translated_from or found[index].language
    return [found[index] for index in sorted(found)]


def recognise(
    job: Job, channel: Channel, language: str | None, turns: Callable[[], Sequence[Turn]]
) -> Transcript:
    from sat.words.transcription import transcribe_speech

    with job.timing("words"):
        return transcribe_speech(
            channel.samples,
            channel.speech,
            job.models.recognisers,
            job.runner(channel.key),
            language=language,
            translate=job.options.translate,
            vocabulary=job.options.terms,
            turns=turns,
            name=job.source.name,
        )


def attribute(
    job: Job, channel: Channel, said: Transcript, found: Diarization
) -> tuple[Diarization, tuple[Word, ...]]:
    """A channel's words with their speakers, and its speakers as the words bear them out."""
    own, count = job.options.words is None, speaker_count(job.options)
    mixed = channel.key in (None, LEVELLED)
    if not found.turns:
        return found, () if own else attribute_words(said.words, found)
    asked = 0 if count.least == 1 else count.least if mixed else len(found.voices)
    if not own and len(said.words) < MIN_WORDS_PER_SECOND * found.voice_seconds.sum():
        asked = len(found.voices)
    if len(found.voices) == 1 and (not mixed or count.most == 1):  # That is known, not guessed.
        return settle(weigh(said.words, to_turns(found)), found, said.language, asked)
    if channel.diarization:  # X-vectors that were given come with no network.
        return settle(weigh(said.words, found, own), found, said.language, asked)
    listen = Listener(channel.samples, job.models.speaker_models, _embedding(job, channel.key))
    chain = weigh(said.words, found, own, listen)
    return settle(chain, found, said.language, asked, listen.kinship(found.voices))


def name_reader(job: Job) -> Callable[[Diarization], dict[str, str]]:
    """Gives the enrolled speakers' names. A wrong file of voices is found now, before the work."""
    if not job.options.voices:
        return lambda diarization: {}
    from sat.speakers.voices import name_speakers, read_voices

    with stopping_all():
        return partial(name_speakers, read_voices(Path(job.options.voices), job.models.embedder))


def names_from_tracks(
    job: Job, channels: Sequence[Channel], parts: Sequence[Diarization]
) -> dict[str, str]:
    """Where each of several files was heard apart, its speakers take its name."""
    names = job.recording.track_names
    if not names or len(channels) == 1:
        return {}
    return track_names(parts, [names[channel.key or 0] for channel in channels])


def analyse(job: Job) -> Analysis:
    models = job.models
    run = job.runner(None, models.segmenter_hash)
    found = diarizing.find_speech(
        job.samples, models.segmenter, run, given.speech(job)
    ).segmentation
    assert found
    pieces = embed_pieces(job.samples, found, models.embedder, _embedding(job, None))
    diarization = assign(found, pieces, models.backend, speaker_count(job.options))
    return Analysis(job.source, found, pieces, diarization)


def _segment(job: Job, samples: Samples, key: int | None, regions: Floats | None) -> Channel:
    if job.options.recipe != "default":
        return replace(diarizing.find_speech(samples, None, run_in_turn, regions), key=key)
    segmenter, run = job.models.segmenter, job.runner(key, job.models.segmenter_hash)
    channel = diarizing.find_speech(samples, segmenter, run, regions)
    # What is faint on one of several channels is the others' bleed.
    if channel.segmentation and key is None and regions is None:
        louder = raise_faint_speech(samples, channel.segmentation, segmenter, run)
        if louder is not None:
            key, run = LEVELLED, job.runner(LEVELLED, job.models.segmenter_hash)
            channel = diarizing.find_speech(louder, segmenter, run)
    return replace(channel, key=key)


def _embedding(job: Job, key: int | None) -> Runner:
    return job.runner(key, job.models.embedder.fingerprint.tobytes())
