"""AMI's words as a recogniser would write them, in passages to train and test a refiner on."""

import random
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PAUSE = 1.0  # Seconds of silence that end a sentence without a full stop.
BRIEF = 3  # Words.
UNHEARD_SHARE = 0.8  # Of the brief sentences that are said while someone else talks.

Labelled = list[tuple[str, str]]  # Each word with its speaker.


@dataclass(slots=True)
class Sentence:
    start: float
    end: float
    words: Labelled


def read_meetings(archive: Path, split: str) -> dict[str, Labelled]:
    meetings = {}
    with tarfile.open(archive) as tar:
        for member in tar:
            path = Path(member.name)
            if path.parent.name == split and (file := tar.extractfile(member)):
                name = path.name.partition(".")[0]
                rows = [line.split("\t") for line in file.read().decode().splitlines()]
                meetings[name] = _heard(_sentences(rows), random.Random(name))
    return dict(sorted(meetings.items()))


def _sentences(rows: Sequence[list[str]]) -> list[Sentence]:
    """In order of their start, as a transcript has overlapping speech."""
    sentences: list[Sentence] = []
    latest: dict[str, Sentence] = {}
    for start, end, speaker, text in rows:
        if not (words := text.replace("_", "").split()):  # AMI spells out T_V_.
            continue
        own = latest.get(speaker)
        if own is None or float(start) - own.end >= PAUSE or own.words[-1][0][-1] in ".?!":
            sentences.append(own := Sentence(float(start), float(end), []))
        own.words += [(word, speaker) for word in words]
        own.end, latest[speaker] = float(end), own
    return sentences


def _heard(sentences: Sequence[Sentence], rng: random.Random) -> Labelled:
    words: Labelled = []
    reached = 0.0
    for sentence in sentences:
        covered = len(sentence.words) <= BRIEF and sentence.end <= reached
        if not (covered and rng.random() < UNHEARD_SHARE):
            words += sentence.words
        reached = max(reached, sentence.end)
    return words


def passages(words: Labelled, count: int, size: int, rng: random.Random) -> list[Labelled]:
    """Two in three have a question near their start, since interviews are made of those."""
    pieces = [words[at : at + size] for at in range(0, len(words) - size, size)]
    rng.shuffle(pieces)
    pieces.sort(key=lambda piece: not any(word.endswith("?") for word, _ in piece[: size // 2]))
    asking = count * 2 // 3
    return pieces[:asking] + rng.sample(pieces[asking:], min(count - asking, len(pieces[asking:])))
