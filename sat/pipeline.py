"""From decoded audio to a transcript. Speakers come from sat/speakers.py, words from sat/words/."""

from concurrent.futures import Future
from dataclasses import dataclass, replace

from kaldi_stage.types import Diarization
from sat import progress
from sat.attribution import attribute_words
from sat.audio.channels import join_sides
from sat.formats.precomputed import read_words
from sat.jobs.job import Job
from sat.speakers import Side, find_speakers, find_speech, given_turns, name_reader, to_turns
from sat.transcript import Transcript, Turn


@dataclass(frozen=True)
class Result:
    transcript: Transcript
    diarization: Diarization | None  # None where the turns were given


def transcribe(job: Job, words: Transcript | None = None) -> Result:
    """Who said what. `words`, or the options' file of them, stands in for Whisper."""
    words = read_words(job.options.words) if job.options.words else words
    _start_models(job, whisper=words is None)
    if job.options.turns:
        return _with_given_turns(job, words)
    names = name_reader(job)
    sides = find_speech(job, mixed=words is not None)  # A side is a channel, or the whole mix.
    speakers = job.workers.meanwhile(find_speakers, job, sides, spare=words is None)
    heard = [words] if words else _find_words(job, sides, speakers)
    parts = speakers.result()
    with job.timing("attribution"):
        spoken = [
            attribute_words(said.words, part) if part.turns or words else ()
            for said, part in zip(heard, parts, strict=True)
        ]
        diarization, joined = join_sides(parts, spoken)
    language = next((said.language for said in heard if said.language), None)
    transcript = Transcript(joined, to_turns(diarization), language).rename(names(diarization))
    return Result(_signed(job, transcript), diarization)


def diarize(job: Job) -> Result:
    """Who spoke when."""
    names = name_reader(job)
    diarization, _ = join_sides(find_speakers(job, find_speech(job)))
    transcript = Transcript(turns=to_turns(diarization)).rename(names(diarization))
    return Result(_signed(job, transcript, with_words=False), diarization)


def refine(job: Job, transcript: Transcript) -> Transcript:
    """The transcript with a language model's speakers, or as it was if that model fails."""
    try:
        with job.timing("refinement"):
            refiner = job.models.refiner
            refined = refiner.transcript(transcript, job.runner(refiner.key))
    except Exception as error:  # Whatever it was, the acoustic transcript stands.
        progress.notice(f"{job.source.name}: refinement failed, so it was left out: {error}")
        return _signed(job, transcript)
    return replace(refined, run=replace(refined.run, seconds=job.record(True).seconds)).rounded()


def _start_models(job: Job, whisper: bool) -> None:
    if job.options.refining:
        job.models.refiner  # noqa: B018 (a missing extra or model is found before the work)
    if whisper:
        job.workers.meanwhile(lambda: job.models.engine)  # It loads while speech is found.


def _with_given_turns(job: Job, words: Transcript | None) -> Result:
    turns, side = given_turns(job)
    said = words or _listen(job, side, job.options.language, turns)
    transcript = Transcript(attribute_words(said.words, turns), turns, said.language)
    return Result(_signed(job, transcript), None)


def _find_words(
    job: Job, sides: list[Side], speakers: Future[list[Diarization]]
) -> list[Transcript]:
    """Each side's words. The side with the most speech settles the language."""
    language, heard = job.options.language, {}
    for side in sorted(sides, key=lambda side: -side.seconds):
        turns = to_turns(speakers.result()[side.index]) if language == "multi" else ()
        heard[side.index] = _listen(job, side, language, turns)
        language = language or heard[side.index].language
    return [heard[side.index] for side in sides]


def _listen(job: Job, side: Side, language: str | None, turns: tuple[Turn, ...]) -> Transcript:
    from sat.words.transcription import transcribe_speech

    engine = job.models.engine
    job.used["whisper"] = engine.name
    with job.timing("words"):
        heard = transcribe_speech(
            side.samples,
            side.speech,
            engine,
            job.runner(side.key, engine.key),
            language=language,
            vocabulary=job.options.vocabulary,
            turns=turns,
        )
    return Transcript(heard.words, language=heard.language)


def _signed(job: Job, transcript: Transcript, with_words: bool = True) -> Transcript:
    """With its source and the record of the run, and just as precise as its JSON."""
    return replace(transcript, source=job.source, run=job.record(with_words)).rounded()
