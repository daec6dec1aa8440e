"""How often people are named in another session than they were enrolled in, and strangers are.

    python -m benchmarks.naming --embedder builtin

Each draw enrols some people of one corpus and hears a few, of whom about half are strangers.
Only LibriSpeech has several sessions of one person, so the other corpora give only strangers.
"""

import argparse
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from kaldi_stage.embedding import SpeakerNetwork
from kaldi_stage.types import RATE, Floats
from sat.audio import open_recording
from sat.runtime.workers import Workers
from sat.speakers.networks import load_speaker_models
from sat.speakers.voices import Voices, name_voices
from sat.speakers.voices.calibration import Calibration, calibration_for

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "voices"
PIECE = 2  # seconds
PIECES = 8  # from each session
STRANGERS = {"crema": 40, "ocean": 40, "arabic": 15, "words": 15}  # people from each other corpus
SECONDS = ((16, 16), (6, 16), (16, 4), (6, 4))  # enrolled from, and heard for
GROUPS = ((1, 1), (2, 1), (2, 2), (3, 3), (4, 5), (2, 8))  # people heard, and enrolled
DRAWS = 200

Person = Sequence[Floats]  # [pieces, dim] for each of one or two sessions


def choose_people(pool: Path) -> dict[str, list[Path]]:
    readers = [path for path in sorted(pool.glob("ls-*")) if len(list(path.iterdir())) > 1]
    others = {name: sorted(pool.glob(f"{name}-*"))[:count] for name, count in STRANGERS.items()}
    return {"ls": readers, **others}


def listen(embedder: SpeakerNetwork, folder: Path) -> Person:
    sessions = []
    for path in sorted(folder.iterdir())[:2]:
        with open_recording(path) as recording:
            samples = recording.samples[: PIECES * PIECE * RATE]
        starts = range(0, len(samples) - RATE, PIECE * RATE)
        sessions.append(np.array([embedder(samples[at : at + PIECE * RATE]) for at in starts]))
    return sessions


def draw(people: Sequence[Person], seconds: tuple[int, int], scale: Calibration) -> Counter[str]:
    rng, counts = np.random.default_rng(0), Counter[str]()
    prints = np.array([person[0][: seconds[0] // PIECE].mean(axis=0) for person in people])
    voices = np.array([person[-1][-seconds[1] // PIECE :].mean(axis=0) for person in people])
    for heard, enrolled in GROUPS * DRAWS:
        order = rng.permutation(len(people))
        known = order[:enrolled]
        present = np.where(rng.random(heard) < 0.5, order[:heard], order[-heard:])
        file = Voices(tuple(map(str, known)), prints[known], scale)
        names = name_voices(file, {str(who): voices[who] for who in present})
        for who in map(str, present):
            if who in file.names:
                counts.update(enrolled=1, named=names.get(who) == who)
            else:
                counts.update(strangers=1, mistaken=who in names)
    return counts


def report(corpora: Mapping[str, Sequence[Person]], scale: Calibration) -> None:
    groups = {**corpora, "mixed": [person for people in corpora.values() for person in people]}
    counts = {name: [draw(own, s, scale) for s in SECONDS] for name, own in groups.items()}
    for (enrolled, heard), n in zip(SECONDS, counts["ls"], strict=True):
        print(
            f"Enrolled from {enrolled} s, heard {heard} s: {n['named'] / n['enrolled']:.1%} named"
        )
    for name, own in counts.items():
        n = sum(own, Counter[str]())
        print(f"Strangers named, {name}: {n['mistaken'] / n['strangers']:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedder", default="auto")
    parser.add_argument("--data", type=Path, default=DATA, help="CORPUS-SPEAKER/RECORDING files")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    embedder = load_speaker_models(given.embedder).embedder
    with Workers(given.threads) as run:
        corpora = {
            name: list(run(name, partial(listen, embedder), folders))
            for name, folders in choose_people(given.data).items()
        }
    report(corpora, calibration_for(embedder))


if __name__ == "__main__":
    main()
