"""Words as they are spoken: hear the last few seconds again and again, and keep what has settled.

The constants are heuristics, set on a few minutes of two-party calls.
"""

from collections.abc import Sequence

import numpy as np

from kaldi_stage.types import Floats
from sat.transcript import Word

LEAST_CONTEXT, MOST_CONTEXT = 2.5, 5.0  # seconds heard before the first word that is still open
LEAD = 0.2  # seconds heard before speech starts
HOLD = 1.2  # seconds after its end at which a word is final, if two hearings agree on it...
LONGEST_HOLD = 2.0  # ...and at which it is final anyway
SAME_TIME = 0.5  # seconds by which two hearings may place one word apart


def window_start(speech: Floats, open_from: float) -> float:
    """Where to start hearing: after the longest pause that leaves enough context."""
    earliest, latest = open_from - MOST_CONTEXT, open_from - LEAST_CONTEXT
    speech = speech[speech[:, 1] > earliest]
    starts, pauses = speech[:, 0], speech[:, 0] - np.r_[earliest, speech[:-1, 1]]
    fit = (starts > earliest) & (starts <= max(latest, starts[0]))
    if not fit.any():
        return max(latest - 1, 0.0)
    best = np.where(fit, pauses, -1).argmax()
    return max(float(starts[best] - min(LEAD, pauses[best])), 0.0)


def after(final: Sequence[Word], heard: Sequence[Word]) -> Sequence[Word]:
    """The words of a new hearing that follow those which are final already."""
    if not final:
        return heard
    last = final[-1]
    again = [index for index, word in enumerate(heard) if _same(word, last)]
    if again:
        return heard[min(again, key=lambda index: abs(heard[index].end - last.end)) + 1 :]
    return [word for word in heard if _middle(word) > last.end]


def settled(words: Sequence[Word], before: Sequence[Word], now: float) -> int:
    """How many of the open words are final. `before` is what the last hearing made of them."""
    count = sum(word.end <= now - LONGEST_HOLD for word in words)
    for word in words[count:]:
        if word.end > now - HOLD or not any(_same(word, other) for other in before):
            break
        count += 1
    return count


def _same(one: Word, other: Word) -> bool:
    return _letters(one) == _letters(other) and abs(_middle(one) - _middle(other)) < SAME_TIME


def _letters(word: Word) -> str:
    return "".join(filter(str.isalnum, word.text)).casefold()


def _middle(word: Word) -> float:
    return (word.start + word.end) / 2
