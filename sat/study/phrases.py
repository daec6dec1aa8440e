"""Finding a list's words and phrases in text, in a time that doesn't grow with the list."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from sat.layout.passages import is_unspaced
from sat.text.folding import fold, is_hyphen
from sat.text.stopwords import COMMON

# Tokens are found in a copy of the text that has each character's kind in its place: Upper case,
# other letter, digit, mark, a character of a script without spaces, sign, or a space for the rest.
_WHOLE = re.compile("[Uld][Uldm]*|um*|s")
_PARTS = re.compile("U[Um]*[lm]*|l[lm]*|d+|um*|s")  # annaBerg2 has three
_GENITIVE_S = {"de", "nl", "sv", "da", "no", "nb", "nn"}  # Annas, with no apostrophe
_PREFIX = re.compile("ו?[בהכלמש]{0,2}|[وف]?[بكل]?")  # "and", "to" and the like, written joined
_NEGATION = re.compile(r"['’]t\b", re.IGNORECASE)  # There is no Don in "don't".
_KOREAN = re.compile("[\uac00-\ud7a3\u1100-\u115f]")
_JOINING = re.compile("[\u1160-\u11ff\uff9e\uff9f]")  # letters that complete the one before
_LONGEST = 40  # characters in a word that may be several run together
_fold = lru_cache(1 << 17)(fold)


@dataclass(frozen=True)
class Entry:
    old: str
    new: str

    @property
    def keeps(self) -> bool:
        """A row with the same text twice says that this text is to stay."""
        return self.old == self.new


class Token(NamedTuple):
    key: str  # folded
    start: int
    end: int


class Found(NamedTuple):
    start: int
    end: int
    entry: Entry


class _Spelling(NamedTuple):
    entry: Entry
    gaps: dict[int, str]  # what lies between its tokens, by the length of the key before it
    lead: str
    trail: str


class Phrases:
    """Whole words and phrases, whatever their case and accents.

    `thorough` is for names that must not be missed. It also finds one that has punctuation in it,
    or is run together with another, as in `anna.berg`, `annaberg` and `callAnna2`.
    """

    def __init__(self, entries: Iterable[Entry], *, thorough: bool = False) -> None:
        self.thorough = thorough
        self._spellings: dict[str, list[_Spelling]] = {}
        self._parts: set[str] = set()
        for entry in sorted(entries, key=lambda entry: entry.keeps):
            found = tokens(entry.old, thorough)
            keys = [token.key for token in found]
            gaps = _gaps(entry.old, found)
            ends = entry.old[: found[0].start], entry.old[found[-1].end :]
            self._spellings.setdefault("".join(keys), []).append(_Spelling(entry, gaps, *ends))
            self._parts.update(() if entry.keeps else [*keys, "".join(keys)])
        self._beginnings = {key[:n] for key in self._spellings for n in range(1, len(key) + 1)}
        self._cut = cache(self._cut_of)

    def find(self, text: str, language: str | None = None) -> Iterator[Found]:
        """Every occurrence, also those that overlap."""
        found = list(self._tokens(text, self.thorough or language in _GENITIVE_S))
        for first, token in enumerate(found):
            key, last = token.key, first
            while key in self._beginnings:
                if key in self._spellings and (best := self._best(text, found[first : last + 1])):
                    yield best
                last += 1
                if last == len(found):
                    break
                key += found[last].key

    def apply(self, text: str) -> tuple[str, list[Entry]]:
        """The text with its phrases replaced, longest first, and the entries that did it."""
        chosen: list[Found] = []
        for found in sorted(self.find(text), key=lambda found: found.start - found.end):
            if all(found.end <= other.start or other.end <= found.start for other in chosen):
                chosen.append(found)
        chosen = [found for found in chosen if not found.entry.keeps]
        for found in sorted(chosen, key=lambda found: -found.start):
            text = text[: found.start] + found.entry.new + text[found.end :]
        return text, [found.entry for found in chosen]

    def _tokens(self, text: str, affixes: bool) -> Iterator[Token]:
        for token in tokens(text, self.thorough):
            if affixes and (cut := self._cut(text[token.start : token.end])):
                for start, end in pairwise((token.start, token.start + cut, token.end)):
                    yield Token(_fold(text[start:end]), start, end)
            else:
                yield token

    def _cut_of(self, word: str) -> int:
        """Where a word divides into a listed one and something joined to it, or else 0."""
        if len(word) > _LONGEST or _fold(word) in COMMON or _fold(word) in self._spellings:
            return 0
        if word[-1] in "sS" and _fold(word[:-1]) in self._parts:
            return len(word) - 1
        for cut in range(1, len(word)) if self.thorough else ():
            head, tail = fold(word[:cut]), fold(word[cut:])
            named = head in self._parts and min(len(head), len(tail)) > 2
            shouted = word[:cut].isupper() and cut > 2  # ANNAberg, and IBMAnna
            if tail in self._parts and (
                named or _PREFIX.fullmatch(head) or (shouted and word[cut:].istitle())
            ):
                return cut
            if head in self._parts and shouted and word[cut:].islower():
                return cut
        return 0

    def _best(self, text: str, run: list[Token]) -> Found | None:
        """Of the entries with these letters, the one that is written the same, or the first."""
        start, end = run[0].start, run[-1].end
        if text[end - 1] in "nN" and _NEGATION.match(text, end):
            return None
        gaps, written = _gaps(text, run), unicodedata.normalize("NFC", text[start:end])
        key = "".join(token.key for token in run)
        fitting = [each for each in self._spellings[key] if self._fits(key, each.gaps, gaps)]
        if not fitting:
            return None
        entry, _, lead, trail = next((s for s in fitting if s.entry.old == written), fitting[0])
        if not self.thorough:  # The stop of "Dr." goes with it.
            start -= len(lead) * text.endswith(lead, 0, start)
            end += len(trail) * text.startswith(trail, end)
        return Found(start, end, entry)

    def _fits(self, key: str, listed: dict[int, str], written: dict[int, str]) -> bool:
        """Whether the text divides these letters as the entry does, near enough."""
        for at in listed.keys() | written.keys():
            ours, theirs = listed.get(at, ""), written.get(at, "")
            marks = {c for c in theirs if not (c.isspace() or is_hyphen(c))}
            unspaced = "u" in _kinds(key[at - 1 : at + 1])
            if not ours:  # "Shell" is not "she'll", nor "Anna" "an NA".
                fits = not marks and (unspaced or not any(map(str.isspace, theirs)))
            elif self.thorough:
                fits = bool(theirs) or key not in COMMON
            else:
                # "E-mail" is also "email", but "U.S." is not "us", nor "1.5" "15".
                joins = all(map(is_hyphen, ours)) and not key[at].isdigit()
                fits = marks <= set(ours) and (bool(theirs) or joins or unspaced)
            if not fits:
                return False
        return True


def tokens(text: str, in_parts: bool = False) -> list[Token]:
    """The words of a text, or its characters in scripts without spaces."""
    spans = (found.span() for found in (_PARTS if in_parts else _WHOLE).finditer(_kinds(text)))
    return [Token(_fold(text[start:end]), start, end) for start, end in spans]


def _gaps(text: str, run: list[Token]) -> dict[int, str]:
    lengths = accumulate(len(token.key) for token in run)
    between = (fold(text[before.end : after.start]) for before, after in pairwise(run))
    return dict(zip(lengths, between, strict=False))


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
