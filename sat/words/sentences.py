"""Sentences that run from one of the recogniser's windows into the next.

Each window is decoded alone, so it tends to open with a capital and close with a mark. Where only
one side of a join says that a sentence ends, the other side is the one to believe.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from kaldi_stage.intervals import covers, middle
from sat.text.punctuation import ends_sentence, split_word
from sat.text.spoken_english import is_common, usage
from sat.transcript import Turn, Word, spans_by_speaker

MAX_PAUSE = 3.0  # seconds that a sentence runs on over


def mend_joins(words: Sequence[Word], starts: Iterable[float], turns: Sequence[Turn]) -> list[Word]:
    """Words in time order, without the stray capitals and marks where windows start."""
    middles, speakers = list(map(middle, words)), spans_by_speaker(turns).values()
    joins = {bisect_left(middles, start) for start in starts} - {0, len(words)}
    seen = {
        split_word(word.text)[0]
        for at, (before, word) in enumerate(pairwise(words), 1)
        if at not in joins and not ends_sentence(before.text)
    }
    mended = list(words)
    for at in sorted(joins):
        before, word = mended[at - 1 : at + 1]
        one_voice = any(covers(s, middles[at - 1]) and covers(s, middles[at]) for s in speakers)
        if not one_voice or word.start - before.end > MAX_PAUSE:
            continue
        if not ends_sentence(before.text):
            if _has_needless_capital(word, seen):
                mended[at] = replace(word, text=word.text.lower())
        elif word.text.islower() and split_word(before.text)[1] in (".", "?"):
            alone = at == 1 or ends_sentence(words[at - 2].text)  # as in "Okay."
            mended[at - 1] = before if alone else replace(before, text=before.text[:-1])
    return mended


def _has_needless_capital(word: Word, seen: set[str]) -> bool:
    """`seen` has the words as they are written inside other sentences."""
    written, marks = split_word(word.text)
    lower = written.lower()
    if len(written) < 2 or written != lower.capitalize():
        return False
    if word.language != "en":
        return lower in seen and written not in seen
    if is_common(lower):  # But "I'm" needs its capital, and a reply such as "Okay." stands apart.
        return not lower.startswith("i'") and not ends_sentence(marks)
    return written not in seen and (lower in seen or lower in usage().ordinary)
