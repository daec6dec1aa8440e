"""Finding a list's words and phrases in text, in a time that doesn't grow with the list."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from sat.text.folding import is_hyphen
from sat.text.tokens import Token, has_unspaced, key_of, tokens

# No phrase starts or ends inside one of these: a number or time, a contraction, or a clitic.
# The review page reads the patterns too, as JavaScript. Case is ignored.
NUMBER_OR_CONTRACTION = (
    r"(?:\b\d+|(?<![\w.])(?=\.))(?:[.,:]\d+)+"
    r"|\b(?:i|you|he|she|it|we|they|that|there|here|what|who|where|how|let)['’]\w+"
    r"|\b\w+['’](?:t|am|all|clock)\b"
    r"|['’](?<=\w.)(?:s|d|m|ll|re|ve)\b"
)
DATE_OR_SURNAME = r"\b\d+(?:/\d+)+|\b\d+-\d+-\d+|\bo['’]\w+"
GENITIVE_S = {"de", "nl", "sv", "da", "no", "nb", "nn"}  # Annas, with no apostrophe


class Entry(NamedTuple):
    old: str
    new: str

    @property
    def keeps(self) -> bool:
        """A row with the same text twice says that this text is to stay."""
        return self.old == self.new


class Found(NamedTuple):
    start: int
    end: int
    entry: Entry
    doubtful: bool = False  # It could be a name or an ordinary word.
    partial: bool = False  # It is a part of the entry, so a row of its own comes first.


class Spelling(NamedTuple):
    entry: Entry
    gaps: dict[int, str]  # what lies between its tokens, by the length of the key before it
    lead: str
    trail: str


class Phrases:
    """Whole words and phrases, whatever their case and accents."""

    crosses_speakers = False  # Whether to look for a phrase in two speakers' words together.
    unbreakable = re.compile(f"{NUMBER_OR_CONTRACTION}|{DATE_OR_SURNAME}", re.IGNORECASE)

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._spellings: dict[str, list[Spelling]] = {}  # by their tokens' keys, joined
        self._parts: set[str] = set()  # the keys of what is replaced, and of its tokens
        self._beginnings: set[str] = set()
        for entry in sorted(entries, key=lambda entry: entry.keeps):
            self._add(entry.old, entry)

    def find(self, text: str, language: str | None = None, cased: bool = True) -> Iterator[Found]:
        """Every occurrence, also those that overlap. `cased` says that capitals are a clue."""
        found = self._tokens(text, language)
        inside: set[int] | None = None
        for first, token in enumerate(found):
            key, last = token.key, first
            while key in self._beginnings:
                if key in self._spellings:
                    inside = self._inside_words(text) if inside is None else inside
                    if token.start not in inside and found[last].end not in inside:
                        yield from self._match(text, found[first : last + 1], key)
                last += 1
                if last == len(found):
                    break
                key += found[last].key

    def _add(self, text: str, entry: Entry) -> None:
        found = self._split(text)
        keys = [token.key for token in found]
        key = "".join(keys)
        ends = text[: found[0].start], text[found[-1].end :]
        self._spellings.setdefault(key, []).append(Spelling(entry, _gaps(text, found), *ends))
        self._beginnings.update(accumulate(key))
        self._parts.update(() if entry.keeps else [*keys, key])

    def _split(self, text: str) -> list[Token]:
        return tokens(text)

    def _tokens(self, text: str, language: str | None) -> list[Token]:
        """The tokens, with any genitive s as one of its own."""
        found = self._split(text)
        if language not in GENITIVE_S:
            return found
        return [
            part
            for token in found
            for part in (cut(text, token, -1) if self._has_suffix(token.key, "s") else [token])
        ]

    def _has_suffix(self, key: str, suffix: str) -> bool:
        stem = key.removesuffix(suffix)
        return stem != key and stem in self._parts and key not in self._spellings

    def _inside_words(self, text: str) -> set[int]:
        spans = (found.span() for found in self.unbreakable.finditer(text))
        return {at for start, end in spans for at in range(start + 1, end)}

    def _match(self, text: str, run: Sequence[Token], key: str) -> Iterator[Found]:
        if spelling := self._spelling(text, run, key):
            start, end = run[0].start, run[-1].end  # The stop of "Dr." goes with it.
            start -= len(spelling.lead) * text.endswith(spelling.lead, 0, start)
            end += len(spelling.trail) * text.startswith(spelling.trail, end)
            yield Found(start, end, spelling.entry)

    def _spelling(self, text: str, run: Sequence[Token], key: str) -> Spelling | None:
        """Of the entries with these letters, the one that is written the same, or the first."""
        gaps = _gaps(text, run)
        fitting = [
            each
            for each in self._spellings[key]
            if all(
                self._gap_fits(key, at, each.gaps.get(at, ""), gaps.get(at, ""))
                for at in each.gaps.keys() | gaps.keys()
            )
        ]
        written = unicodedata.normalize("NFC", text[run[0].start : run[-1].end])
        alike = [each for each in fitting if each.entry.old == written]
        return next(iter(alike or fitting), None)

    def _gap_fits(self, key: str, at: int, listed: str, written: str) -> bool:
        """Whether what the text has at one place in the key is near enough to what the list has."""
        marks = {c for c in written if not (c.isspace() or is_hyphen(c))}
        unspaced = has_unspaced(key[at - 1 : at + 1])
        if not listed:  # "Shell" is not "she'll", nor "Anna" "an NA".
            return not marks and (unspaced or not any(map(str.isspace, written)))
        # "E-mail" is also "email", but "U.S." is not "us", nor "1.5" "15".
        joins = all(map(is_hyphen, listed)) and not key[at].isdigit()
        return marks <= set(listed) and (bool(written) or joins or unspaced)


def longest_first(found: Iterable[Found]) -> list[Found]:
    """The occurrences that win where several overlap, in the order of the text."""
    taken: set[int] = set()
    chosen = []
    for each in sorted(found, key=lambda each: (each.start - each.end, each.partial)):
        if taken.isdisjoint(span := range(each.start, each.end)):
            taken.update(span)
            chosen.append(each)
    return sorted(chosen)


def cut(text: str, token: Token, at: int) -> list[Token]:
    """The token as two. A negative `at` counts from its end."""
    edges = token.start, (token.end if at < 0 else token.start) + at, token.end
    return [Token(key_of(text[start:end]), start, end) for start, end in pairwise(edges)]


def _gaps(text: str, run: Sequence[Token]) -> dict[int, str]:
    lengths = accumulate(len(token.key) for token in run)
    between = (key_of(text[before.end : after.start]) for before, after in pairwise(run))
    return dict(zip(lengths, between, strict=False))
