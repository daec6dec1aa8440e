"""The likeliest tokens for a clip's frames, by a beam search that goes frame by frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kaldi_stage.types import Floats
from sat.words.parakeet.networks import BLANK, START, Networks
from sat.words.parakeet.terms import Match

MOST_PER_FRAME = 10  # tokens


class Token(NamedTuple):
    id: int
    frame: int
    frames: int  # how long it lasts
    chance: float


@dataclass(frozen=True)
class Beam:
    width: int = 1
    depth: float = 0.0  # nats behind the best at which a path is dropped
    reward: float = 0.0  # nats for each token
    branches: int = 1  # the likeliest outputs that a path may take, beside a term's tokens


@dataclass(slots=True)
class Path:
    score: float
    frame: int  # the next to read
    tokens: tuple[Token, ...]
    match: Match
    state: Floats  # the predictor's: before the last token until there is a prediction
    prediction: Floats | None = None

    @property
    def key(self) -> tuple[int, ...]:
        """Paths that agree in this have much the same future."""
        return self.frame, *(token.id for token in self.tokens[-2:])


def search(
    networks: Networks, frames: Floats, beam: Beam, terms: Match, before: Sequence[Token] = ()
) -> tuple[Token, ...]:
    """`before` is the text that leads up to these frames."""
    prediction, state = networks.predict([BLANK], START[None])
    for token in before:
        prediction, state = networks.predict([token.id], state)
    paths = [Path(0.0, 0, (), terms, state[0], prediction[0])]
    while (frame := min(path.frame for path in paths)) < len(frames):
        due = [path for path in paths if path.frame == frame]
        chances, durations = networks.join(frames[frame], _predictions(networks, due))
        paths = [path for path in paths if path.frame != frame]
        for path, own, skip in zip(due, chances, durations.argmax(axis=1).tolist(), strict=True):
            paths += _extend(path, own, skip, beam)
        paths = _prune(paths, beam)
    return max(paths, key=lambda path: path.score - path.match.advance).tokens


def _predictions(networks: Networks, paths: Sequence[Path]) -> Floats:
    if new := [path for path in paths if path.prediction is None]:
        found = networks.predict([p.tokens[-1].id for p in new], np.array([p.state for p in new]))
        for path, prediction, state in zip(new, *found, strict=True):
            path.prediction, path.state = prediction, state
    return np.array([path.prediction for path in paths])


def _extend(path: Path, chances: Floats, skip: int, beam: Beam) -> Iterator[Path]:
    blank, frame = float(chances[BLANK]), path.frame
    crowded = len(path.tokens) >= MOST_PER_FRAME and path.tokens[-MOST_PER_FRAME].frame == frame
    likely = np.flatnonzero(chances >= chances.max() - beam.depth)
    likely = likely[np.argsort(-chances[likely], kind="stable")][: beam.branches]
    for id in dict.fromkeys([*likely.tolist(), *path.match.wanted(chances)]):
        if id == BLANK:
            yield replace(path, score=path.score + blank, frame=frame + max(skip, 1))
            continue
        chance = float(chances[id])
        # The duration goes with the likeliest output, so it says nothing of a token far behind.
        frames = max(skip, crowded) if chance > blank - 1 else 1
        match, gain = path.match.after(id)
        token = Token(id, frame, frames, float(np.exp(chance)))
        score = path.score + chance + beam.reward + gain
        yield Path(score, frame + frames, (*path.tokens, token), match, path.state)


def _prune(paths: list[Path], beam: Beam) -> list[Path]:
    paths.sort(key=lambda path: -path.score)
    kept: dict[tuple[int, ...], Path] = {}
    for path in paths:
        if (best := kept.setdefault(path.key, path)) is not path and _same_text(best, path):
            best.score = float(np.logaddexp(best.score, path.score))
    ranked = sorted(kept.values(), key=lambda path: -path.score)[: beam.width]
    return [path for path in ranked if path.score >= ranked[0].score - beam.depth]


def _same_text(one: Path, other: Path) -> bool:
    return [token.id for token in one.tokens] == [token.id for token in other.tokens]
