"""One pseudonym for each person, however their name is said."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import count

from sat.study.identifiers.entities import PARTICLES, TITLES
from sat.text.lexicon import english
from sat.text.phrases import Entry
from sat.text.tokens import key_of

PERSONAL = ("person", "name")  # A "name" is of no known kind.
SHORTEST = 4  # letters in a name whose near spellings are worth showing


def name_parts(name: str) -> list[str]:
    """The words of a name that could stand for it."""
    words = (word.strip(".,") for word in name.split())
    return [word for word in words if len(word) > 1 and word.lower() not in TITLES | PARTICLES]


class Relatives:
    """Finds the listed name that a word is a part of, or resembles."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._parts = {
            key_of(part): entry
            for entry in reversed(entries)
            for part in name_parts(entry.old)
            if not entry.keeps and not (part.islower() and key_of(part) in english().words)
        }
        # Two words are one edit apart if leaving out a letter of either makes them equal.
        self._shortened = {
            short: entry
            for key, entry in self._parts.items()
            if len(key) >= SHORTEST
            for short in _shortened(key)
        }
        self.resembling = cache(self._resembling)

    def of(self, name: str) -> Entry | None:
        """A full name is somebody else's if only one of its words is like a listed one."""
        found = [self.resembling(key_of(part)) for part in name_parts(name)]
        return found[0] if found and all(found) else None

    def _resembling(self, key: str) -> Entry | None:
        if key in self._parts or len(key) < SHORTEST or key in english().common:
            return self._parts.get(key)
        ends = (end for n in range(SHORTEST, len(key)) for end in (key[:n], key[-n:]))
        near = (self._shortened.get(short) for short in _shortened(key))
        return next(filter(None, (*near, *map(self._parts.get, ends))), None)


class Pseudonyms:
    """Groups suggestions by whom or what they mean, and numbers the groups of each kind."""

    def __init__(self, kinds: Mapping[str, str], listed: Relatives, taken: Collection[str]) -> None:
        self._kinds, self._listed, self._taken = dict(kinds), listed, taken
        full = [t for t, kind in kinds.items() if kind in PERSONAL and len(name_parts(t)) > 1]
        self._owners: dict[str, list[str]] = defaultdict(list)  # the full names with each part
        for name in full:
            for part in name_parts(name):
                self._owners[key_of(part)].append(name)
                if kinds[name] == "person" and part[0].isupper():
                    self._kinds.setdefault(part, "person")
        distinct = {key_of(text): text for text in sorted(self._kinds, reverse=True)}
        self.entries = [
            Entry(text, f"[{self._kinds[text]} 1]")
            for text in self._kinds
            if distinct[key := key_of(text)] == text and not _is_plural(key, distinct)
        ]

    def numbered(self, texts: Iterable[str]) -> dict[str, tuple[str | None, str, str]]:
        """For each text: the listed name that it is near, its kind, and its pseudonym."""
        numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        given: dict[str, str] = {}
        rows: dict[str, tuple[str | None, str, str]] = {}
        for text in texts:
            head = self._head(text)
            kind = self._kinds[head]
            near = self._listed.of(head) if kind in PERSONAL or " " not in head else None
            if not near and head not in given:
                free = (f"[{kind} {number}]" for number in numbers[kind])
                named = kind in (*PERSONAL, "place", "organisation")
                given[head] = (
                    next(p for p in free if p not in self._taken) if named else f"[{kind}]"
                )
            rows[text] = (near.old, kind, near.new) if near else (None, kind, given[head])
        return rows

    def _head(self, text: str) -> str:
        """The one full name that has all of this name's words, or else the name itself."""
        parts = [key_of(part) for part in name_parts(text)]
        if not parts or (len(parts) > 1 and self._kinds[text] not in PERSONAL):
            return text
        owners = [
            name
            for name in self._owners.get(parts[0], ())
            if key_of(name) != key_of(text) and set(parts) <= set(map(key_of, name_parts(name)))
        ]
        longer = [name for name in owners if len(name) > len(text)]
        return self._head(longer[0]) if len(longer) == 1 else text


def _is_plural(key: str, keys: Collection[str]) -> bool:
    """Whether it is a family, as the O'Neills are. Their surname's row covers them."""
    return any(key.endswith(end) and key.removesuffix(end) in keys for end in ("s", "es"))


def _shortened(key: str) -> list[str]:
    return [key, *(key[:at] + key[at + 1 :] for at in range(len(key)))]
