"""`--vocabulary` as a tree of tokens, whose paths the search is paid to follow."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kaldi_stage.types import Floats, Ints
from sat.text.punctuation import CLOSERS, OPENERS
from sat.text.spoken_english import is_common

FIRST_GAIN = 1.0  # nats for a term's first token, which many other words share...
GAIN = 2.0  # ...and for each one after it
FAINTEST = -14.0  # the lowest log-probability at which a term's token is still tried
MOST_TRIED = 2


@dataclass(eq=False)
class Match:
    """How far a path is into a term. Its gains are taken back if the term breaks off."""

    root: Match | None = None
    advance: float = 0.0
    gain: float = 0.0  # of the token that leads here
    next: dict[int, Match] = field(default_factory=dict)

    def after(self, token: int) -> tuple[Match, float]:
        """The match one token on, and the change of score."""
        if (match := self.next.get(token)) is not None:
            return match, match.gain
        if self.root is None:
            return self, 0.0
        match, gain = self.root.after(token)
        return match, gain - self.advance

    def wanted(self, chances: Floats) -> list[int]:
        """The likeliest tokens that would go on with a term, or start one."""
        if not len(ids := self._followers):
            return []
        best = ids[np.argsort(-chances[ids], kind="stable")[:MOST_TRIED]]
        return list(best[chances[best] > FAINTEST].tolist())

    @cached_property
    def _followers(self) -> Ints:
        return np.array(list(self.next or (self.root or self).next), int)


def term_tree(vocabulary: str, encode: Callable[[str], list[int]]) -> Match:
    """The root, for terms with commas, semicolons or line breaks between them."""
    root, ends = Match(), set()
    for spelling in _spellings(vocabulary):
        match = root
        for token in encode(spelling):
            gain = FIRST_GAIN if match is root else GAIN
            match = match.next.setdefault(token, Match(root, gain=gain))
        ends.add(match)
    waiting = [root]
    while waiting:
        match = waiting.pop()
        for child in match.next.values():
            child.advance = 0.0 if child in ends else match.advance + child.gain
            waiting.append(child)
    return root


def _spellings(vocabulary: str) -> Iterable[str]:
    """Each word of each term as it is written, and as it would open a sentence.

    A whole phrase would gain enough to overrule clear speech, so words gain one by one, and the
    everyday words of a phrase or of prose gain nothing.
    """
    for term in re.split(r"[,;\n，、]", vocabulary):
        words = [word.strip(f'.:?!"{OPENERS}{CLOSERS}') for word in term.split()]
        for word in filter(None, words):
            if len(words) == 1 or not (is_common(word.lower()) or word.isdigit()):
                yield word
                if word.islower():
                    yield word[0].upper() + word[1:]
