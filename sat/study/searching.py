"""`sat.search`: the sentences in which something is said."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, cast

import msgspec

from sat.errors import SatError
from sat.formats import schema
from sat.formats.imports.transcripts import load
from sat.layout.order import reading_order
from sat.layout.readable import omitted
from sat.study.folders import Sources, gather
from sat.text.folding import fold, is_hyphen, is_punctuation, means
from sat.text.punctuation import ends_sentence, is_unspaced
from sat.transcript import Transcript, Word

PAUSE = 2.0  # seconds of a speaker's silence that end a sentence, whatever its punctuation
PHRASE_PAUSE = 10.0  # and that no phrase spans
CONTEXT = 40  # words shown on each side of a match at most, since some text marks no sentences
PAUSE_MARK = re.compile(r"\(\d+\.\d\)\s+(?=\S)")  # as --mark-pauses writes it

Words = Sequence[Word]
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


class Query(NamedTuple):
    """Patterns for `_searchable` text, in which each mark of punctuation is a hyphen."""

    phrase: re.Pattern[str]
    words: tuple[re.Pattern[str], ...]  # the parts of the phrase that a filler may come between


def search(text: str, transcripts: Sources, *, speaker: str | int | None = None) -> list[Match]:
    """Every sentence with `text` in it, by file and time. `speaker` keeps to one person's.

    Case, accents and punctuation don't matter. A phrase is found as it was said and as clean text
    shows it, even where somebody else cuts in. A match's `text` is the sentence as it was said.
    """
    wanted = pattern(text)
    return [match for source in gather(transcripts) for match in matches(wanted, source, speaker)]


def pattern(text: str) -> Query:
    if not isinstance(text, str):
        raise TypeError(f"text must be a string, not {text!r:.40}")
    folded, pauses = PAUSE_MARK.subn(" ", fold(text))
    kept = [at for at, c in enumerate(folded) if not (c.isspace() or is_punctuation(c))]
    if not kept:
        raise SatError(f"there is no letter or digit to search for in {text!r}")
    space = r"[- ]+(?:\d+-\d[- ]+)?" if pauses else "[- ]+"  # It may have been a number after all.
    words, gaps = [re.escape(folded[kept[0]])], [""]
    for before, at in pairwise(kept):
        between, letter = folded[before + 1 : at], re.escape(folded[at])
        unspaced = is_unspaced(folded[before]) or is_unspaced(folded[at])
        spaced = any(map(str.isspace, between))
        if unspaced or spaced or any(map(is_hyphen, between)):
            gaps.append(space if spaced and not unspaced else "[- ]*")
            words.append(letter)
        else:
            words[-1] += f"-*{letter}"
    phrase = "".join(gap + word for gap, word in zip(gaps, words, strict=True))
    return Query(re.compile(phrase), tuple(map(re.compile, words)))


def matches(
    wanted: Query, source: Path | Transcript, speaker: str | int | None = None
) -> list[Match]:
    file = None if isinstance(source, Transcript) else source
    transcript = source if isinstance(source, Transcript) else _stored(source)
    words, found = transcript.words, []
    speeches = _by_speaker(words, range(len(words)), speaker)
    gone: set[int] = set()
    # Cleaning takes several times as long as searching, so do it only where it may add a match.
    if len(wanted.words) > 1 and any(_has_all(wanted, words, own) for own in speeches):
        order = reading_order(words)
        speeches = _by_speaker(words, order, speaker)
        gone = omitted(words, transcript.language, order)
    for indices in speeches:
        said = [words[index] for index in indices]
        hits = list(_hits(wanted, said))
        if gone:
            kept = [at for at, index in enumerate(indices) if index not in gone]
            hits += [(kept[a], kept[b]) for a, b in _hits(wanted, [said[at] for at in kept])]
        found += [
            Match(file, said[a].start, said[b].end, said[a].speaker, text, indices[a], span)
            for a, b, text, span in _sentences(said, sorted(hits))
        ]
    return sorted(found, key=attrgetter("start"))


def _by_speaker(words: Words, order: Iterable[int], speaker: str | int | None) -> list[list[int]]:
    """The indices of each speaker's words, or only of the one who is asked for."""
    own: dict[str | None, list[int]] = defaultdict(list)
    for index in order:
        own[words[index].speaker].append(index)
    return [indices for who, indices in own.items() if speaker is None or means(str(speaker), who)]


def _has_all(wanted: Query, words: Words, indices: Iterable[int]) -> bool:
    running = "".join([_searchable(words[index].text) for index in indices])
    return all(word.search(running) for word in wanted.words)


def _stored(path: Path) -> Transcript:
    """Straight from the bytes, several times faster than a Transcript is built."""
    try:
        if path.stat().st_size < 1 << 26:
            return cast(Transcript, _decode(path.read_bytes()))  # Its words have the same fields.
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError):
        pass  # The full reader takes more encodings and formats, and names any fault.
    return load(path)


class _Searchable(dict[str, str]):
    """Each word folded, with a hyphen for each mark of punctuation. A dict is the fastest cache."""

    def __missing__(self, text: str) -> str:
        if len(self) >= _VOCABULARY:
            self.clear()
        marked = (" " if c.isspace() else "-" if is_punctuation(c) else c for c in fold(text))
        folded = self[text] = "".join(marked)
        return folded


_searchable = _Searchable().__getitem__


def _hits(wanted: Query, words: Words) -> Iterator[tuple[int, int]]:
    """The first and last word of each occurrence in one speaker's words."""
    folded = [_searchable(word.text) for word in words]
    running, ends, at = "".join(folded), None, 0
    while found := wanted.phrase.search(running, at):
        ends = ends or list(accumulate(map(len, folded)))
        first = bisect_right(ends, found.start())
        last = bisect_right(ends, found.end() - 1, first)
        if first < last and _longest_pause(words[first : last + 1]) >= PHRASE_PAUSE:
            at = found.start() + 1
        else:
            yield first, last
            at = ends[last]


def _sentences(
    words: Words, hits: Iterable[tuple[int, int]]
) -> Iterator[tuple[int, int, str, tuple[int, int]]]:
    """The first hit in each sentence, with the sentence's text and the hit's place in that."""

    def text(first: int, last: int) -> str:
        return " ".join("".join([word.text for word in words[first : last + 1]]).split())

    shown = 0
    for first, last in hits:
        if first >= shown:
            left = _reach(words, range(first - 1, max(shown, first - CONTEXT) - 1, -1)) + 1
            right = _reach(words, range(last, min(len(words) - 1, last + CONTEXT)))
            upto = len(text(left, last))
            yield first, last, text(left, right), (upto - len(text(first, last)), upto)
            shown = right + 1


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
