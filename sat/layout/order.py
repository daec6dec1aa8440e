"""The order in which words are read, where people talk at once.

The review page has its own `whole_sentences`, which a test holds equal to this one.
"""

import re
from collections.abc import Sequence

from sat.text.punctuation import ends_sentence
from sat.transcript import Word

OVERLAP = 0.02  # seconds; any less is rounding
HELD = 2.0  # A sentence that another overlaps stays whole over a pause shorter than this.
BREATH = 1.0  # So does any sentence, round a whole reply that fits in a pause shorter than this.
PATIENCE = 4.0  # Round a backchannel such as "Okay.", it stays whole over a pause this long.
LONGEST = 120  # words in two sentences that are tangled


def reading_order(words: Sequence[Word]) -> list[int]:
    """The words' indices, with each sentence kept whole where people talk at once."""
    apart = _untangled(words)
    return [apart[index] for index in whole_sentences([words[index] for index in apart])]


def in_reading_order(words: Sequence[Word]) -> list[Word]:
    return [words[index] for index in reading_order(words)]


def whole_sentences(words: Sequence[Word]) -> list[int]:
    """Move each sentence's words up to its first, past those of others who talk into it.

    One speaker's words keep their order, and so do those of people who take turns.
    """
    sentence: list[int] = []  # Each word's sentence, as the index of its first word.
    previous: list[int | None] = []  # The word before it in that sentence.
    latest: dict[str | None, int] = {}
    clashes: set[tuple[int, int]] = set()
    reached = 0.0  # No word so far ends later.
    for index, word in enumerate(words):
        last = latest.get(word.speaker)
        if last is not None and not (_goes_on(words[last], word) or _resumes(words, last, index)):
            last = None
        previous.append(last)
        sentence.append(index if last is None else sentence[last])
        latest[word.speaker] = index
        for other in latest.values() if word.start < reached - OVERLAP else ():
            if other != index and _clash(words[other], word):
                clashes |= {(sentence[index], sentence[other]), (sentence[other], sentence[index])}
        reached = word.end if word.end > reached else reached
    place: list[int] = []
    for index, last in enumerate(previous):
        whole = last is not None and (
            last == index - 1
            or _resumes(words, last, index)
            or any((sentence[index], other) in clashes for other in sentence[last + 1 : index])
            or (
                words[index].start - words[last].end < BREATH
                and sentence[last + 1] == last + 1
                and ends_sentence(words[index - 1].text)
                and not _is_capital(words[index].text)
            )
        )
        place.append(place[last] if last is not None and whole else index)
    return sorted(range(len(words)), key=place.__getitem__)


def _goes_on(last: Word, word: Word) -> bool:
    return last.start <= word.start < last.end + HELD and not ends_sentence(last.text)


def _resumes(words: Sequence[Word], last: int, index: int) -> bool:
    """Whether a sentence goes on at `index` after another's backchannel of one or two words."""
    before, word = words[last], words[index]
    return (
        index - last in (2, 3)
        and before.start <= word.start < before.end + PATIENCE
        and not ends_sentence(before.text)
        and _is_capital(words[last + 1].text)
        and words[index - 1].text.endswith(".")
        and (not _is_capital(word.text) or re.match(r" I($|['’])", word.text) is not None)
    )


def _clash(earlier: Word, word: Word) -> bool:
    return earlier.start <= word.start < earlier.end - OVERLAP


def _is_capital(text: str) -> bool:
    first = text.lstrip()[:1]
    return first != first.lower()


def _untangled(words: Sequence[Word]) -> list[int]:
    """Part two sentences that were said at once, and have since been given to one speaker."""
    order = list(range(len(words)))
    own: dict[str | None, list[int]] = {}
    for index, word in enumerate(words):
        own.setdefault(word.speaker, []).append(index)
    for places in own.values():
        said = [words[index] for index in places]
        done = 0
        for at in range(1, len(said) - 1):
            if at > done and _clash(said[at - 1], said[at]) and (parted := _parted(said, at, done)):
                first, done = min(parted), max(parted)
                for slot, taken in enumerate(parted, first):
                    order[places[slot]] = places[taken]
    return order


def _parted(said: Sequence[Word], at: int, done: int) -> list[int]:
    """The words round a clash at `at` as one sentence and then another, if they make two.

    A heuristic: each word follows the sentence whose last word ended nearest to its start.
    """
    if not said[at].text.lstrip()[:1].islower():
        strands = [[at - 1], [at]]
    elif at - 2 >= done and _is_capital(said[at - 1].text) and _goes_on(said[at - 2], said[at]):
        strands = [[at - 2, at], [at - 1]]
    else:
        return []
    clashes = 1
    for index in range(at + 1, min(at + LONGEST, len(said))):
        word = said[index]
        going = [strand for strand in strands if _goes_on(said[strand[-1]], word)]
        if word.start < said[index - 1].start:
            return []  # Somebody has put these in order already.
        if not _goes_on(said[strands[0][-1]], word):
            break
        clashes += _clash(said[index - 1], word)
        if len(going) == 1 and _is_capital(word.text) and _clash(said[going[0][-1]], word):
            going = strands[1:]  # The second speaker's next sentence.
        min(going, key=lambda strand: _misfit(said[strand[-1]], word)).append(index)
    whole = ends_sentence(said[strands[1][-1]].text) and _is_capital(said[strands[1][0]].text)
    ended = ends_sentence(said[strands[0][-1]].text)
    return [*strands[0], *strands[1]] if ended and (whole or clashes > 2) else []


def _misfit(last: Word, word: Word) -> tuple[bool, float]:
    return _clash(last, word), abs(word.start - last.end)
