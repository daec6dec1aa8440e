"""Finding listed names in every form that would give them away."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from sat.study.identifiers import homonyms, spelling
from sat.text.lexicon import english, may_be_english
from sat.text.phrases import NUMBER_OR_CONTRACTION, Entry, Found, Phrases, cut, longest_first
from sat.text.punctuation import SENTENCE_ENDS, is_abbreviation
from sat.text.tokens import Token, key_of, tokens

LONGEST_WORD = 60  # characters; nothing longer is searched for names inside it
LONG_NUMBER = 7  # digits, which are the same number however they are grouped
MOST_PARTS = 4  # words in a name whose words each identify

_PREFIX = re.compile("ו?[בהכלמש]{0,2}|[وف]?[بكل]?")  # "and", "to" and the like, written joined
_PLURAL = re.compile(r"(?<=[sxzh])es\b|s\b", re.IGNORECASE)
_PROPER_KIND = re.compile(r"\[(person|place|organisation|name)\b")
_TURN = re.compile(r"\w(?:.*\w)?")  # one speaker's part of a span
_HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
_DIGRAPHS = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}
_AS_DIGRAPHS = str.maketrans(_DIGRAPHS | {k.upper(): v.upper() for k, v in _DIGRAPHS.items()})


class Names(Phrases):
    """Phrases that must not be missed.

    They are also found with punctuation in them, in the plural, run together, spelled out, inside
    an address, with "ue" for "ü", and in the other Chinese script.
    """

    crosses_speakers = True
    unbreakable = re.compile(NUMBER_OR_CONTRACTION, re.IGNORECASE)

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._wholes: dict[str, Entry] = {}
        self._name_parts: dict[str, Entry] = {}  # such as the surname of a listed full name
        super().__init__(entries)
        self._cut_of = cache(self._where_to_cut)

    def find(self, text: str, language: str | None = None, cased: bool = True) -> Iterator[Found]:
        yield from self._in_addresses(text)
        yield from self._spelled_out(text)
        for found in super().find(text, language):
            judged = may_be_english(language) and not found.entry.keeps
            yield self._judged(text, found, cased) if judged else found

    def in_label(self, label: str, own: Mapping[str, str]) -> tuple[str, list[Entry]]:
        """A speaker's or a file's name with pseudonyms, and the entries that gave them.

        A label has no sentence to judge a word by, so whatever is spelled like a name is one.
        """
        found = [*self._in_addresses(label), *self._spelled_out(label), *super().find(label)]
        chosen = [each for each in longest_first(found) if not each.entry.keeps]
        return replaced(label, chosen, own), [each.entry for each in chosen]

    def hides_in(self, label: str) -> bool:
        """Whether a name is run into other letters, as Anna is in `interviewannafinal`."""
        keys, lexicon = [token.key for token in self._split(label)], english()
        # There is no Pat in "Patient", so a name must touch a word that is not English.
        unknown = {key for key in keys if key not in lexicon.words and key not in lexicon.names}
        by_letter = [key in unknown for key in keys for _ in key]
        hits = _within("".join(keys), self._wholes, least=3)
        if any(any(by_letter[start:end]) for start, end, _ in hits):
            return True
        return any(map(self._holds_short_name, unknown))

    def _holds_short_name(self, key: str) -> bool:
        """Two letters occur by chance, so they count only at an end or between two words."""
        words = english().common
        return any(
            not start or end == len(key) or (key[:start] in words and key[end:] in words)
            for start, end, _ in _within(key, self._wholes, least=2)
        )

    def _add(self, text: str, entry: Entry) -> None:
        for form in dict.fromkeys([text, text.translate(_AS_DIGRAPHS)]):
            super()._add(form, entry)
            if not entry.keeps:
                found = self._split(form)
                self._wholes.setdefault("".join(token.key for token in found), entry)
                for token in found if len(found) <= MOST_PARTS else ():
                    if form[token.start].isupper():
                        self._name_parts.setdefault(token.key, entry)

    def _split(self, text: str) -> list[Token]:
        found = tokens(text, in_parts=True)
        return found if text.isascii() else [self._respelled(text, token) for token in found]

    def _respelled(self, text: str, token: Token) -> Token:
        if _HAN.match(token.key):
            return token._replace(key=_simplified(token.key))
        word = unicodedata.normalize("NFC", text[token.start : token.end])
        key = key_of(word.translate(_AS_DIGRAPHS))
        return (
            token._replace(key=key)
            if key in self._parts and token.key not in self._parts
            else token
        )

    def _tokens(self, text: str, language: str | None) -> list[Token]:
        found = []
        for token in self._split(text):
            at = self._cut_of(text[token.start : token.end])
            found += cut(text, token, at) if at else [token]
        return found

    def _where_to_cut(self, word: str) -> int:
        """Where a word divides into a listed one and something joined to it, or else 0."""
        key = key_of(word)
        if len(word) > LONGEST_WORD or key in self._spellings:
            return 0
        if self._has_suffix(key, "s"):
            return -1
        if self._has_suffix(key, "es") and key[-3] in "sxzh":
            return -2
        for at in () if key in english().words else range(1, len(word)):
            head, tail = key_of(word[:at]), key_of(word[at:])
            named = head in self._parts and min(len(head), len(tail)) > 2
            shouted = word[:at].isupper() and at > 2  # ANNAberg, and IBMAnna
            if tail in self._parts and (
                named or _PREFIX.fullmatch(head) or (shouted and word[at:].istitle())
            ):
                return at
            if head in self._parts and shouted and word[at:].islower():
                return at
        return 0

    def _gap_fits(self, key: str, at: int, listed: str, written: str) -> bool:
        if not listed and not (key.isdigit() and len(key) >= LONG_NUMBER):
            return super()._gap_fits(key, at, listed, written)
        return bool(written) or key not in english().common  # "Al So" is not "also".

    def _match(self, text: str, run: Sequence[Token], key: str) -> Iterator[Found]:
        """A name that a full stop or a change of speaker divides is replaced on each side."""
        if listed := self._spelling(text, run, key):
            starts, ends, at = [run[0].start], [], 0
            for before, after in pairwise(run):
                at += len(before.key)
                if _divides(text, before, after, listed.gaps.get(at, "")):
                    ends.append(before.end)
                    starts.append(after.start)
            for start, end in zip(starts, [*ends, run[-1].end], strict=True):
                plural = _PLURAL.match(text, end)  # The Joneses become the P02s.
                end = plural.end() - 1 if plural else end
                yield Found(start, end, listed.entry, partial=len(starts) > 1)

    def _judged(self, text: str, found: Found, cased: bool) -> Found:
        """What is an ordinary word here is found as one to keep."""
        end = found.end + bool(_PLURAL.match(text, found.end))
        word = text[found.start : end]
        if not homonyms.is_homonym(key_of(word)):
            return found
        if not found.partial and not _is_proper(found.entry):
            return found._replace(doubtful=word.islower() and not found.entry.old.islower())
        unlikely = found.partial or end > found.end
        rather = homonyms.LIKELY_WORD if unlikely else homonyms.LIKELY_NAME
        reading = homonyms.read(text, found.start, end, cased, rather)
        if reading.is_name:
            return found._replace(doubtful=reading.doubtful)
        # "Does" is seldom the Does, so a plural is worth a look only if the singular is a word.
        worth_a_look = end == found.end or homonyms.is_homonym(key_of(word[:-1]))
        return found._replace(entry=Entry(word, word), doubtful=reading.doubtful and worth_a_look)

    def _in_addresses(self, text: str) -> Iterator[Found]:
        """Each word of an address that holds a name, as `aberg` does in aberg@example.org."""
        for offset, stop, kind in spelling.addresses(text):
            domain = 0 if kind == "website" else len(re.split(r"\b@| at ", text[offset:stop])[0])
            for key, start, end in self._split(text[offset:stop]):
                shortest = 2 if start < domain else 3  # There is no Ed in "edu".
                if entry := self._wholes.get(key) or self._held(key, shortest):
                    yield Found(offset + start, offset + end, entry)

    def _held(self, key: str, shortest: int) -> Entry | None:
        """The longest name in a word that is no ordinary one. A short name must lie at an end."""
        if key not in english().common and len(key) <= LONGEST_WORD:
            for names in (self._wholes, self._name_parts):
                for start, end, entry in _within(key, names, shortest):
                    at_an_end = start == 0 or end == len(key)
                    if end - start > 3 or (at_an_end and key not in english().names):
                        return entry
        return None

    def _spelled_out(self, text: str) -> Iterator[Found]:
        for letters in spelling.spelled_letters(text):
            key = "".join(letter.key for letter in letters)
            for names in (self._wholes, self._name_parts):
                for start, end, entry in _within(key, names, least=min(3, len(key))):
                    span = letters[start].start, letters[end - 1].end
                    yield from (Found(*turn.span(), entry) for turn in _TURN.finditer(text, *span))


def replaced(text: str, found: Sequence[Found], own: Mapping[str, str]) -> str:
    """The text with these occurrences, which are in order, replaced. `own` overrides an entry."""
    for start, end, entry, *_ in reversed(found):
        text = text[:start] + own.get(entry.old, entry.new) + text[end:]
    return text


def _within(key: str, names: Mapping[str, Entry], least: int) -> Iterator[tuple[int, int, Entry]]:
    """The start, end and entry of each name in these letters, longest first."""
    for length in range(min(len(key), LONGEST_WORD), least - 1, -1):
        for start in range(len(key) - length + 1):
            if entry := names.get(key[start : start + length]):
                yield start, start + length, entry


def _divides(text: str, before: Token, after: Token, listed: str) -> bool:
    """Whether a sentence or a turn ends between two tokens, where the list has no full stop."""
    gap = text[before.end : after.start]
    if "\n" in gap:
        return True
    if gap == "." or not set(SENTENCE_ENDS) & set(gap) or set(SENTENCE_ENDS) & set(listed):
        return False
    initial = len(before.key) == 1 and gap.startswith(".")
    return not initial and not is_abbreviation(text[before.start : before.end + 1])


def _is_proper(entry: Entry) -> bool:
    """Whether the row lists a name. One such as `Nurse` or `the city` is replaced everywhere."""
    key, lexicon = key_of(entry.old), english()
    return not entry.old.islower() and bool(
        key in lexicon.names
        or key not in lexicon.common
        or len(key) <= 3
        or _PROPER_KIND.match(entry.new)
    )


@cache
def _simplified(character: str) -> str:
    return str(_to_simplified().convert(character))


@cache
def _to_simplified() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
