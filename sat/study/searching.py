"""`sat.search`: the sentences in which something is said."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import attrgetter
from pathlib import Path

import msgspec

from sat.errors import SatError
from sat.formats import native, schema
from sat.study.folders import Sources, gather
from sat.text.folding import fold, is_hyphen, is_punctuation, means
from sat.text.punctuation import ends_sentence, is_unspaced
from sat.transcript import Transcript, Word

PAUSE = 2.0  # seconds of a speaker's silence that end a sentence, whatever its punctuation
PHRASE_PAUSE = 10.0  # and that no phrase spans
CONTEXT = 40  # words shown on each side of a match at most, since some text marks no sentences

Words = Sequence[Word | schema.Word]
_decode = msgspec.json.Decoder(schema.Transcript).decode
_VOCABULARY = 1 << 17  # words whose folded form is remembered


@dataclass(frozen=True, slots=True)
class Match:
    """A sentence that holds the text. `start` and `end` are those of its first occurrence."""

    file: Path | None  # None for a Transcript in memory.
    start: float
    end: float
    speaker: str | None
    text: str
    word: int  # the index of the first word that matches, among the transcript's
    span: tuple[int, int]  # the characters of `text` that the matching words take


def search(text: str, transcripts: Sources, *, speaker: str | int | None = None) -> list[Match]:
    """Every sentence with `text` in it, by file and time. `speaker` keeps to one person's.

    Case, accents and punctuation don't matter. A phrase is found though somebody else cuts in.
    """
    wanted = pattern(text)
    return [match for source in gather(transcripts) for match in matches(wanted, source, speaker)]


def pattern(text: str) -> re.Pattern[str]:
    """What finds `text` in `_searchable` text, where each mark of punctuation is a hyphen."""
    if not isinstance(text, str):
        raise TypeError(f"text must be a string, not {text!r:.40}")
    folded = fold(text)
    kept = [at for at, c in enumerate(folded) if not (c.isspace() or is_punctuation(c))]
    if not kept:
        raise SatError(f"there is no letter or digit to search for in {text!r}")
    parts = [re.escape(folded[kept[0]])]
    for before, at in pairwise(kept):
        between = folded[before + 1 : at]
        if is_unspaced(folded[before]) or is_unspaced(folded[at]):
            gap = "[- ]*"
        elif any(c.isspace() for c in between):
            gap = "[- ]+"
        else:
            gap = "[- ]*" if any(map(is_hyphen, between)) else "-*"
        parts += gap, re.escape(folded[at])
    return re.compile("".join(parts))


def matches(
    wanted: re.Pattern[str], source: Path | Transcript, speaker: str | int | None = None
) -> list[Match]:
    file = None if isinstance(source, Transcript) else source
    words = source.words if isinstance(source, Transcript) else _stored_words(source)
    own: dict[str | None, list[int]] = defaultdict(list)
    for index, word in enumerate(words):
        own[word.speaker].append(index)
    found = []
    for who, indices in own.items():
        if speaker is None or means(str(speaker), who):
            said = [words[index] for index in indices]
            found += [
                Match(file, said[first].start, said[last].end, who, text, indices[first], span)
                for first, last, text, span in _sentences(wanted, said)
            ]
    return sorted(found, key=attrgetter("start"))


def _stored_words(path: Path) -> Words:
    """Straight from the bytes, several times faster than a Transcript is built."""
    try:
        if path.stat().st_size < 1 << 26:
            return _decode(path.read_bytes()).words
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError):
        pass  # The full reader takes more encodings, and names any fault.
    return native.load(path).words


class _Searchable(dict[str, str]):
    """Each word folded, with a hyphen for each mark of punctuation. A dict is the fastest cache."""

    def __missing__(self, text: str) -> str:
        if len(self) >= _VOCABULARY:
            self.clear()
        marked = (" " if c.isspace() else "-" if is_punctuation(c) else c for c in fold(text))
        folded = self[text] = "".join(marked)
        return folded


_searchable = _Searchable().__getitem__


def _sentences(
    wanted: re.Pattern[str], words: Words
) -> Iterator[tuple[int, int, str, tuple[int, int]]]:
    """Each match in one speaker's words: its first and last, its sentence, and where in that."""
    texts = [word.text for word in words]
    folded = list(map(_searchable, texts))
    running, ends = "".join(folded), None
    at = shown = 0
    while found := wanted.search(running, at):
        ends = ends or list(accumulate(map(len, folded)))
        first = bisect_right(ends, found.start(), shown)
        last = bisect_right(ends, found.end() - 1, first)
        if first < last and _longest_pause(words[first : last + 1]) >= PHRASE_PAUSE:
            at = found.start() + 1
            continue
        left = _reach(words, range(first - 1, max(shown, first - CONTEXT) - 1, -1)) + 1
        right = _reach(words, range(last, min(len(words) - 1, last + CONTEXT)))
        sentence = " ".join("".join(texts[left : right + 1]).split())
        upto = len(" ".join("".join(texts[left : last + 1]).split()))
        length = len(" ".join("".join(texts[first : last + 1]).split()))
        yield first, last, sentence, (upto - length, upto)
        at, shown = ends[right], right + 1


def _reach(words: Words, indices: range) -> int:
    """The first of these words that ends a sentence, or else the index after them."""
    for index in indices:
        word, following = words[index], words[index + 1]
        if following.start - word.end >= PAUSE:
            return index
        # The stop of "3." is none when "5" follows it with no space.
        if (
            not word.text[-1:].isalnum()
            and ends_sentence(word.text)
            and not following.text[:1].isdigit()
        ):
            return index
    return indices.stop


def _longest_pause(words: Words) -> float:
    return max(after.start - before.end for before, after in pairwise(words))
