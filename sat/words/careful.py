"""`--model careful`: Whisper checks the phrases that Parakeet is unsure of.

Parakeet's words give the times and the punctuation. Whisper's take their place where the two
differ, with a low confidence. All confidences stay on Parakeet's scale.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from kaldi_stage.intervals import Span, at_least, intersect, merge_intervals, overlapping
from sat.text.fillers import is_filler
from sat.text.punctuation import CLAUSE_ENDS, SENTENCE_ENDS, capitalised, ends_clause, ends_sentence
from sat.text.spoken_english import is_common
from sat.transcript import Turn, Word
from sat.words.comparing import letters

PAUSE = 0.5  # seconds; a longer one ends a phrase
LONG_PHRASE = 4.0  # seconds after which a comma ends one too
DOUBT = 0.11  # expected wrong words a second, above which a phrase is checked
OVERHEAD = 0.8  # seconds that are added to a phrase's length for that rate
LEAST_CROSSTALK = 0.8  # Near an overlap of this many seconds, Whisper is the less accurate...
REACH = 10.0  # ...so nothing is checked within this many.
AGREED = 0.9  # the least confidence of a word that both wrote...
DISPUTED = 0.45  # ...and the most where they differ
SURE = 0.7  # Of words that Whisper left out, Parakeet's stay if they are this sure...
LONGEST_UNSURE, LONGEST_RESTART = 3, 6  # ...or more in a row than this.
LEAST_NEW = 0.5  # the confidence that Whisper needs to add words
SHORTEST_WORD = 0.08  # seconds
MARKS = "".join(SENTENCE_ENDS + CLAUSE_ENDS)


def doubtful_phrases(words: Sequence[Word], turns: Sequence[Turn]) -> list[slice]:
    """The runs of words to check. Doubtful phrases that follow one another make one run."""
    crosstalk = at_least(overlapping((turn.start, turn.end) for turn in turns), LEAST_CROSSTALK)
    crowded = merge_intervals((start - REACH, end + REACH) for start, end in crosstalk)
    runs: list[slice] = []
    for phrase in _phrases(words):
        start, end = span_of(own := words[phrase])
        doubt = sum(1 - (w.confidence or 0) for w in own if not is_filler(w.text, w.language))
        if doubt > DOUBT * (end - start + OVERHEAD) and not intersect([(start, end)], crowded):
            joins = runs and runs[-1].stop == phrase.start
            joins = joins and start - words[phrase.start - 1].end < PAUSE
            runs.append(slice(runs.pop().start if joins else phrase.start, phrase.stop))
    return runs


def span_of(words: Sequence[Word]) -> Span:
    return words[0].start, max(word.end for word in words)


def _phrases(words: Sequence[Word]) -> Iterator[slice]:
    first = 0
    for stop, (word, after) in enumerate(pairwise(words), 1):
        long = ends_clause(word.text) and word.end - words[first].start > LONG_PHRASE
        if long or ends_sentence(word.text) or after.start - word.end > PAUSE:
            yield slice(first, stop)
            first = stop
    if words:
        yield slice(first, len(words))


def revise(first: Sequence[Word], second: Sequence[Word]) -> list[Word]:
    """One run of Parakeet's words, revised by Whisper's for the same sound.

    Fillers take no part, since Whisper seldom writes them.
    """
    fillers = [word for word in first if is_filler(word.text, word.language)]
    ours = [word for word in first if word not in fillers]
    theirs = [word for word in second if not is_filler(word.text, word.language)]
    matcher = SequenceMatcher(None, [*map(letters, ours)], [*map(letters, theirs)], autojunk=False)
    revised: list[Word] = []
    capital = False  # A word that opened a sentence was dropped.
    for _, a, b, c, d in matcher.get_opcodes():
        old, new = ours[a:b], theirs[c:d]
        if _agree(old, new):
            block = [replace(word, confidence=max(word.confidence or 0, AGREED)) for word in old]
        elif not old:
            inside = 0 < a < len(ours) and _confidence(new) > LEAST_NEW
            block = _doubted(_inserted(new, ours[a - 1], ours[a])) if inside else []
            if inside and not block:  # With no time for them, the word before shows the dispute.
                revised[-1:] = _doubted(revised[-1:])
        elif new:
            surer = _confidence(new) > _confidence(old)
            block = _doubted(_in_place_of(old, new) if surer else old)
        elif theirs and _is_stumble(old, ours[b:]):
            block, capital = [], capital or _opens_sentence(old[0], ours[:a])
            if revised and ends_sentence(old[-1].text) and not ends_sentence(revised[-1].text):
                revised[-1] = _with_marks_of(revised[-1], old[-1])
        else:
            block = _doubted(old)
        if block and capital:
            block[0], capital = _capitalised(block[0]), False
        revised += block
    return sorted([*revised, *fillers], key=lambda word: word.start)


def _agree(old: Sequence[Word], new: Sequence[Word]) -> bool:
    """Whether they are the same but for spelling, as "twenty" and "20" are."""
    from metrics.normalise import tokenise  # Slow to import, and only `careful` needs it.

    if "".join(map(letters, old)) == "".join(map(letters, new)):
        return True
    one, other = (tokenise(["".join(w.text for w in own)], [0], "whisper") for own in (old, new))
    return bool(old and new) and one.words == other.words


def _is_stumble(left_out: Sequence[Word], following: Sequence[Word]) -> bool:
    """Whether to believe Whisper in leaving these out: a restart, or a few unsure words.

    It often loses the last word of a clip, so that is always kept.
    """
    if not following:
        return False
    if letters(left_out[0]) == letters(following[0]):
        return len(left_out) <= LONGEST_RESTART
    unsure = min(word.confidence or 0 for word in left_out) < SURE
    return unsure and len(left_out) <= LONGEST_UNSURE


def _in_place_of(old: Sequence[Word], new: Sequence[Word]) -> list[Word]:
    """Whisper's text with the times, speaker, capital and closing marks of Parakeet's."""
    words = _spread(new, *span_of(old), old[0])
    if len(old) == len(new):
        words = [replace(word, text=other.text) for word, other in zip(old, new, strict=True)]
    words[-1] = _with_marks_of(words[-1], old[-1])
    if old[0].text.strip().istitle() and not _is_i(old[0]):
        words[0] = _capitalised(words[0])
    elif old[0].text.islower() and is_common(letters(words[0])) and not _is_i(words[0]):
        words[0] = replace(words[0], text=words[0].text.lower())
    return words


def _inserted(new: Sequence[Word], before: Word, after: Word) -> list[Word]:
    """Words that only Whisper wrote, if there is time for them between their neighbours."""
    if after.start - before.end < SHORTEST_WORD * len(new) - 1e-6:
        return []
    return _spread(new, before.end, after.start, replace(before, speaker=None))


def _spread(words: Sequence[Word], start: float, end: float, like: Word) -> list[Word]:
    """The words from `start` to `end`, each with a share of the time for its letters."""
    shares = np.cumsum([0, *(len(word.text) + 2 for word in words)])
    edges = (start + (end - start) * shares / shares[-1]).round(3).tolist()
    return [
        replace(like, text=word.text, start=a, end=b, confidence=word.confidence)
        for word, (a, b) in zip(words, pairwise(edges), strict=True)
    ]


def _doubted(words: Sequence[Word]) -> list[Word]:
    return [replace(word, confidence=min(word.confidence or 0, DISPUTED)) for word in words]


def _with_marks_of(word: Word, other: Word) -> Word:
    return replace(word, text=word.text.rstrip(MARKS) + other.text[len(other.text.rstrip(MARKS)) :])


def _is_i(word: Word) -> bool:
    return word.text.strip().rstrip(MARKS).partition("'")[0] == "I"


def _opens_sentence(word: Word, before: Sequence[Word]) -> bool:
    return word.text.strip()[:1].isupper() and (not before or ends_sentence(before[-1].text))


def _capitalised(word: Word) -> Word:
    return replace(word, text=capitalised(word.text, word.language))


def _confidence(words: Sequence[Word]) -> float:
    return float(np.mean([word.confidence or 0 for word in words]))
