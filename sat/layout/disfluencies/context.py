"""Words as the rules for disfluencies see them: each with its neighbours."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from sat.text.fillers import is_filler
from sat.text.punctuation import continues, ends_sentence, is_unspaced, split_word, word_set
from sat.text.spoken_english import usage
from sat.transcript import Word

MOST_TOKENS = 1 << 16  # remembered for each language
JOINERS = word_set("and or by after")  # "x and y", "over and over and over"
REACH = 6  # words that a rule looks past


class Token(NamedTuple):
    """What a word's text tells without its neighbours."""

    stem: str  # in lower case; empty for a word in quotes or brackets, and for "IT" or "3.5"
    marks: str  # the punctuation after it
    root: str = ""  # the stem without a contraction: "it" for "it's"
    filler: bool = False
    suspect: bool = False  # It may be a filler or a fragment.
    capital: bool = False
    language: str | None = None


NOTHING = Token("", ".")  # what lies beyond a speaker's words


class Context(NamedTuple):
    """Words in reading order, with their tokens."""

    words: Sequence[Word]
    tokens: Sequence[Token]
    places: Sequence[int]  # their positions before earlier passes took words out

    def starts_afresh(self, at: int, before: Token) -> bool:
        """Whether a mark or a disfluency sets the word off from the one before."""
        return bool(before.marks) or self.places[at] > self.places[at - 1] + 1

    def has(self, at: int, step: int) -> bool:
        """Whether the word `step` places from the one `at` is the same speaker's."""
        words, other = self.words, at + step
        return 0 <= other < len(words) and words[other].speaker == words[at].speaker

    def token(self, at: int, step: int) -> Token:
        return self.tokens[at + step] if self.has(at, step) else NOTHING

    def text(self, at: int, step: int) -> str:
        return self.words[at + step].text if self.has(at, step) else ""

    def opens_sentence(self, at: int) -> bool:
        before = self.token(at, -1)
        return before is NOTHING or before.filler or ends_sentence(self.text(at, -1))

    def stands_alone(self, at: int) -> bool:
        """Whether it is a whole written word. Where a script has no spaces, only marks can tell."""
        text, after = self.words[at].text, self.text(at, 1)
        if text[:1] == after[:1] == " ":
            return True
        before = self.text(at, -1)
        if is_unspaced(text.lstrip()):
            return not before[-1:].isalnum() and not (text[-1].isalnum() and after)
        return not continues(before, text) and not continues(text, after)


class _Vocabulary(dict[str, Token]):
    """One language's tokens by their text. A dict is the fastest cache."""

    def __init__(self, language: str | None) -> None:
        self.language = language

    def __missing__(self, text: str) -> Token:
        if len(self) >= MOST_TOKENS:
            self.clear()
        written, marks = split_word(text)
        stem = written.lower().replace("’", "'")
        if len(written) > 1 and written.isupper():
            stem = ""
        filler = is_filler(text, self.language)
        unknown = self.language == "en" and stem not in usage().ordinary and written not in "aAI"
        partial = marks.startswith("-") or unknown or stem in ("any", "some", "every")
        suspect = filler or (partial and stem.isalpha() and not ends_sentence(text))
        root, capital = stem.partition("'")[0], written[:1].isupper()
        token = self[text] = Token(stem, marks, root, filler, suspect, capital, self.language)
        return token


vocabulary = lru_cache(maxsize=8)(_Vocabulary)
