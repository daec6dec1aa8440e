"""English words and proper names, folded. They come from SCOWL: see english.LICENSE."""

import lzma
from functools import cache
from pathlib import Path
from typing import NamedTuple

FILE = Path(__file__).with_name("english.txt.xz")


class Lexicon(NamedTuple):
    frequent: frozenset[str]  # about 12,000 words
    common: frozenset[str]  # about 50,000, the frequent ones included
    words: frozenset[str]  # all of them
    names: frozenset[str]  # Many, such as "will" and "bath", are words too.


@cache
def english() -> Lexicon:
    sections = lzma.decompress(FILE.read_bytes()).decode().split("\n\n")
    frequent, common, rare, names = (frozenset(section.split()) for section in sections)
    return Lexicon(frequent, frequent | common, frequent | common | rare, names)


def is_ordinary(key: str) -> bool:
    """Whether it is a word, and nobody's name."""
    return key in english().words and key not in english().names


def may_be_english(language: str | None) -> bool:
    return language is None or language.startswith("en")
