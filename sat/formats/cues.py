"""Cutting a transcript into subtitle cues: one speaker each, two lines, never two at once."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from sat.formats.passages import one_line, utterances
from sat.punctuation import continues, ends_clause, ends_sentence
from sat.transcript import Word

COLUMNS = 42
LONGEST = 7.0  # seconds on screen
COMFORTABLE = 1.0  # A brief cue stays up this long, if the next one leaves it room.
SHORTEST = 0.1
READING_SPEED = 25  # columns a second, at best
LATEST = 2.0  # Once a cue has waited this long, the one before it must be read twice as fast.

# What it costs to end a line or cue at each kind of place. Every cue also costs CUE.
SENTENCE, CLAUSE, SPACE, UNSPACED, INSIDE_WORD = 0.0, 2.0, 5.0, 6.0, 100.0
CUE = 1.0
# Closing marks, small kana and Thai's following vowels and tones never open a line.
NEVER_FIRST = re.compile(
    "[、。，．！？：；）」』】》〉”’…ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ,.!?ๆฯะ-ฺๅ็-๎]"
)
NEVER_LAST = re.compile("[（「『【《〈“‘เ-ไ]")


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    speaker: str | None
    lines: tuple[str, ...]


def cues(words: Sequence[Word], label: Callable[[str | None], str]) -> list[Cue]:
    """`label` gives the text that opens each of a speaker's cues, which may be empty."""
    found: list[Cue] = []
    for utterance in utterances(words, pause=1.5):
        pieces = [piece for word in _tidy(utterance.words) for piece in _narrow(word)]
        if pieces:
            found += _Speech(pieces, label(utterance.speaker)).cues()
    return list(_scheduled(sorted(found, key=lambda cue: cue.start)))


def width(text: str) -> int:
    """Display columns: two for an ideograph, none for a combining mark."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # Its tables take longer to load than most subtitles to cut.

    return wcswidth(text)


def split_by_width(text: str, columns: int) -> list[str]:
    if width(text) <= columns:
        return [text]
    from wcwidth import iter_graphemes

    parts, used = [""], 0
    for grapheme in iter_graphemes(text):
        used += width(grapheme)
        if used > columns:
            parts.append("")
            used = width(grapheme)
        parts[-1] += grapheme
    return parts


def _tidy(words: Sequence[Word]) -> Iterator[Word]:
    """Words whose only white space is single, and leads."""
    spaced = False
    for word in words:
        if text := one_line(word.text):
            text = " " * (spaced or word.text[0].isspace()) + text
            yield word if text == word.text else replace(word, text=text)
        spaced = word.text[-1:].isspace()


def _narrow(word: Word) -> list[Word]:
    """The word in pieces that fit a line and hold no inner space, sharing its time evenly."""
    if width(word.text) <= COLUMNS and " " not in word.text[1:]:
        return [word]
    parts: list[str] = []
    for part in re.findall(" ?[^ ]+", word.text):
        parts += [part] if width(part.strip()) <= COLUMNS else split_by_width(part, 4)
    step = (word.end - word.start) / len(parts)
    return [
        Word(part, word.start + index * step, word.start + (index + 1) * step, word.speaker)
        for index, part in enumerate(parts)
    ]


def _break_cost(before: Word, after: Word) -> float:
    spaced = after.text.startswith(" ")
    if not spaced and (
        continues(before.text, after.text)
        or NEVER_FIRST.match(after.text)
        or NEVER_LAST.match(before.text[-1])
    ):
        return INSIDE_WORD
    if ends_sentence(before.text):
        return SENTENCE
    # Thai has no full stop: its spaces end clauses.
    if ends_clause(before.text) or (spaced and "ก" <= before.text[-1] <= "๛"):
        return CLAUSE
    pause = min(max(after.start - before.end, 0.0), 0.6)
    return (SPACE if spaced else UNSPACED) - 5 * pause


class _Speech:
    """One speaker's unbroken words. Index i is the place before word i."""

    def __init__(self, words: list[Word], label: str) -> None:
        self.words, self.label = words, label
        self.edges = [0, *accumulate(width(word.text) for word in words)]
        self.costs = [0.0, *(_break_cost(*pair) for pair in pairwise(words)), 0.0]
        self.label_width = width(label)

    def cues(self) -> Iterator[Cue]:
        """The cheapest way to cut the words, by dynamic programming from the end."""
        count = len(self.words)
        total, cut = [0.0] * (count + 1), [count] * count
        for first in reversed(range(count)):
            total[first], cut[first] = min(
                (self._cue_cost(first, last) + total[last], last)
                for last in range(first + 1, self._reach(first) + 1)
            )
        first = 0
        while first < count:
            words = self.words[first : cut[first]]
            end = max(word.end for word in words)
            yield Cue(words[0].start, end, words[0].speaker, self._lines(first, cut[first]))
            first = cut[first]

    def _width(self, first: int, last: int) -> int:
        if first == last:
            return 0
        return self.edges[last] - self.edges[first] - self.words[first].text.startswith(" ")

    def _line_end(self, first: int, columns: int) -> int:
        """The end of the fullest line from `first`, at a place that parts no word if one can."""
        last = first
        while last < len(self.words) and self._width(first, last + 1) <= columns:
            last += 1
        return next((i for i in range(last, first, -1) if self.costs[i] < INSIDE_WORD), last)

    def _reach(self, first: int) -> int:
        """The end of the fullest cue from `first`."""
        last = self._line_end(self._line_end(first, COLUMNS - self.label_width), COLUMNS)
        while last > first + 1 and self.words[last - 1].end - self.words[first].start > LONGEST:
            last -= 1
        return last

    def _cue_cost(self, first: int, last: int) -> float:
        """Full cues and even ones are preferred, but less than cuts at punctuation."""
        empty = 1 - (self.edges[last] - self.edges[first]) / (2 * COLUMNS)
        return CUE + self.costs[last] + 2 * empty**2

    def _lines(self, first: int, last: int) -> tuple[str, ...]:
        def text(start: int, stop: int) -> str:
            return "".join(word.text for word in self.words[start:stop]).strip()

        def cost(middle: int) -> tuple[bool, float]:
            top, bottom = self.label_width + self._width(first, middle), self._width(middle, last)
            place = self.costs[middle] if middle > first else 2 * SPACE
            return max(top, bottom) > COLUMNS, place + abs(top - bottom) / 6

        if self.label_width + self._width(first, last) <= COLUMNS:
            return (self.label + text(first, last),)
        middle = min(range(first if self.label else first + 1, last), key=cost)
        return (self.label + text(first, middle)).rstrip(), text(middle, last)


def _scheduled(found: list[Cue]) -> Iterator[Cue]:
    """Give each cue its own time. Where people overlap, the later cue waits a little."""
    free = 0.0
    for cue, following in zip(found, [*found[1:], None], strict=False):
        start = round(max(cue.start, free), 3)
        end = min(max(cue.end, start + COMFORTABLE), start + LONGEST)
        if following:
            reading = min(cue.end - cue.start, sum(map(width, cue.lines)) / READING_SPEED)
            held = max(start + reading / 2, min(start + reading, following.start + LATEST))
            end = min(end, max(following.start, held))
        free = round(max(end, start + SHORTEST), 3)
        yield replace(cue, start=start, end=free)
