"""Giving other tools' words finite times, and putting them in order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby, pairwise

from kaldi_stage.intervals import merge_intervals
from sat.formats.imports.raw import RawWord
from sat.layout.passages import sentences
from sat.text.punctuation import continues, ends_sentence
from sat.transcript import Word

USUAL_WORD = 0.4  # seconds given to a word whose start or end is missing
SLIP = 0.5  # seconds that an aligner's times may go back within a sentence
RESTART = 10.0  # Times that go back further start another list of words.
FEW = 10  # words; so few may all be said while another speaks


def spread(texts: Sequence[str], start: float, end: float) -> list[tuple[float, float]]:
    """A span for each word, which share the time by their lengths."""
    lengths = [0, *accumulate(len(text.strip()) + 1 for text in texts)]
    return list(pairwise(start + (end - start) * n / (lengths[-1] or 1) for n in lengths))


def with_times(words: Sequence[RawWord]) -> list[Word]:
    """The words, with each missing time filled from its neighbours."""
    filled = list(_filled([time for word in words for time in (word.start, word.end)]))
    return [
        Word(
            word.text,
            max(start, 0.0),
            max(start, end, 0.0),
            word.speaker,
            word.confidence,
            estimated=word.estimated or (word.start is None and word.end is None),
        )
        for word, start, end in zip(words, filled[::2], filled[1::2], strict=True)
    ]


def in_time_order(words: list[Word]) -> tuple[Word, ...]:
    """Sort sentences that are listed by speaker or channel. A word that slips back is moved up."""
    lists: list[list[Word]] = []
    for index, word in enumerate(words):
        last = lists[-1][-1] if lists else None
        if last is None or (word.start < last.start and _starts_anew(words, index, last)):
            lists.append([])
        elif word.start < last.start:
            word = replace(word, start=last.start, end=max(last.start, word.end))
        lists[-1].append(word)
    if len(lists) < 2:
        return tuple(lists[0] if lists else ())
    if len({word.speaker for word in words}) == 1:
        _check_one_clock(lists)
    said = sorted((line for each in lists for line in sentences(each)), key=lambda line: line.start)
    return tuple(word for line in said for word in line.words)


def _starts_anew(words: list[Word], index: int, last: Word) -> bool:
    """Whether times that go back at `index` open another list, and are no slip."""
    word, back = words[index], last.start - words[index].start
    if word.speaker != last.speaker or back > RESTART:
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
