"""Telling an English name from the ordinary word that is spelled like it: Will, Mark, May."""

import re
from typing import NamedTuple

from sat.text.lexicon import english
from sat.text.punctuation import ends_sentence

REACH = 24  # characters of context on either side

_TITLE = re.compile(r"\b(?:mrs?|ms|mister|name is|name['’]s|named)\.? $", re.IGNORECASE)
_GREETING = re.compile(r"\b(?:dr\.?|called|dear|(?:thanks|thank you|hi|hello|bye),?) $", re.I)
# A name doesn't follow an article, a subject pronoun or an auxiliary verb...
_BEFORE_A_WORD = re.compile(
    r"(?:\b(?:an?|the|this|that|these|those|which|my|your|his|its|our|their|no|some|any|very|how"
    r"|i|you|he|she|it|we|they|there|who|will|would|may|might|should|must|not)|['’](?:ll|t)) $",
    re.IGNORECASE,
)
# ...and is seldom followed by an article or a pronoun with no comma between.
_AFTER_A_WORD = re.compile(
    r" (?:an?|the|this|that|these|those|my|your|his|her|its|our|their|i|you|he|she|it|we|they"
    r"|me|him|us|them|there|be|not|do)\b",
    re.IGNORECASE,
)
_MONTHS = ("march", "april", "may", "june", "august")
_BEFORE_A_MONTH = re.compile(
    r"\b(?:in|since|until|during|last|next|early|late|mid|(?:end|start|\w+th|\d\w*) of|\d\w*)[ -]$",
    re.IGNORECASE,
)
_AFTER_A_MONTH = re.compile(r" (?:the )?\d")


class Reading(NamedTuple):
    is_name: bool
    doubtful: bool


NAME, WORD = Reading(True, False), Reading(False, False)
LIKELY_NAME, LIKELY_WORD = Reading(True, True), Reading(False, True)


def is_homonym(key: str) -> bool:
    return key in english().common or key in _MONTHS


def read(text: str, start: int, end: int, cased: bool, rather: Reading = LIKELY_NAME) -> Reading:
    """How to take the homonym at `start`. `rather` decides for one that opens a sentence."""
    word, before = text[start:end], text[max(0, start - REACH) : start]
    word_follows = _AFTER_A_WORD.match(text, end) is not None
    capital = cased and word[0].isupper()
    if re.match(r"[\w@]", before[-1:]) or re.match(r"[\w@]", text[end : end + 1]):
        return NAME  # mark_2
    if _TITLE.search(before) or (_GREETING.search(before) and not word_follows):
        return NAME if capital else LIKELY_NAME
    if word.lower() in _MONTHS and (
        _BEFORE_A_MONTH.search(before) or _AFTER_A_MONTH.match(text, end)
    ):
        return LIKELY_WORD
    if capital:
        return (LIKELY_WORD if word_follows else rather) if opens_sentence(before) else NAME
    if _BEFORE_A_WORD.search(before) or (word_follows and word.lower() in ("will", "may")):
        return WORD
    if cased and (word_follows or word.lower() in english().frequent):
        return LIKELY_WORD
    return LIKELY_WORD if word_follows else rather


def opens_sentence(before: str) -> bool:
    """Whether a word after this text is the first of a sentence, or of a speaker's turn."""
    before = before.rstrip(" \"'“‘«([¿¡-–—")
    return not before or before.endswith("\n") or ends_sentence(before.split()[-1])
