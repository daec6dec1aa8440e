"""What is dictated: e-mail addresses, handles, web sites and spelled letters."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sat.text.lexicon import is_ordinary
from sat.text.tokens import Token, key_of


class Span(NamedTuple):
    start: int
    end: int
    kind: str


GAP = r"(?:[ ,.\n]{1,4}(?:(?i:u[hm]+|erm?)[ ,.]{1,4})?|-)"  # between items that are read one by one

_LABEL = r"(?:[^\W_](?:[ -][^\W_]\b)+|[\w+-]+)"  # of an address: spelled letters, or a word
_DOT = r"(?:\.|[,.]? (?:dot|punkt|punto),? )"
_JOINER = rf"(?:{_DOT}|,? (?:underscore|dash|hyphen),? )"
_ENDING = r"(?:com|org|net|edu|gov|info|io|co|ac|uk|ie|de|fr|nl|es|ca|au|nz|eu|example)\b"
_NUMBER = r"(?:\d+|oh|zero|one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w+ty)\b"
_MAILBOX = (
    r"(?!(?:me|us|it|is|look\w*) at )(?-i:[A-Z](?:\w+|\.)? (?=[A-Z]))?"
    rf"{_LABEL}(?:{_JOINER}{_LABEL}(?-i: [A-Z]\w+)?|[ -]{_NUMBER}){{0,6}}"
)
_DOMAIN = (
    rf"(?:\w+ )?{_LABEL}(?:{_JOINER}{_LABEL}){{0,3}}{_DOT}{_ENDING}"
    rf"|{_LABEL}(?: dot {_LABEL}){{1,3}}\b(?! (?:at|dot) )"
)
_KINDS = {
    "email": rf"{_MAILBOX}(?:(?:'\w+)?@[\w-]+(?:{_DOT}[\w-]+)*|,? at,? (?:{_DOMAIN}))",
    "handle": r"@\w[\w.]*\w",
    "website": r"(?:https?://|www\.)\S*[\w/]"
    rf"|{_LABEL}(?:{_JOINER}{_LABEL}){{0,3}}{_DOT}{_ENDING}(?:/\S*\w)?",
}
_ADDRESS = re.compile(
    r"(?<![\w+@'’-])(?:" + "|".join(f"(?P<{kind}>{form})" for kind, form in _KINDS.items()) + ")",
    re.IGNORECASE,
)
_OPENER = re.compile(r"([A-Z]\w+) (?=[A-Z])")
_MAY_HOLD_ADDRESS = re.compile(r"@|\b(?:dot|punkt|punto)\b|\w\.\w\w", re.IGNORECASE)
_SENTENCE = re.compile(r"(?:[^\n.?!]|\.(?! (?!dot ))|(?<=\b\w)\.|[?!](?!\s))+")

# One letter, as in "B", "double L", "capital M" and "B for bravo".
_LETTER = re.compile(
    r"(?<![\w'’])(?:capital )?(?:(double)[\s-]{1,2})?([^\W\d_])"
    r"(?:,? (?:as in|for) \w{3,})?(?!\w|['’]\w\w)",
    re.IGNORECASE,
)
_LETTERS = re.compile(rf"{_LETTER.pattern}(?:{GAP}(?:apostrophe{GAP})?{_LETTER.pattern})+", re.I)


def addresses(text: str) -> Iterator[Span]:
    """Addresses on the internet, written or said with "at" and "dot"."""
    for sentence in _SENTENCE.finditer(text) if _MAY_HOLD_ADDRESS.search(text) else ():
        if _MAY_HOLD_ADDRESS.search(sentence[0]):
            for found in _ADDRESS.finditer(text, *sentence.span()):
                opener = _OPENER.match(found[0])  # "Try" in "Try Anna.Lee at example.org"
                ordinary = opener and is_ordinary(opener[1].lower())
                start = found.start() + (opener.end() if opener and ordinary else 0)
                yield Span(start, found.end(), str(found.lastgroup))


def spelled_letters(text: str) -> Iterator[list[Token]]:
    """Each run of single letters. A doubled letter is in it twice."""
    for run in _LETTERS.finditer(text):
        yield [
            Token(key_of(found[2])[:1], *found.span())
            for found in _LETTER.finditer(text, *run.span())
            for _ in range(2 if found[1] else 1)
        ]
