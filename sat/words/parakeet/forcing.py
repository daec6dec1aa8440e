"""Forced alignment: the frames at which the transducer would most readily emit given tokens."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from kaldi_stage.types import Floats
from sat.words.parakeet.features import FRAME_SECONDS, log_mel
from sat.words.parakeet.networks import BLANK, START, Networks
from sat.words.parakeet.search import Token

FREE_FRAMES = 4  # A token may come this long after the one before at no cost,
PER_FRAME = 0.2  # and later at these nats a frame.

# Words, the text that leads up to them, and the seconds of the clip between which they lie.
Phrase = tuple[Sequence[str], str, float, float]


def locate_words(
    networks: Networks, tokenizer: Tokenizer, clip: Floats, phrases: Sequence[Phrase]
) -> Floats:
    """[words, 3]: each word's start, its end, and the chance of its least likely token."""

    def encode(text: str) -> list[int]:
        return tokenizer.encode(text.strip(), add_special_tokens=False).ids

    frames, rows = networks.encode(log_mel(clip)), []
    for words, before, start, end in phrases:
        first = min(int(start / FRAME_SECONDS), len(frames) - 1)
        own = frames[first : max(first + 1, round(end / FRAME_SECONDS))]
        spellings = [encode(word) for word in words]
        forced = iter(force_tokens(networks, own, [*chain(*spellings)], encode(before)))
        for spelling in spellings:
            tokens = [next(forced) for _ in spelling]
            spoken = [t for t in tokens if any(map(str.isalnum, tokenizer.decode([t.id])))]
            if not spoken:  # The model has no tokens for its script.
                rows.append((start, end, 0.0))
                continue
            edges = first + np.array(
                [spoken[0].frame, spoken[-1].frame + max(spoken[-1].frames, 1)]
            )
            begin, finish = (edges * FRAME_SECONDS).clip(start, end)
            rows.append((begin, finish, min(token.chance for token in spoken)))
    return np.array(rows)


def force_tokens(
    networks: Networks, frames: Floats, ids: Sequence[int], before: Sequence[int]
) -> list[Token]:
    """One token for each id, in order. `before` is the text that leads up to them.

    Blanks aren't scored, because the frames may also hold speech that the text leaves out.
    """
    if not ids:
        return []
    state, predictions = START[None], []
    for id in (BLANK, *before, *ids[:-1]):
        prediction, state = networks.predict([id], state)
        predictions.append(prediction[0])
    expected, rows = np.array(predictions[len(before) :]), np.arange(len(ids))
    scores, lengths = np.empty((2, len(frames), len(ids)))
    for index, frame in enumerate(frames):
        chances, durations = networks.join(frame, expected)
        scores[index], lengths[index] = chances[rows, ids], durations.argmax(axis=1)
    return [
        Token(id, frame, int(lengths[frame, row]), float(np.exp(scores[frame, row])))
        for row, (id, frame) in enumerate(zip(ids, _best_frames(scores), strict=True))
    ]


def _best_frames(scores: Floats) -> list[int]:
    """The Viterbi path through [frames, tokens] log-probabilities."""
    steps = np.subtract.outer(*[np.arange(len(scores))] * 2)  # [to, from]
    moves = np.where(steps < 0, -np.inf, -PER_FRAME * np.maximum(steps - FREE_FRAMES, 0))
    moves[steps == 0] = -1.0  # Two tokens seldom share a frame.
    best, sources = scores[:, 0], []
    for column in scores.T[1:]:
        sources.append((best + moves).argmax(axis=1))
        best = (best + moves).max(axis=1) + column
    path = [int(best.argmax())]
    for source in reversed(sources):
        path.append(int(source[path[-1]]))
    return path[::-1]
