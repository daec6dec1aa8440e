"""Both sides of an alignment as comparable tokens: written words, or letters of Chinese."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, filterfalse, groupby, pairwise

from sat.formats.imports.labels import visible
from sat.formats.imports.spelling import split_words
from sat.formats.imports.typed import Passage
from sat.layout.order import reading_order
from sat.layout.readable import shown
from sat.text.fillers import is_filler
from sat.text.folding import fold
from sat.transcript import Transcript

PAUSE_MARK = re.compile(r" ?\(\d+\.\d\)")  # as `--mark-pauses` writes it
_NOTE = re.compile(r"\[[^\[\]]{1,80}\]|\([^()]{1,80}\)|<[^<>]{1,80}>")


@dataclass(frozen=True, slots=True)
class Typed:
    """A token of the text."""

    text: str
    key: str
    speaker: str | None
    passage: int
    silent: bool  # It is punctuation, or stands in brackets as `[laughs]` does.
    minor: bool  # Too unreliable to anchor on: punctuation or a filler.


@dataclass(frozen=True, slots=True)
class Heard:
    """A token of the transcript, as its clean text shows it."""

    text: str
    key: str
    speaker: str | None
    start: float
    end: float
    words: tuple[int, ...]  # The indices of the transcript's words that it is made of.
    omitted: bool  # Clean text leaves it out.
    minor: bool


def typed_tokens(passages: Sequence[Passage], language: str | None) -> list[Typed]:
    tokens = []
    for number, passage in enumerate(passages):
        texts = split_words(passage.text)
        masked = _NOTE.sub(lambda note: re.sub(r"\S", "\0", note[0]), "".join(texts))
        for text, (first, stop) in zip(texts, pairwise(_offsets(texts, len)), strict=True):
            silent = not any(map(str.isalnum, masked[first:stop]))
            key, minor = _key(text), _is_minor(text, language)
            tokens.append(Typed(text, key, passage.speaker, number, silent, minor))
    return tokens


def heard_tokens(transcript: Transcript, verbatim: bool = False) -> list[Heard]:
    """In reading order, which is that of the exports. If `verbatim`, none counts as omitted."""
    words = transcript.words
    clean = (
        {i: w.text for i, w in enumerate(words)} if verbatim else shown(words, transcript.language)
    )
    order = [index for index in reading_order(words) if visible(words[index].text)]
    tokens: list[Heard] = []
    for _, run in groupby(order, lambda index: words[index].speaker):
        place = {index: number for number, index in enumerate(run)}
        own = list(_run_tokens(transcript, [index for index in place if index in clean], clean))
        for index in filterfalse(clean.__contains__, place):
            own += _run_tokens(transcript, [index], clean)
        tokens += sorted(own, key=lambda token: place[token.words[0]])
    return tokens


def is_verbatim(typed: Sequence[Typed], clean: Sequence[Heard], whole: Sequence[Heard]) -> bool:
    """Whether the text has more trigrams of the `whole` transcript than of its `clean` text."""

    def trigrams(tokens: Iterable[Typed | Heard]) -> set[tuple[str, str, str]]:
        keys = ["", *(token.key for token in tokens), ""]
        return set(zip(keys, keys[1:], keys[2:], strict=False))

    written = trigrams(token for token in typed if not PAUSE_MARK.fullmatch(token.text))
    with_stumbles, without = trigrams(whole), trigrams(t for t in clean if not t.omitted)
    kept, tidied = with_stumbles - without, without - with_stumbles
    return len(kept & written) * max(len(tidied), 1) > len(tidied & written) * len(kept)


def _run_tokens(transcript: Transcript, run: list[int], clean: dict[int, str]) -> Iterator[Heard]:
    """Cut one speaker's words as their text is cut. A token may hold several, or part of one."""
    words = [transcript.words[index] for index in run]
    pieces = [clean.get(index, word.text) for index, word in zip(run, words, strict=True)]
    texts, edges = split_words(visible("".join(pieces))), _offsets(pieces, _letters)

    def time(index: int, offset: int) -> float:
        share = (offset - edges[index]) / max(edges[index + 1] - edges[index], 1)
        return words[index].start + share * (words[index].end - words[index].start)

    for text, (begin, end) in zip(texts, pairwise(_offsets(texts, _letters)), strict=True):
        first = min(bisect_right(edges, begin), len(run)) - 1
        last = max(first, min(bisect_left(edges, end), len(run)) - 1)
        times = time(first, begin), max(time(first, begin), time(last, end))
        own, omitted = tuple(run[first : last + 1]), run[0] not in clean
        minor = omitted or _is_minor(text, transcript.language)
        yield Heard(text, _key(text), words[0].speaker, *times, own, omitted, minor)


def _offsets(texts: Sequence[str], length: Callable[[str], int]) -> list[int]:
    return [0, *accumulate(map(length, texts))]


@lru_cache(maxsize=2**16)
def _letters(text: str) -> int:
    return len(visible(text).replace(" ", ""))


@lru_cache(maxsize=2**16)
def _key(text: str) -> str:
    """What is compared: no case, accents or punctuation, unless it is punctuation or a mark."""
    if PAUSE_MARK.fullmatch(text):
        return text.strip()
    return "".join(filter(str.isalnum, fold(text))) or text.strip(" []") or "[]"


def _is_minor(text: str, language: str | None) -> bool:
    return not _key(text).isalnum() or is_filler(text, language)
