"""How often enrolled people are named, and how often strangers are.

    python -m benchmarks.naming --embedder builtin

Each draw takes one recording as the test and enrols some people from the others, each from 30 s
of one recording. A speaker that the diarizer found stands for the person who speaks most in it,
so a person whom it missed counts as enrolled and not named.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kaldi_stage.types import Diarization, Floats
from sat.audio.folders import MEDIA_SUFFIXES
from sat.formats.rttm import read_rttm
from sat.pipeline.enrolment import mean_voice, solo_spans
from sat.pipeline.entry import Pipeline
from sat.speakers.diarizing import analyse
from sat.speakers.voices import Voices, name_speakers
from sat.speakers.voices.calibration import Calibration, calibration_for
from sat.transcript import Transcript, Turn

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "simulated"
SECONDS = 30.0
SIZES = (1, 2, 5, 10, 20, 30)  # people enrolled
DRAWS = 300  # for each size and test recording


@dataclass(frozen=True)
class Heard:
    diarization: Diarization
    people: list[str]  # everyone in the reference
    owners: list[str]  # of each speaker found
    prints: dict[str, Floats]  # of those who speak alone for long enough


def listen(pipeline: Pipeline, path: Path) -> Heard:
    (turns,) = read_rttm(path.with_suffix(".rttm")).values()
    reference, prints = Transcript(turns=tuple(turns)), {}
    with pipeline.open(path) as job:
        diarization = analyse(job).diarization
        for person in reference.speakers:
            spans = solo_spans(reference, person, SECONDS)
            if np.diff(spans).sum() > SECONDS - 2.5:
                prints[person] = mean_voice(job.samples, spans, job.models.embedder, job.workers)
    return Heard(diarization, list(reference.speakers), owners(diarization, turns), prints)


def owners(diarization: Diarization, reference: list[Turn]) -> list[str]:
    shared: list[dict[str, float]] = [defaultdict(float) for _ in diarization.voices]
    for start, end, speaker in diarization.turns:
        for turn in reference:
            shared[speaker][turn.speaker] += max(0, min(end, turn.end) - max(start, turn.start))
    return [max(seconds, key=seconds.__getitem__) for seconds in shared]


def draw(recordings: list[Heard], size: int, calibration: Calibration) -> Counter[str]:
    rng, counts = np.random.default_rng(size), Counter[str]()
    for test in recordings:
        others = [recording.prints for recording in recordings if recording is not test]
        pool = {name: [o[name] for o in others if name in o] for each in others for name in each}
        for _ in range(DRAWS):
            chosen = tuple(map(str, rng.permutation(list(pool))[:size]))
            vectors = np.array([pool[name][rng.integers(len(pool[name]))] for name in chosen])
            names = name_speakers(Voices(chosen, vectors, calibration), test.diarization)
            given = [(test.owners[int(label) - 1], name) for label, name in names.items()]
            for person in test.people:
                got = {name for owner, name in given if owner == person}
                if person in chosen:
                    counts.update(enrolled=1, found=person in test.owners, named=person in got)
                    counts.update(misnamed=bool(got - {person}))
                else:
                    counts.update(strangers=1, strangers_named=bool(got))
    return counts


def report(recordings: list[Heard], calibration: Calibration) -> None:
    print("| Enrolled | Named | Named, of those found | Misnamed | Strangers named |")
    print("| --- | --- | --- | --- | --- |")
    for size in SIZES:
        n = draw(recordings, size, calibration)
        shares = [
            n["named"] / max(n["enrolled"], 1),
            n["named"] / max(n["found"], 1),
            n["misnamed"] / max(n["enrolled"], 1),
            n["strangers_named"] / max(n["strangers"], 1),
        ]
        print(f"| {size} | " + " | ".join(f"{share:.1%}" for share in shares) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedder", default="auto")
    parser.add_argument("--data", type=Path, default=DATA, help="audio beside RTTM files")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    pipeline = Pipeline(embedder=given.embedder, threads=given.threads)
    paths = sorted(path for path in given.data.iterdir() if path.suffix in MEDIA_SUFFIXES)
    report([listen(pipeline, path) for path in paths], calibration_for(pipeline.models.embedder))


if __name__ == "__main__":
    main()
