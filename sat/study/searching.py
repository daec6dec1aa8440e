"""`sat.search`: the sentences in which something is said."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from operator import attrgetter
from pathlib import Path

import msgspec

from sat.errors import SatError
from sat.formats import native, schema
from sat.formats.passages import ends_sentence, is_unspaced
from sat.study.folders import Sources, gather
from sat.study.folding import fold, is_hyphen, is_punctuation, means
from sat.transcript import Transcript, Word

PAUSE = 2.0  # seconds of a speaker's silence that end a sentence, whatever its punctuation
PHRASE_PAUSE = 10.0  # and that no phrase spans
CONTEXT = 40  # words shown on each side of a match at most, since some text marks no sentences

Words = Sequence[Word | schema.Word]
_decode = msgspec.json.Decoder(schema.Transcript).decode
_ends_sentence = lru_cache(1 << 16)(ends_sentence)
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
    speakers = [word.speaker for word in words]
    own: dict[str | None, list[int]] = {}
    for who, run in groupby(range(len(words)), speakers.__getitem__):
        own.setdefault(who, []).extend(run)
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


@lru_cache(_VOCABULARY)
def _searchable(text: str) -> str:
    return "".join(" " if c.isspace() else "-" if is_punctuation(c) else c for c in fold(text))


def _sentences(
    wanted: re.Pattern[str], words: Words
) -> Iterator[tuple[int, int, str, tuple[int, int]]]:
    """Each match in one speaker's words: its first and last, its sentence, and where in that."""
    texts = [word.text for word in words]
    folded = list(map(_searchable, texts))
    running, ends = "".join(folded), None

    def parted(index: int) -> bool:
        """Whether a sentence ends between this word and the next."""
        if words[index + 1].start - words[index].end >= PAUSE:
            return True
        # The stop of "3." is none when "5" follows it with no space.
        return _ends_sentence(texts[index]) and not texts[index + 1][:1].isdigit()

    at = shown = 0
    while found := wanted.search(running, at):
        ends = ends or list(accumulate(map(len, folded)))
        first, last = bisect_right(ends, found.start()), bisect_right(ends, found.end() - 1)
        if any(words[i + 1].start - words[i].end >= PHRASE_PAUSE for i in range(first, last)):
            at = found.start() + 1
            continue
        left, least = first, max(shown, first - CONTEXT)
        while left > least and not parted(left - 1):
            left -= 1
        right, most = last, min(len(words) - 1, last + CONTEXT)
        while right < most and not parted(right):
            right += 1
        sentence, upto, hit = (
            _tidy(texts[left : right + 1]),
            _tidy(texts[left : last + 1]),
            _tidy(texts[first : last + 1]),
        )
        yield first, last, sentence, (len(upto) - len(hit), len(upto))
        at, shown = ends[right], right + 1


def _tidy(texts: list[str]) -> str:
    return " ".join("".join(texts).split())
