"""Words as they are spoken: hear the last few seconds again and again, and keep what has settled.

The constants are heuristics, set on a few minutes of two-party calls.
"""

from collections.abc import Sequence

import numpy as np

from kaldi_stage.intervals import middle
from kaldi_stage.types import Floats
from sat.transcript import Word
from sat.words.comparing import letters

LEAST_CONTEXT, MOST_CONTEXT = 4.0, 8.0  # seconds heard before the first word that is still open
LEAD = 0.2  # seconds heard before speech starts
HOLD = 1.5  # seconds after its end at which a word is final, if two passes agree on it...
LONGEST_HOLD = 2.4  # ...and at which it is final anyway
SAME_TIME = 0.5  # seconds by which two passes may place one word apart
SEAM_WORDS = 3  # final words that are looked for in a new pass...
WORD_WORTH = 0.25  # ...and the seconds of misfit that each one found makes up for


def window_start(speech: Floats, open_from: float) -> float:
    """Where to start pass: after the longest pause that leaves enough context."""
    earliest, latest = open_from - MOST_CONTEXT, open_from - LEAST_CONTEXT
    speech = speech[speech[:, 1] > earliest]
    starts, pauses = speech[:, 0], speech[:, 0] - np.r_[earliest, speech[:-1, 1]]
    fit = (starts > earliest) & ((starts <= latest) | (np.arange(len(starts)) == 0))
    if not fit.any():
        return max(latest - 1, 0.0)
    best = np.where(fit, pauses, -1).argmax()
    return max(float(starts[best] - min(LEAD, pauses[best])), 0.0)


def after(final: Sequence[Word], heard: Sequence[Word]) -> Sequence[Word]:
    """The words of a new pass that follow those which are final already."""
    if not final:
        return heard
    end = final[-1].end

    def misfit(cut: int) -> float:
        """In seconds: how far a cut is from where the final words end, less what text repeats."""
        following = middle(heard[cut]) if cut < len(heard) else np.inf
        last = middle(heard[cut - 1]) if cut else -np.inf
        repeated = map(same_word, reversed(final[-SEAM_WORDS:]), reversed(heard[:cut]))
        return max(last - end, end - following, 0) - WORD_WORTH * sum(repeated)

    return heard[min(range(len(heard) + 1), key=misfit) :]


def settled(words: Sequence[Word], before: Sequence[Word], now: float) -> int:
    """How many of the open words are final. `before` is what the last pass made of them."""
    count = sum(word.end <= now - LONGEST_HOLD for word in words)
    for word in words[count:]:
        if word.end > now - HOLD or not any(same_word(word, other) for other in before):
            break
        count += 1
    return count


def same_word(one: Word, other: Word) -> bool:
    return letters(one) == letters(other) and abs(middle(one) - middle(other)) < SAME_TIME
