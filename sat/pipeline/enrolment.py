"""Learn a person's voice from clips of them alone, or from a finished transcript."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from kaldi_stage.diarizer import assign
from kaldi_stage.embedding import SpeakerNetwork, unit
from kaldi_stage.pieces import embed_pieces
from kaldi_stage.segmentation import runs, segment
from kaldi_stage.types import RATE, Floats, ModelError, Runner, Samples, run_in_turn
from sat import progress
from sat.audio import Audio, Recording, open_recording
from sat.errors import SatError, as_sat_error
from sat.files import StrPath, as_path, check_writable
from sat.formats.native import load
from sat.options import Setup, SetupKeywords
from sat.pipeline.models import Models
from sat.runtime.workers import Workers
from sat.speakers.voices import name_voices, read_voices, store
from sat.speakers.voices.calibration import calibration_for, threshold
from sat.speakers.voices.matching import ALIKE
from sat.speakers.voices.store import Print
from sat.transcript import Transcript, Turn, Word

LEAST_SECONDS = 3.0
ADVISED_SECONDS = 15.0
MOST_SECONDS = 120.0  # taken from one transcript
LEAST_SHARE = 0.8  # of a clip's speech that must be one voice
PIECE_SECONDS = (0.4, 2.5)  # about the range of the diarizer's own pieces
STEP = 0.02  # seconds


def enroll(
    name: str,
    *audio: Audio,
    voices: StrPath | None = None,
    transcript: Transcript | StrPath | None = None,
    speaker: str | int | None = None,
    sample_rate: float = RATE,
    **setup: Unpack[SetupKeywords],
) -> Path:
    """Add a person's voice to the file `voices`, and return its path.

    `audio` is clips of that person alone or, with `transcript`, its recording, from which
    `speaker` (by default `name`) is taken. `setup` is `embedder`, `threads` and the like.
    """
    if not isinstance(name, str):
        raise TypeError(f"name must be text, not {name!r:.40}")
    name, path = store.tidy_name(name), as_path(voices or store.default_path(), "voices")
    store.check_name(name)
    if transcript is None and (speaker or not audio):
        raise SatError("give clips of the person alone, or a transcript (--from) and its --speaker")
    known = store.load(path) if path.exists() else None
    check_writable(path.parent)
    models = Models(Setup(**setup))
    if known:
        known.check_network(models.embedder, path)
    with Workers(models.threads) as run, as_sat_error(ModelError):
        if transcript is None:
            prints = [_from_clip(clip, sample_rate, models, run) for clip in audio]
        else:
            prints = [
                _from_transcript(transcript, str(speaker or name), audio, sample_rate, models, run)
            ]
    _add(path, name, prints, models)
    return path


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


def _from_transcript(
    given: Transcript | StrPath,
    speaker: str,
    audio: tuple[Audio, ...],
    sample_rate: float,
    models: Models,
    run: Runner,
) -> Print:
    transcript = given if isinstance(given, Transcript) else load(given)
    where = "the transcript" if given is transcript else given
    if speaker not in transcript.speakers:
        known = ", ".join(transcript.speakers) or "none"
        raise SatError(f"{where}: has no speaker {speaker!r}; --speaker takes one of: {known}")
    if not audio and not _beside(transcript):
        raise SatError(f"{where}: its recording isn't beside it; give the audio after the name")
    spans = solo_spans(transcript, speaker)
    if not len(spans):
        raise SatError(f"{where}: speaker {speaker!r} never speaks alone")
    with _recording_of(transcript, where, audio or _beside(transcript), sample_rate) as recording:
        vector = mean_voice(recording.samples, spans, models.embedder, run)
    return Print(recording.source.sha256, round(float(np.diff(spans).sum()), 2), _numbers(vector))


def recognise(
    transcript: Transcript, voices: StrPath, models: Models, audio: StrPath | None = None
) -> dict[str, str]:
    """From label to enrolled name, for each speaker of a finished transcript who is recognised."""
    known, files = read_voices(voices, models.embedder), (audio,) if audio else _beside(transcript)
    if not files:
        name = transcript.source.name if transcript.source else "its recording"
        raise SatError(f"{name} isn't beside the transcript, and voices are recognised from it")
    with (
        _recording_of(transcript, "the transcript", files) as recording,
        Workers(models.threads) as run,
        as_sat_error(ModelError),
    ):
        heard = {
            speaker: mean_voice(recording.samples, spans, models.embedder, run)
            for speaker in transcript.speakers
            if len(spans := solo_spans(transcript, speaker))
        }
    return name_voices(known, heard)


def _beside(transcript: Transcript) -> tuple[Path, ...]:
    path = transcript.source and transcript.source.path
    return (path,) if path and path.is_file() else ()


@contextmanager
def _recording_of(
    transcript: Transcript, where: object, files: tuple[Any, ...], sample_rate: float = RATE
) -> Iterator[Recording]:
    """`files` opened as the transcript's job opened them, if they are what it heard."""
    track = transcript.run.settings.get("track")
    with open_recording(
        files if len(files) > 1 else files[0], track=track, sample_rate=sample_rate
    ) as recording:
        heard = recording.source
        if transcript.source and transcript.source.sha256 != heard.sha256:
            raise SatError(f"{heard.name}: not the recording that {where} was made from")
        if replace(transcript, source=None).duration > heard.duration + 1:
            raise SatError(f"{heard.name}: ends before {where} does")
        yield recording


def solo_spans(transcript: Transcript, speaker: str, most: float = MOST_SECONDS) -> Floats:
    """[pieces, 2]: up to `most` seconds in which no turn or word is anyone else's."""
    timed: list[Turn | Word] = [*transcript.turns, *transcript.words]
    frames = round(max(span.end for span in timed) / STEP) + 1

    def covered(spans: Iterable[Turn | Word]) -> Any:
        mask = np.zeros(frames, bool)
        for span in spans:
            mask[round(span.start / STEP) : round(span.end / STEP)] = True
        return mask

    own = covered(span for span in transcript.turns or timed if span.speaker == speaker)
    alone = own & ~covered(span for span in timed if span.speaker != speaker)
    pieces = []
    for start, end in runs(alone) * STEP:
        edges = np.linspace(start, end, int(np.ceil((end - start) / PIECE_SECONDS[1])) + 1)
        pieces += list(pairwise(edges)) if end - start >= PIECE_SECONDS[0] else []
    spans = np.array(pieces).reshape(-1, 2)
    spans = spans[np.argsort(spans[:, 0] - spans[:, 1], kind="stable")]  # The longest are surest.
    return spans[np.cumsum(np.diff(spans)) <= most]


def mean_voice(
    samples: Samples, spans: Floats, embedder: SpeakerNetwork, run: Runner = run_in_turn
) -> Floats:
    """As the diarizer describes a speaker: the duration-weighted mean of unit x-vectors."""
    bounds = np.rint(spans * RATE).astype(int).tolist()
    vectors = list(run("embedding", lambda span: embedder(samples[span[0] : span[1]]), bounds))
    return np.asarray(np.average(unit(np.array(vectors)), axis=0, weights=np.diff(spans)[:, 0]))


def _numbers(vector: Floats) -> list[float]:
    return [float(f"{value:.6g}") for value in vector]
