"""Finding fillers ("um"), fragments ("r run") and repetitions ("I I", "on the on the").

Every rule errs towards keeping a word. Outside English, a fragment needs its hyphen, and a
repetition is only a phrase that opens a sentence.
"""

from collections.abc import Sequence
from itertools import compress
from operator import attrgetter

from sat.layout.disfluencies.context import Context, vocabulary
from sat.layout.disfluencies.fragments import fillers_and_fragments
from sat.layout.disfluencies.repetitions import repeated_phrases, repeated_words
from sat.transcript import Word


def find_disfluencies(words: Sequence[Word], language: str | None) -> set[int]:
    """The positions of those words, which are in reading order. Each pass reads what is left."""
    if any(map(attrgetter("language"), words)):
        tokens = [vocabulary(word.language or language)[word.text] for word in words]
    else:
        tokens = list(map(vocabulary(language).__getitem__, map(attrgetter("text"), words)))
    places, found = list(range(len(words))), set()
    for find in (fillers_and_fragments, repeated_words, repeated_phrases):
        stays = [True] * len(words)
        for at in find(Context(words, tokens, places)):
            found.add(places[at])
            stays[at] = False
        words, tokens = list(compress(words, stays)), list(compress(tokens, stays))
        places = list(compress(places, stays))
    return found
