"""Forced decoding: the words are known, so the model is asked only where the tags go.

Before each word the completion can go on with the word, or with another speaker's tag. We guess
that the model keeps the input's tags, feed it that guess in one batch, and read the logits at
the forks. Where it picks another branch, the rest of the batch is taken back and guessed again.
The result is that of greedy generation confined to the true words, at the speed of reading.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from refine import prompts, tagged
from refine.evidence import Proposal
from refine.model import LanguageModel, token_limit
from refine.transfer import MAX_EDIT_RATE

LOOKAHEAD = 16  # Tokens. More are read faster, but more are wasted when the model moves a tag.

Branches = dict[int, list[int]]  # For each speaker whom a word may have, the tokens that say so.


def decode(
    model: LanguageModel,
    words: Sequence[str],
    speakers: Sequence[int],
    bars: Sequence[float],
    lookahead: int = LOOKAHEAD,
) -> Proposal | None:
    """The speakers of one chunk, or None if the model would not have copied its words.

    A change begins only at a word where its odds clear the bar. The model says where it ends.
    """
    tokens = model.format.prompt(prompts.body(words, speakers), model)
    script, reader = _Script(model, words, speakers, bars), _Reader(model, token_limit(tokens))
    proposal: Proposal = []
    strays = []  # For each fork, whether the model's first choice was none of the branches.
    previous = None
    for at, given in enumerate(speakers):
        branches, odds = script.branches(at, previous), 0.0
        while len(branches) > 1:
            shared = _shared(*branches.values())
            trunk = tokens + next(iter(branches.values()))[:shared]
            if len(trunk) > reader.limit:
                return None
            if not reader.knows(trunk):
                reader.read(script.guess(tokens, at, previous, branches, lookahead))
            logits, ways = reader.rows[len(trunk)], {who: b[shared] for who, b in branches.items()}
            strays.append(logits.argmax() not in ways.values())
            best, gain = _choose(logits, ways, given, script.bar(at, previous))
            branches = {who: branches[who] for who, way in ways.items() if way == best}
            odds += gain
        ((previous, branch),) = branches.items()
        proposal.append((previous, odds))
        tokens += branch
    return None if sum(strays) > MAX_EDIT_RATE * len(strays) else proposal


def _choose(
    logits: NDArray[np.float32], ways: dict[int, int], given: int, bar: float
) -> tuple[int, float]:
    """The token to take at a fork, and what it adds to the odds against the `given` speaker."""
    kept = ways.get(given)
    rivals = sorted({way for way in ways.values() if way != kept})
    best = max(rivals, key=logits.__getitem__)
    if kept is None:  # The word is someone else's, and those who are left share the odds.
        return best, float(logits[best] - np.logaddexp.reduce(logits[rivals]))
    odds = float(logits[best] - logits[kept])
    return (best, odds) if odds > bar else (kept, 0.0)


@dataclass(frozen=True, slots=True)
class _Guess:
    tokens: list[int]  # From the start of the prompt.
    forks: list[int]  # The lengths, ascending, at which the model has a choice.


class _Script:
    """Every completion that a chunk may have."""

    def __init__(
        self,
        model: LanguageModel,
        words: Sequence[str],
        speakers: Sequence[int],
        bars: Sequence[float],
    ) -> None:
        self.speakers, self.bars = speakers, bars
        self.running = [model.tokenize(word) for word in words]
        self.after_tag = [model.tokenize(" " + word.lstrip()) for word in words]
        self.tags = {who: model.tokenize(" " + tagged.tag(who)) for who in speakers}
        self.first_tags = {
            who: model.tokenize(model.format.lead + tagged.tag(who)) for who in self.tags
        }

    def bar(self, at: int, previous: int | None) -> float:
        changing = at > 0 and previous != self.speakers[at - 1]
        return 0.0 if changing else self.bars[at]

    def branches(self, at: int, previous: int | None) -> Branches:
        tags = self.tags if at else self.first_tags
        return {
            who: self.running[at] if who == previous else tags[who] + self.after_tag[at]
            for who in ([self.speakers[at]] if self.bar(at, previous) == math.inf else tags)
        }

    def guess(
        self, tokens: list[int], at: int, previous: int | None, branches: Branches, lookahead: int
    ) -> _Guess:
        """The likeliest way on from word `at`, whose choice is already narrowed to `branches`."""
        tokens, forks, enough = list(tokens), [], len(tokens) + lookahead
        while True:
            previous = self._likeliest(at, previous, branches)
            branch = branches[previous]
            rivals = (other for who, other in branches.items() if who != previous)
            forks += sorted({len(tokens) + _shared(branch, other) for other in rivals})
            tokens += branch
            at += 1
            if at == len(self.speakers) or len(tokens) > enough:
                return _Guess(tokens, forks)
            branches = self.branches(at, previous)

    def _likeliest(self, at: int, previous: int | None, branches: Branches) -> int:
        """The input's speaker where it has a tag; elsewhere, whoever is speaking goes on."""
        has_tag = at == 0 or self.speakers[at] != self.speakers[at - 1]
        order = [self.speakers[at] if has_tag else previous, *self.speakers[at:], *branches]
        return next(who for who in order if who in branches)


class _Reader:
    """What the model has read, and its logits at the forks of the latest guess."""

    def __init__(self, model: LanguageModel, limit: int) -> None:
        self.model, self.limit = model, limit
        self.tokens: list[int] = []
        self.rows: dict[int, NDArray[np.float32]] = {}

    def knows(self, trunk: list[int]) -> bool:
        return len(trunk) in self.rows and self.tokens[: len(trunk)] == trunk

    def read(self, guess: _Guess) -> None:
        forks = [fork for fork in guess.forks if fork <= self.limit]
        tokens = guess.tokens[: forks[-1]]
        kept = min(_shared(self.tokens, tokens), forks[0] - 1)
        rows = self.model.read(kept, tokens[kept:], [fork - 1 - kept for fork in forks])
        self.tokens, self.rows = tokens, dict(zip(forks, rows, strict=True))


def _shared(*sequences: list[int]) -> int:
    """How many tokens they all begin with."""
    columns = enumerate(zip(*sequences, strict=False))
    return next((at for at, column in columns if len(set(column)) > 1), min(map(len, sequences)))
