"""Comparing the words that two passes wrote."""

from sat.transcript import Word


def letters(word: Word) -> str:
    """Its text without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, word.text)).casefold()
