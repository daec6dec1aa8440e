"""How many true and false pairs `sat link` makes, and how its time grows.

    python -m benchmarks.linking --embedder builtin

The speakers are the references', so the diarizer's errors are left out. Folders of each size are
drawn at random from each set. A pair is two speakers of different recordings.
"""

import argparse
import tempfile
import time
import wave
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sat
from benchmarks.naming import DATA, choose_people, listen
from kaldi_stage.embedding import SpeakerNetwork
from kaldi_stage.types import RATE, Floats
from sat.audio import open_recording
from sat.formats.rttm import read_rttm
from sat.pipeline.voiceprints import voices_in
from sat.runtime.workers import Workers
from sat.speakers.networks import load_speaker_models
from sat.speakers.voices.calibration import Calibration, calibration_for
from sat.speakers.voices.linking import group_voices
from sat.study.linking import LEAST_SECONDS, MOST_SECONDS

DRAWS = 100


class Speaker(NamedTuple):
    person: str
    recording: str
    vector: Floats


def heard(embedder: SpeakerNetwork) -> dict[str, list[Speaker]]:
    sets: dict[str, list[Speaker]] = {"meetings": []}
    with Workers(None) as run:
        for name, folders in choose_people(DATA).items():
            people = zip(folders, run(name, lambda f: listen(embedder, f), folders), strict=True)
            sets[name] = [
                Speaker(folder.name, f"{folder.name}/{n}", pieces.mean(axis=0))
                for folder, sessions in people
                for n, pieces in enumerate(sessions)
            ]
        for path in sorted((DATA.parent / "meetings").glob("*.rttm")):
            transcript = sat.Transcript(turns=tuple(*read_rttm(path).values()))
            audio = [path.with_suffix(".flac")]
            found = voices_in(
                transcript, transcript.speakers, embedder, run, audio, most=MOST_SECONDS
            )
            sets["meetings"] += [
                Speaker(person, path.stem, voice.vector)
                for person, voice in found.items()
                if voice.seconds >= LEAST_SECONDS
            ]
    return sets


def pairs(speakers: Sequence[Speaker], scale: Calibration) -> Counter[str]:
    people, recordings, vectors = map(np.array, zip(*speakers, strict=True))
    groups = group_voices(vectors, list(recordings), ["1"] * len(speakers), scale)
    apart = np.triu(recordings[:, None] != recordings)
    same, linked = (people[:, None] == people)[apart], (groups[:, None] == groups)[apart]
    counts = same, same & linked, ~same, ~same & linked
    return Counter(
        dict(zip(("true", "found", "strangers", "false"), map(sum, counts), strict=True))
    )


def report(name: str, speakers: Sequence[Speaker], scale: Calibration) -> None:
    rng = np.random.default_rng(0)
    by_person = name != "meetings"  # Otherwise a small folder would hold no true pair.
    keys = sorted({speaker[0 if by_person else 1] for speaker in speakers})
    for size in (2, 8, len(keys)):
        n = Counter[str]()
        for _ in range(DRAWS if size < len(keys) else 1):
            drawn = set(rng.choice(keys, size, replace=False))
            n += pairs([each for each in speakers if each[0 if by_person else 1] in drawn], scale)
        print(
            f"{name}, {size} {'people' if by_person else 'recordings'}:"
            f" {n['found']} of {n['true']} true pairs; {n['false']} of {n['strangers']} false"
        )


def growth(embedder: str) -> None:
    """Recordings of 4 s, so that what grows faster than the listening would show."""
    voices, seconds = sorted(DATA.glob("*/*.opus"))[:500], {}
    with tempfile.TemporaryDirectory() as home:
        for n, path in enumerate(voices):
            file = Path(home, "few" if n < 50 else "", f"{n}.wav")
            file.parent.mkdir(exist_ok=True)
            with open_recording(path) as recording, wave.open(str(file), "wb") as sound:
                sound.setparams((1, 2, RATE, 0, "NONE", ""))
                sound.writeframes((np.resize(recording.samples[:], 4 * RATE) * 16e3).astype("<i2"))
            with open_recording(file) as recording:
                turns = (sat.Turn(0, 4, "1"),)
                sat.Transcript(turns=turns, source=recording.source).write(
                    file.with_suffix(".json")
                )
        for count, folder in (50, Path(home, "few")), (500, Path(home)):
            began = time.process_time()
            sat.link(folder, embedder=embedder)
            seconds[count] = time.process_time() - began
    print(f"CPU s by transcripts: {seconds}; {seconds[500] / seconds[50]:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedder", default="auto")
    given = parser.parse_args()
    embedder = load_speaker_models(given.embedder).embedder
    for name, speakers in heard(embedder).items():
        report(name, speakers, calibration_for(embedder))
    growth(given.embedder)


if __name__ == "__main__":
    main()
