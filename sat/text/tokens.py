"""Cutting text into words, or into characters where a script has no spaces."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from sat.text.folding import fold
from sat.text.punctuation import is_unspaced

# Tokens are found in a copy of the text that has each character's kind in its place: Upper case,
# other letter, digit, mark, a character of a script without spaces, sign, or a space for the rest.
_WHOLE = re.compile("[Uld][Uldm]*|um*|s")
_PARTS = re.compile("U[Um]*[lm]*|l[lm]*|d+|um*|s")  # annaBerg2 has three
_KOREAN = re.compile("[\uac00-\ud7a3\u1100-\u115f]")
_JOINING = re.compile("[\u1160-\u11ff\uff9e\uff9f]")  # letters that complete the one before

key_of = lru_cache(1 << 17)(fold)


class Token(NamedTuple):
    key: str  # folded
    start: int
    end: int


def tokens(text: str, in_parts: bool = False) -> list[Token]:
    """`in_parts` also cuts a word at a capital, and between letters and digits."""
    spans = (found.span() for found in (_PARTS if in_parts else _WHOLE).finditer(_kinds(text)))
    return [Token(key_of(text[start:end]), start, end) for start, end in spans]


def has_unspaced(text: str) -> bool:
    """Whether any of its characters is a token by itself."""
    return "u" in _kinds(text)


def _kinds(text: str) -> str:
    return text.translate({ord(character): _kind(character) for character in set(text)})


@cache
def _kind(character: str) -> str:
    category = unicodedata.category(character)
    if character in "ʼʻ\u200b":
        return " "
    if category[0] == "M" or category == "Cf" or _JOINING.match(character):
        return "m"
    if not character.isalnum():
        return "s" if character in "+#&@%" else " "
    if character.isdigit():
        return "d"
    # Korean has spaces, but none between a name and its particle.
    if _KOREAN.match(character) or is_unspaced(fold(character)[:1]):
        return "u"
    return "U" if character.isupper() else "l"
