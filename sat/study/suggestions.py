"""What looks like a name, a place or an address, and is not on the list.

The clues are capitals and spelling, so this is help for a reader and no substitute for one.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from sat.study.phrases import Entry, Phrases, Token, tokens
from sat.text.folding import fold
from sat.text.stopwords import COMMON

_TITLES = {"mr", "mrs", "ms", "miss", "dr", "prof", "professor", "doctor", "herr", "frau", "mme"}
_OPENING = re.compile(r"[.?!…:\n][\s\"'“”‘’«»()¿¡-]*$")  # what lies before a sentence
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\+?\d(?:[ ()/-]{0,2}\d){6,}")
_LISTED = "\0"  # stands in for each character of what the list has
_SHORTEST = 4  # letters in a name whose near spellings are worth showing


@dataclass(frozen=True)
class Unlisted:
    text: str
    count: int
    near: str | None = None  # the listed name that it resembles, or is a part of


class Survey:
    """Reads any number of texts, since a word's case in one tells what it is in another."""

    def __init__(self, entries: Sequence[Entry], phrases: Phrases) -> None:
        self._phrases = phrases
        self._parts = {
            token.key: entry.old
            for entry in reversed(entries)
            for token in tokens(entry.old)
            if not entry.keeps and len(token.key) > 2 and token.key not in COMMON | _TITLES
        }
        self._certain = Counter[str]()  # capitals inside a sentence, and addresses
        self._opening = Counter[str]()  # single words that open one
        self._plain = Counter[str]()  # words without a capital

    def read(self, text: str, language: str | None = None) -> None:
        """A line break in `text` starts a sentence."""
        characters = list(text)
        for start, end, _ in self._phrases.find(text, language):
            characters[start:end] = _LISTED * (end - start)
        self._certain.update(_ADDRESS.findall("".join(characters)))
        text = _ADDRESS.sub(_LISTED, "".join(characters))
        run: list[Token] = []  # of words with capitals
        lead, titled, end = "", False, 0  # what lies before the run, and whether a title does
        for token in [*tokens(text), Token("", len(text), len(text))]:
            word, gap = text[token.start : token.end], text[end : token.start]
            gap, end = gap if end else f"\n{gap}", token.end
            capital = word[:1].isupper() and word not in ("I", "OK")
            named = capital and token.key not in _TITLES
            if run and not (named and gap in (" ", "-", "'", "’")):
                self._note(text, run, lead, titled)
                run, titled = [], False
            if not run:
                lead = gap
            if named and (titled or token.key not in COMMON or not _OPENING.search(gap)):
                run.append(token)
            else:
                titled = capital and token.key in _TITLES
                if word and not word[0].isupper():
                    self._plain[word] += 1

    def unlisted(self) -> tuple[Unlisted, ...]:
        """Near spellings first, then the commonest."""
        plain = {fold(word) for word in self._plain}
        named = Counter(self._certain)
        for word, count in self._opening.items():
            if word in named or fold(word) not in plain or self._near(word):
                named[word] += count
        found = [Unlisted(text, count, self._near(text)) for text, count in named.items()]
        for word, count in self._plain.items():
            if near := self._near(word):
                found.append(Unlisted(word, count, near))
        return tuple(sorted(found, key=lambda each: (not each.near, -each.count, each.text)))

    def _note(self, text: str, run: list[Token], lead: str, titled: bool) -> None:
        written = text[run[0].start : run[-1].end]
        if titled or len(run) > 1 or lead.endswith(f"{_LISTED} "):  # Mr Long, Anna Best
            self._certain[written] += 1
        elif run[0].key not in COMMON and len(written) > 1:
            (self._opening if _OPENING.search(lead) else self._certain)[written] += 1

    def _near(self, text: str) -> str | None:
        for token in tokens(text):
            key, cased = token.key, text[token.start].islower()
            if key in COMMON:
                continue
            if key in self._parts:
                return self._parts[key]
            if len(key) < _SHORTEST + cased:  # Short words in lower case resemble everything.
                continue
            edits = 1 if cased or len(key) < 6 else 2
            found = extractOne(key, list(self._parts), scorer=OSA.distance, score_cutoff=edits)
            inside = (part for part in self._parts if len(part) >= _SHORTEST and part in key)
            if part := found[0] if found else next(inside, None):
                return self._parts[part]
        return None
