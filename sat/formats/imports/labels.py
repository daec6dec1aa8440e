"""Speakers' labels at the start of a line, as in `Ann Lee: Hello`."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from unicodedata import normalize

from sat.layout.passages import one_line

# A colon that ends a label. That of "10:30" has no space after it, and sat's subtitles put a word
# joiner after one that is part of a name.
_COLON = re.compile(r":(?:\s+|$)|：\s*")
_DASH = re.compile(r"- |>> ")
_ASIDE = re.compile(r"\([^)]*\)|\[[^\]]*\]")
_SENTENCE = re.compile(r"[?!] |[a-z]{5}\. |[\n。，？！]")  # No name goes on after these.
_NUMBERED = re.compile(r"Speaker ([1-9][0-9]*)")
INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
MAX_LENGTH = 100  # characters
NEARLY_ALL = 0.9  # If this share of the passages has a label, every label is a name.


def visible(text: str) -> str:
    """Without direction marks and word joiners, on one line."""
    return normalize("NFC", one_line(INVISIBLE.sub("", text)))


def speaker_of(label: str) -> str:
    """The speaker that a label shows: `1` for `Speaker 1`."""
    return found[1] if (found := _NUMBERED.fullmatch(label)) else label


def split_label(line: str, names: Collection[str]) -> tuple[str, str]:
    """The longest of `names` that labels the line, or "" if none does, and the rest of the line."""
    return next((pair for pair in reversed(_openings(line)) if pair[0] in names), ("", line))


def find_names(passages: Sequence[str], titled: bool = False) -> set[str]:
    """Which of the passages' openings are names, unlike "The answer is:". A heuristic.

    If they may be `titled`, two labels are enough though the first passage has none.
    """
    labels = _labels(passages)
    counts = Counter(filter(None, labels))
    share = counts.total() / max(len(labels), 1)
    if share >= NEARLY_ALL and counts.total() > 1:
        return set(counts)
    names = {label for label in counts if counts[label] > 1 or looks_named(label)}
    short = {label for label in counts if len(label.split()) <= 2}
    # A rare name may be in lower case, as a device's is.
    names |= short if share > 0.5 else short & set(labels[:1])
    if labels and labels[0] in names:
        return names
    return names if sum(counts[name] for name in names) > (1 if titled else 2) else set()


def first_label(line: str) -> str:
    return next((label for label, _ in _openings(line)), "")


def looks_named(label: str) -> bool:
    """Whether its words have capitals, but for those in brackets and a few such as "van"."""
    small = [word[0].islower() for word in _ASIDE.sub("", label).split()] or [False]
    return len(small) <= 10 and not (small[0] or small[-1]) and 2 * sum(small) <= len(small)


def _labels(passages: Sequence[str]) -> list[str]:
    """Each passage's label. One that always has a second after it holds a colon: `Lab: Ann`."""
    openings = [[label for label, _ in _openings(passage)] or [""] for passage in passages]
    longer = defaultdict(list)
    for first, *others in openings:
        longer[first].append(others[0] if others else "")
    compound = {
        first for first, own in longer.items() if all(own) and 2 * len(set(own)) <= len(own)
    }
    return [own[1] if own[0] in compound else own[0] for own in openings]


def _openings(line: str) -> list[tuple[str, str]]:
    """For each colon near the start of the line, what stands before it and what follows."""
    line = line.lstrip("\u200e\u200f\u202a\u202b")
    line = line[dash.end() :] if (dash := _DASH.match(line)) else line
    found = []
    for colon in _COLON.finditer(line):
        label = visible(line[: colon.start()])
        if not 0 < len(label) <= MAX_LENGTH or _SENTENCE.search(line, 0, colon.start()):
            break
        bracketed = re.fullmatch(r"\[([^\]]+)\]", label)  # as in WhisperX's "[SPEAKER_00]: "
        found.append((bracketed[1] if bracketed else label, line[colon.end() :]))
    return found
