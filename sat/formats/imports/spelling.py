"""Cutting text into words, and giving listed words back the spaces and marks that a tool strips."""

import re
import unicodedata
from collections.abc import Sequence

from sat.formats.imports.raw import RawWord
from sat.text.punctuation import OPENERS, UNSPACED, is_unspaced

NEARBY = 40  # characters of the running text in which the next word is looked for, at first


def split_words(text: str) -> list[str]:
    """The words, each with its leading space. In a script with no spaces, a letter is a word."""
    if not UNSPACED.search(text):
        return [f" {word}" for word in text.split()]
    words = [piece for word in text.split() for piece in _split_unspaced(word)]
    return [words[0].lstrip(), *words[1:]] if is_unspaced(words[0][1]) else words


def _split_unspaced(word: str) -> list[str]:
    if not UNSPACED.search(word):
        return [f" {word}"]
    pieces, last = [" "], ""  # `last` is the open piece's latest letter, or else its first mark.
    for character in word:
        is_letter = unicodedata.category(character)[0] in "LN"
        if last and (character in OPENERS or (is_letter and UNSPACED.search(last + character))):
            pieces.append("")
            last = ""
        pieces[-1] += character
        if is_letter or not (last or character in OPENERS):
            last = character
    return pieces


def spell(words: Sequence[RawWord], text: str) -> None:
    """Find each word in the running text, and give it the spaces and marks that it has there."""
    cursor, previous, reach = 0, None, NEARBY
    for word in words:
        bare = word.text.strip()
        start = _find(bare, text, cursor, reach)
        reach = NEARBY if start is not None else min(reach + NEARBY, 50 * NEARBY)
        if start is None:
            previous = None
            continue
        gap, cursor = text[cursor:start], start + len(bare)
        closing, opening = _divide_gap(gap, bare) if previous else ("", _marks(gap[::-1])[::-1])
        if previous:
            previous.spelling = f"{previous.spelling}{closing}"
        word.spelling, word.opens_text = opening + text[start:cursor], previous is None
        previous = word
    if previous:
        rest = text[cursor:]
        closing = _marks(rest) if any(map(str.isalnum, rest)) else rest
        previous.spelling = f"{previous.spelling}{closing}"


def _find(word: str, text: str, cursor: int, reach: int) -> int | None:
    """Where the word is next, or failing that where it stands whole a little further on."""
    near = text[cursor : cursor + reach + len(word)]
    start = near.find(word)
    if start < 0 or any(map(str.isalnum, near[:start])):
        whole = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", near, re.IGNORECASE)
        return whole and cursor + whole.start()
    return cursor + start


def _divide_gap(gap: str, following: str) -> tuple[str, str]:
    """What lies between two words, as the first one's end and the second one's start."""
    if any(map(str.isalnum, gap)):  # The list lacks a word of the text.
        return _marks(gap), " " * (" " in gap)
    if " " in gap:  # French puts a space before "?" too, so it is the last that parts them.
        closing = gap.rpartition(" ")[0].rstrip(OPENERS + " ")
    else:
        closing = gap.rstrip(OPENERS) if is_unspaced(gap) or is_unspaced(following) else ""
    return closing, gap[len(closing) :]


def _marks(text: str) -> str:
    """The punctuation that opens the text."""
    return re.split(r"[\w\s]", text, maxsplit=1)[0]


def restore_spaces(words: list[RawWord]) -> None:
    """Put back the spaces where a tool strips them, but not in scripts that have none."""
    listed = [word.text for word in words if not word.estimated]
    spaced = sum(text != text.strip() for text in listed)
    if 4 * spaced > sum(not is_unspaced(text[0]) for text in listed):
        return
    # WhisperX times Chinese and Japanese by the character, Latin letters included.
    by_character = all(len(word.text) == 1 for word in words) and any(
        is_unspaced(word.text) for word in words
    )
    before = ""
    for word in words:
        seam = before + word.text[0]
        if not (by_character or any(c.isspace() or is_unspaced(c) for c in seam)):
            word.text = f" {word.text}"
        if word.spelling is not None:
            word.text = " " * (word.opens_text and word.text[0].isspace()) + word.spelling
        before = word.text[-1]
