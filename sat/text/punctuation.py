"""Where sentences, clauses and words end, in any script."""

import re
from functools import lru_cache

SENTENCE_ENDS = tuple(".?!…。？！؟।۔")
CLAUSE_ENDS = tuple(",;:-–—，、；：،؛")
OPENERS = "¿¡“‘„«([{「『（《〈【"
CLOSERS = "\"'”’»)]」』）】》 "
# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff"
    r"\uff00-\uff9f\uffe0-\uffef\U00020000-\U0003ffff]"
)
# Words whose full stop rarely ends a sentence: titles, and the like of "U.S.".
# The review page reads this pattern too, as JavaScript.
ABBREVIATION = re.compile(
    r"(?:Mr|Mrs|Ms|Mx|Dr|Dra|Drs|Prof|St|Mt|Rev|Fr|Hr|Sr|Sra|Srta|Mme|Mlle|Sig|Dott|Ing|Capt|Col"
    r"|Gen|Gov|Lt|Sen|Sgt|Nr|vs|dhr|mevr|bzw|e\.g|i\.e|z\.B|[A-Z](?:\.[A-Z])+)\."
)
# A word and its marks. One with quotes or brackets was written on purpose, and won't match.
PLAIN_WORD = re.compile(r"\s*([\w'’ー]+(?:-\w+)*)([-–—,，、،.…。?？!！]*)\s*")


@lru_cache(maxsize=2**16)
def split_word(text: str) -> tuple[str, str]:
    """A plain word without its space, and the marks after it. Both are empty for any other."""
    found = PLAIN_WORD.fullmatch(text)
    return (found[1], found[2]) if found else ("", "")


@lru_cache(maxsize=2**16)
def ends_sentence(text: str) -> bool:
    bare = text.rstrip(CLOSERS)
    return bare.endswith(SENTENCE_ENDS) and not is_abbreviation(bare)


def ends_clause(text: str) -> bool:
    return text.rstrip(CLOSERS).endswith(CLAUSE_ENDS)


def is_abbreviation(text: str) -> bool:
    return ABBREVIATION.fullmatch(text.lstrip(OPENERS + "\"' ")) is not None


def is_unspaced(character: str) -> bool:
    """Whether its script puts no spaces between words."""
    return UNSPACED.match(character) is not None


def continues(before: str, text: str) -> bool:
    """Whether `text` is the rest of a written word, as in `3` `.5` or `well` `-known`."""
    if not before or not text or text[0].isspace() or before[-1].isspace():
        return False
    return not UNSPACED.search(before[-1] + text[0])


@lru_cache(maxsize=2**12)
def capitalised(text: str, language: str | None = None) -> str:
    """With a capital, unless it has one elsewhere, as "iPhone" does."""
    if not text.islower():
        return text
    if language in ("tr", "az"):
        text = re.sub(r"^(\W*)i", r"\1İ", text)
    return re.sub(r"\w", lambda letter: letter[0].title(), text, count=1)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
