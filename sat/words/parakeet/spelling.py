"""From Parakeet's tokens to timed words."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from sat.transcript import Word
from sat.words.parakeet.features import FRAME_SECONDS
from sat.words.parakeet.search import Token

UNKNOWN = "\ufffd"  # stands for `<unk>`: a character that the model heard and has no token for
MOST_WITH_UNKNOWN = 0.3  # the confidence of a word that lacks such a character
# It has no ё and no final sigma. Elsewhere `<unk>` may be any of + # & ; ° or a quotation mark.
KNOWN_PLACES = (
    (re.compile(rf"(?i)([а-я]){UNKNOWN}(?=[а-я])"), r"\1ё"),
    (re.compile(rf"(?i)\b(вс|е|не|ещ|мо|тво|сво|чь){UNKNOWN}"), r"\1ё"),
    (re.compile(rf"([αεηιουωάέήίόύώ]){UNKNOWN}(?!\w)"), r"\1ς"),
)


def spell(tokens: Iterable[Token], piece: Callable[[int], str]) -> list[Word]:
    """A word is as sure as its least sure token. Punctuation takes no time."""
    words: list[Word] = []
    for token in tokens:
        text, start = piece(token.id), token.frame * FRAME_SECONDS
        end = start + max(token.frames, 1) * FRAME_SECONDS
        if text.startswith(" "):
            words.append(Word(" " + text.lstrip(), start, end, confidence=token.chance))
        elif words and (text == UNKNOWN or any(map(str.isalnum, text))):
            chance = min(words[-1].confidence or 0, token.chance)
            words[-1] = replace(words[-1], text=words[-1].text + text, end=end, confidence=chance)
        elif words:
            words[-1] = replace(words[-1], text=words[-1].text + text)
    return _without_unknown(words)


def _without_unknown(words: Iterable[Word]) -> list[Word]:
    """Restore the characters that can be told from their place, and doubt the rest.

    A word that is nothing but such characters, as "&" is, leaves its doubt on the word before.
    """
    kept: list[Word] = []
    for word in words:
        text = word.text
        for place, restored in KNOWN_PLACES if UNKNOWN in text else ():
            text = place.sub(restored, text)
        if any(c.isalnum() or c in "%€$£" for c in text):
            kept.append(replace(word, text=text.replace(UNKNOWN, "")))
        if UNKNOWN in text and kept:
            doubted = min(kept[-1].confidence or 0, MOST_WITH_UNKNOWN)
            kept[-1] = replace(kept[-1], confidence=doubted)
    return kept
