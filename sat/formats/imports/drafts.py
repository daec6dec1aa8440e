"""Other tools' words on their way in: putting back spaces and marks, and settling the times."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, pairwise

from kaldi_stage.intervals import merge_intervals
from sat.layout.passages import sentences
from sat.text.punctuation import OPENERS, continues, ends_sentence, is_unspaced
from sat.transcript import Word

USUAL_WORD = 0.4  # seconds given to a word whose start or end is missing
SLIP = 0.5  # seconds that an aligner's times may go back within a sentence
RESTART = 10.0  # Times that go back further, onto other words, belong to another clock.
FEW = 10  # words; so few may all be said while another speaks
NEARBY = 40  # characters of the running text in which the next word is looked for, at first
NO_WORD_TIMES = (
    "has no word times; make it with word_timestamps=True (Whisper),"
    ' return_timestamps="word" (Hugging Face), alignment (WhisperX),'
    " -ojf (whisper.cpp) or the word granularity (OpenAI)"
)


@dataclass
class Draft:
    text: str
    start: float | None
    end: float | None
    confidence: float | None = None
    voice: object = None  # The tool's own speaker or channel.
    spelling: str | None = None  # As the tool's running text has it.
    first: bool = False  # It opens a running text, which can't say if a space goes before it.


def finished(drafts: list[Draft]) -> tuple[Word, ...]:
    """Each word with its leading space and finite times, and the sentences in order of time."""
    return _ordered(_timed(_spaced(drafts)), drafts)


def spell(words: Sequence[Draft], text: str) -> None:
    """Find each word in the running text, and give it the spaces and marks that it has there."""
    cursor, previous, reach = 0, None, NEARBY
    for word in words:
        bare = word.text.strip()
        start = _find(bare, text, cursor, reach)
        reach = NEARBY if start is not None else min(reach + NEARBY, 50 * NEARBY)
        if start is None:
            previous = None
            continue
        gap, cursor = text[cursor:start], start + len(bare)
        closing, opening = _shared(gap, bare) if previous else ("", _marks(gap[::-1])[::-1])
        if previous:
            previous.spelling = f"{previous.spelling}{closing}"
        word.spelling, word.first = opening + text[start:cursor], previous is None
        previous = word
    if previous:
        rest = text[cursor:]
        closing = _marks(rest) if any(map(str.isalnum, rest)) else rest
        previous.spelling = f"{previous.spelling}{closing}"


def _find(word: str, text: str, cursor: int, reach: int) -> int | None:
    """Where the word is next, or failing that where it stands whole a little further on."""
    near = text[cursor : cursor + reach + len(word)]
    start = near.find(word)
    if start < 0 or any(map(str.isalnum, near[:start])):
        whole = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", near, re.IGNORECASE)
        return whole and cursor + whole.start()
    return cursor + start


def _shared(gap: str, following: str) -> tuple[str, str]:
    """What lies between two words, as the first one's end and the second one's start."""
    if any(map(str.isalnum, gap)):  # The list lacks a word of the text.
        return _marks(gap), " " * (" " in gap)
    if " " in gap:  # French puts a space before "?" too, so it is the last that parts them.
        closing = gap.rpartition(" ")[0].rstrip(OPENERS + " ")
    else:
        closing = gap.rstrip(OPENERS) if is_unspaced(gap) or is_unspaced(following) else ""
    return closing, gap[len(closing) :]


def _marks(text: str) -> str:
    """The punctuation that opens the text."""
    return re.split(r"[\w\s]", text, maxsplit=1)[0]


def _spaced(words: list[Draft]) -> list[Draft]:
    """Put back the spaces where a tool strips them, but not in scripts that have none."""
    spaced = sum(word.text != word.text.strip() for word in words)
    if 4 * spaced > sum(not is_unspaced(word.text[0]) for word in words):
        return words
    # WhisperX times Chinese and Japanese by the character, Latin letters included.
    by_character = all(len(word.text) == 1 for word in words) and any(
        is_unspaced(word.text) for word in words
    )
    before = ""
    for word in words:
        seam = before + word.text[0]
        if not (by_character or any(c.isspace() or is_unspaced(c) for c in seam)):
            word.text = f" {word.text}"
        if word.spelling is not None:
            word.text = " " * (word.first and word.text[0].isspace()) + word.spelling
        before = word.text[-1]
    return words


def _timed(words: list[Draft]) -> list[Word]:
    """Fill each gap in the times from its neighbours."""
    times = [time for word in words for time in (word.start, word.end)]
    if words and all(time is None for time in times):
        raise ValueError(NO_WORD_TIMES)
    filled = list(_filled(times))
    return [
        Word(word.text, max(start, 0.0), max(start, end, 0.0), confidence=word.confidence)
        for word, start, end in zip(words, filled[::2], filled[1::2], strict=True)
    ]


def _ordered(words: list[Word], drafts: list[Draft]) -> tuple[Word, ...]:
    """Words listed by speaker or by channel keep their times. A mere slip is made to follow."""
    lists: list[list[Word]] = []
    for index, word in enumerate(words):
        last = lists[-1][-1] if lists else None
        if last is None or (word.start < last.start and _starts_anew(words, drafts, index, last)):
            lists.append([])
        elif word.start < last.start:
            word = replace(word, start=last.start, end=max(last.start, word.end))
        lists[-1].append(word)
    if len(lists) < 2:
        return tuple(lists[0] if lists else ())
    if len({str(draft.voice) for draft in drafts}) == 1:
        _check_one_clock(lists)
    said = sorted((line for each in lists for line in sentences(each)), key=lambda line: line.start)
    return tuple(word for line in said for word in line.words)


def _starts_anew(words: list[Word], drafts: list[Draft], index: int, last: Word) -> bool:
    """Whether times that go back at `index` open another list, and are no slip."""
    word, back = words[index], last.start - words[index].start
    if drafts[index].voice != drafts[index - 1].voice or back > RESTART:
        return True
    if back <= SLIP or continues(last.text, word.text):
        return False
    return ends_sentence(last.text) or all(w.start < last.start for w in words[index : index + 3])


def _check_one_clock(lists: list[list[Word]]) -> None:
    """People mostly take turns. Pieces of a recording, each timed from zero, mostly coincide."""
    spans = [merge_intervals((word.start, word.end) for word in each) for each in lists]
    lengths = [sum(end - start for start, end in each) for each in spans]
    heard = sum(end - start for start, end in merge_intervals(chain(*spans)))
    if sum(lengths) - heard <= (sum(lengths) - max(lengths)) / 2:
        return
    for earlier, later in pairwise(lists):
        last, word = earlier[-1], later[0]
        if last.start - word.start > RESTART and len(later) > FEW:
            raise ValueError(
                f"times go back from {last.start:g} s to {word.start:g} s at {word.text!r};"
                " if the recording was cut into pieces, add each one's start to its times"
            )


def _filled(times: list[float | None]) -> Iterator[float]:
    """`times` runs start, end, start, end. Untimed words share the room around them evenly."""
    for missing, group in groupby(range(len(times)), lambda index: times[index] is None):
        places = list(group)
        if not missing:
            yield from (times[place] or 0.0 for place in places)
            continue
        first, last = places[0], places[-1] + 1
        count = (last + 1) // 2 - first // 2  # the words that lack a start or an end
        before = times[first - 1] if first else None
        after = times[last] if last < len(times) else None
        if before is None:
            before = (after or 0.0) - count * USUAL_WORD
        room = count * USUAL_WORD if after is None else max(after - before, 0.0)
        step = min(room / count, 2 * USUAL_WORD)
        if first % 2 == 0 and last % 2 == 1:  # Only a later end is known: lean against it.
            before += room - count * step
        yield from (before + ((place + 1) // 2 - first // 2) * step for place in places)
