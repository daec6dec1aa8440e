"""Learn people's voices from clips of one alone, or from finished transcripts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

import numpy as np

from kaldi_stage.diarizer import assign
from kaldi_stage.pieces import embed_pieces
from kaldi_stage.segmentation import segment
from kaldi_stage.types import RATE, Floats, ModelError, Runner
from sat import progress
from sat.audio import Audio, open_recording
from sat.errors import SatError, as_sat_error
from sat.files import StrPath, as_path, check_writable
from sat.formats.imports.transcripts import load
from sat.options import Setup, SetupKeywords
from sat.pipeline.models import Models
from sat.pipeline.voiceprints import Voice, voices_in
from sat.runtime.workers import Workers
from sat.speakers.voices import name_voices, read_voices, store
from sat.speakers.voices.calibration import calibration_for, threshold
from sat.speakers.voices.linking import is_name
from sat.speakers.voices.matching import ALIKE, mention_guesses
from sat.speakers.voices.store import Print
from sat.store.folders import in_folder
from sat.transcript import Transcript

LEAST_SECONDS = 3.0
ADVISED_SECONDS = 15.0
LEAST_SHARE = 0.8  # of a clip's speech that must be one voice


def enroll(
    name: str | None = None,
    *audio: Audio,
    voices: StrPath | None = None,
    transcript: Transcript | StrPath | None = None,
    speaker: str | int | None = None,
    sample_rate: float = RATE,
    **setup: Unpack[SetupKeywords],
) -> Path:
    """Add a person's voice to the file `voices`, and return its path.

    `audio` is clips of that person alone or, with `transcript`, its recording, from which
    `speaker` (by default `name`) is taken. `transcript` may be a folder of them, and with no
    `name`, everyone who is named there is enrolled. `setup` is `embedder`, `threads` and the like.
    """
    return enroll_people(name, audio, voices, transcript, speaker, sample_rate, Setup(**setup))[0]


def enroll_people(
    name: str | None,
    audio: Sequence[Audio],
    voices: StrPath | None,
    transcript: Transcript | StrPath | None,
    speaker: str | int | None,
    sample_rate: float,
    setup: Setup,
) -> tuple[Path, list[str]]:
    """As `enroll`, and also returns who was enrolled."""
    if not isinstance(name, str | None):
        raise TypeError(f"name must be text, not {name!r:.40}")
    if name is not None:
        store.check_name(name := store.tidy_name(name))
    if transcript is None and (speaker or not audio or not name):
        raise SatError("give a name and clips of the person alone, or transcripts with --from")
    if speaker and not name:
        raise SatError(f"give the name that speaker {speaker} is to have")
    path = as_path(voices or store.default_path(), "voices")
    known = store.load(path) if path.exists() else None
    check_writable(path.parent)
    models = Models(setup)
    if known:
        known.check_network(models.embedder, path)
    with Workers(models.threads) as run, as_sat_error(ModelError):
        if transcript is None:
            people = {str(name): [_from_clip(clip, sample_rate, models, run) for clip in audio]}
        else:
            label = str(speaker or name) if name else None
            heard = _from_transcripts(transcript, label, audio, sample_rate, models, run)
            people = {name or store.tidy_name(own): prints for own, prints in heard}
    if not people:
        raise SatError(f"{_where(transcript)}: nobody who is named there could be enrolled")
    for person, prints in people.items():
        _add(path, person, prints, models)
    return path, list(people)


def recognise(
    transcript: Transcript, voices: StrPath, models: Models, audio: StrPath | None = None
) -> dict[str, str]:
    """From label to enrolled name, for each speaker of a finished transcript who is recognised."""
    known, files = read_voices(voices, models.embedder), [audio] if audio else []
    with Workers(models.threads) as run:
        found = voices_in(transcript, transcript.speakers, models.embedder, run, files)
    heard = {speaker: voice.vector for speaker, voice in found.items()}
    names = name_voices(known, heard)
    mention_guesses(known, heard, names, f"{transcript.source.name}: " if transcript.source else "")
    return names


def _add(path: Path, name: str, prints: list[Print], models: Models) -> None:
    embedder = models.embedder
    new = store.VoicesFile(
        network=models.speaker_models.name, fingerprint=_numbers(embedder.fingerprint)
    )
    with store.editing(path, new) as stored:
        stored.check_network(embedder, path)
        name = stored.spelling(name)
        earlier = {known: store.combine(each) for known, each in stored.voices.items()}
        by_source = {each.source: each for each in [*stored.voices.get(name, ()), *prints]}
        stored.voices[name] = list(by_source.values())
        seconds = sum(each.seconds for each in by_source.values())
        if seconds < LEAST_SECONDS:
            raise SatError(f"{name}: only {seconds:.1f} s of speech; give about 30 s")
    if seconds < ADVISED_SECONDS:
        progress.notice(f"{name} has only {seconds:.0f} s of speech; 30 s is recognised more often")
    calibration = calibration_for(embedder)
    for known, voice in earlier.items():
        score = calibration.scores(store.combine(prints)[None], voice[None]).item()
        if known == name and score < ALIKE:
            progress.notice(f"This doesn't sound like the {name} enrolled before; both are kept")
        elif known != name and score > threshold(len(earlier)):
            progress.notice(f"{name} sounds like {known}; where in doubt, neither will be named")


def _from_clip(clip: Audio, sample_rate: float, models: Models, run: Runner) -> Print:
    """The clip's main voice, without pauses, music or somebody else's few words."""
    with open_recording(clip, sample_rate=sample_rate) as recording:
        segmentation = segment(recording.samples, models.segmenter, run)
        pieces = embed_pieces(recording.samples, segmentation, models.embedder, run)
    found, source = assign(segmentation, pieces, models.backend), recording.source
    if not found.voice_seconds.sum():
        raise SatError(f"{source.name}: holds no speech")
    main, calibration = found.voice_seconds.argmax(), calibration_for(models.embedder)
    same = calibration.scores(found.voices, found.voices)[main] > ALIKE
    seconds = found.voice_seconds * (same | (np.arange(len(same)) == main))
    if seconds.sum() < LEAST_SHARE * found.voice_seconds.sum():
        cause = "holds more than one voice; transcribe it, then enrol with --from and --speaker"
        raise SatError(f"{source.name}: {cause}")
    vector = seconds @ found.voices / seconds.sum()
    return Print(source.sha256, round(float(seconds.sum()), 2), _numbers(vector))


def _from_transcripts(
    given: Transcript | StrPath,
    label: str | None,
    audio: Sequence[Audio],
    sample_rate: float,
    models: Models,
    run: Runner,
) -> Iterator[tuple[str, list[Print]]]:
    """The prints of the speaker `label`, or else of each speaker who has a name."""
    sources: list[Transcript | StrPath] = [given]
    if not isinstance(given, Transcript) and as_path(given, "transcript").is_dir():
        if audio:
            raise SatError(f"{given}: is a folder, so each transcript's own recording is used")
        sources = [stored.path for stored in in_folder(Path(given))]
    heard: dict[str, list[Voice]] = defaultdict(list)
    labels: dict[str, None] = {}
    for source in sources:
        transcript = source if isinstance(source, Transcript) else load(source)
        labels |= dict.fromkeys(transcript.speakers)
        wanted = [own for own in transcript.speakers if (own == label if label else is_name(own))]
        if not wanted:
            continue
        try:
            with as_sat_error(SatError, _where(source)):
                found = voices_in(transcript, wanted, models.embedder, run, audio, sample_rate)
        except SatError as error:
            if source is given or progress.cancels(error):
                raise
            progress.notice(f"Skipped {error}")
        else:
            for speaker, voice in found.items():
                heard[speaker].append(voice)
    if label and label not in labels:
        known = ", ".join(labels) or "none"
        raise SatError(
            f"{_where(given)}: has no speaker {label!r}; --speaker takes one of: {known}"
        )
    if label and not heard:
        raise SatError(f"{_where(given)}: speaker {label!r} never speaks alone")
    for speaker, voices in heard.items():
        own = _one_person(voices, models)
        if not own:
            progress.notice(f"{speaker} is not one voice in these transcripts, so is left out")
        elif not label and sum(voice.seconds for voice in own) < LEAST_SECONDS:
            progress.notice(f"{speaker} says too little alone, so is left out")
        else:
            yield speaker, [Print(v.source, round(v.seconds, 2), _numbers(v.vector)) for v in own]


def _one_person(voices: list[Voice], models: Models) -> list[Voice]:
    """Those that are one person's, if most are. "Guest" is somebody else in each recording."""
    vectors = np.array([voice.vector for voice in voices])
    alike = calibration_for(models.embedder).scores(vectors, vectors) > ALIKE
    most = alike[alike.sum(axis=1).argmax()]
    return [v for v, same in zip(voices, most, strict=True) if same] if most.mean() > 0.5 else []


def _where(source: object) -> object:
    return "the transcript" if isinstance(source, Transcript) else source


def _numbers(vector: Floats) -> list[float]:
    return [float(f"{value:.6g}") for value in vector]
