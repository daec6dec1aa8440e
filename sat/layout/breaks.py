"""Cutting one speaker's words into cues, and a cue into lines, where a reader would pause."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from math import inf

from sat.layout.passages import one_line
from sat.layout.style import Style
from sat.text.punctuation import continues, ends_clause, ends_sentence, is_abbreviation, word_set
from sat.transcript import Word

READING_SPEED = 17  # columns a second

# What it costs to end a line or cue at each kind of place.
SENTENCE, CLAUSE, SPACE, UNSPACED = 0.0, 2.0, 5.0, 6.0
DANGLING, TITLE, INSIDE_WORD = 14.0, 40.0, 100.0
CUE = 1.0  # and what each cue costs
RUSH = 1.0  # and each second that a cue is short of its reading time
# Closing marks, small kana and Thai's following vowels and tones never open a line.
NEVER_FIRST = re.compile(
    "[、。，．！？：；）」』】》〉”’…ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ,.!?ๆฯะ-ฺๅ็-๎]"
)
NEVER_LAST = re.compile("[（「『【《〈“‘เ-ไ]")
# Words that lean on the next one, by language: articles, prepositions and conjunctions. They are
# used whatever the language, as a needless match only moves a cut by a word.
LEANING = word_set("""
    a an the my your our their its and or but nor if because than as in on at of to for from with by
    into about i i'm i've i'll i'd we we're we've they they're he she very der die das den dem ein
    eine einen einem und oder aber dass im am zu zum zur mit von für de het een en van naar voor met
    le la les un une des du et ou à au aux dans pour avec sur que el los las una y o del al con por
    para il lo gli di della e che per os uma um do da em com
""")

Piece = tuple[str, float, float]  # text, start, end


@lru_cache(maxsize=2**14)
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


class Speech:
    """One speaker's unbroken words. Index i is the place before piece i.

    Every cue leaves `indent` columns for a name.
    """

    def __init__(self, words: Sequence[Word], indent: int, style: Style) -> None:
        self.indent, self.style = indent, style
        self.pieces = list(_pieces(words, style.cue_width - indent * (style.cue_lines == 1)))
        self.edges = [0, *accumulate(width(text) for text, _, _ in self.pieces)]
        self.costs = [0.0, *(_break_cost(*pair) for pair in pairwise(self.pieces)), 0.0]

    def cut(self) -> Iterator[tuple[float, float, Callable[[str], tuple[str, ...]]]]:
        """Each cue's start and end, and what gives its lines after a label, which may be empty."""
        cuts, first = self._cheapest(), 0
        while first < len(self.pieces):
            last = cuts[first]
            end = max(end for _, _, end in self.pieces[first:last])
            yield self.pieces[first][1], end, partial(self._lines, first, last)
            first = last

    def _cheapest(self) -> list[int]:
        """Where the cue from each place ends, by dynamic programming from the end.

        Full cues and even ones are preferred, but less than cuts at punctuation.
        """
        count, edges, costs = len(self.pieces), self.edges, self.costs
        full = self.style.cue_lines * self.style.cue_width
        starts = [start for _, start, _ in self.pieces] + [inf]
        rest, cuts = [0.0] * (count + 1), [count] * count  # `rest` counts the cut at its place.
        for first in reversed(range(count)):
            best, edge = inf, edges[first]
            begun = starts[first] + (self.indent - edge) / READING_SPEED
            for last in range(self._reach(first), first, -1):
                if (cost := rest[last]) < best:
                    cost += 2 * (1 - (edges[last] - edge) / full) ** 2
                    if (short := begun + edges[last] / READING_SPEED - starts[last]) > 0:
                        cost += RUSH * short
                    if cost < best:
                        best, cuts[first] = cost, last
            rest[first] = best + CUE + costs[first]
        return cuts

    def _left(self, first: int) -> int:
        """The column at which a line from `first` begins: its leading space takes no room."""
        return self.edges[first] + (self.pieces[first][0][0] == " ")

    def _line_end(self, first: int, columns: int) -> int:
        """The end of the fullest line from `first`, at a place that parts no word if one can."""
        if first == len(self.pieces):
            return first
        last = place = bisect_right(self.edges, self._left(first) + columns, first + 1) - 1
        while place > first and self.costs[place] >= TITLE:
            place -= 1
        return place if place > first else last

    def _reach(self, first: int) -> int:
        """The end of the fullest cue from `first`."""
        style = self.style
        last = self._line_end(first, style.cue_width - self.indent)
        for _ in range(min(style.cue_lines - 1, len(self.pieces) - last)):
            last = self._line_end(last, style.cue_width)
        latest = self.pieces[first][1] + style.cue_duration
        while last > first and self.pieces[last - 1][2] > latest:
            last -= 1
        return max(last, first + 1)

    def _lines(self, first: int, last: int, label: str) -> tuple[str, ...]:
        """As few lines as hold the cue, as even as the places between words allow."""
        columns = self.style.cue_width
        ends = [self._line_end(first, columns - width(label))]
        while ends[-1] < last:
            ends.append(max(self._line_end(ends[-1], columns), ends[-1] + 1))
        ends[-1] = last
        starts = [first, *ends[:-1]]
        for line in reversed(range(1, len(starts))):
            indent = width(label) if line == 1 else 0
            place = self._line_break(starts[line - 1], starts[line], ends[line], indent)
            starts[line] = ends[line - 1] = place
        spans = zip(starts, ends, strict=True)
        top, *others = ("".join(p[0] for p in self.pieces[a:b]).strip() for a, b in spans)
        return (label + top).rstrip(), *others

    def _line_break(self, first: int, latest: int, last: int, indent: int) -> int:
        """The best place between two lines, the upper of which is full at `latest`."""

        def cost(middle: int) -> tuple[bool, float]:
            top = indent + max(self.edges[middle] - self._left(first), 0)
            bottom = self.edges[last] - self._left(middle)
            place = self.costs[middle] if middle > first else DANGLING + 1
            return bottom > self.style.cue_width, place + abs(top - bottom) / 6

        return min(range(first if indent else first + 1, latest + 1), key=cost)


def _pieces(words: Sequence[Word], columns: int) -> Iterator[Piece]:
    """The words in pieces that fit a line, and whose only white space is single, and leads."""
    spaced = False
    for word in words:
        parts = _parts(" " + word.text if spaced else word.text, columns)
        spaced = word.text[-1:].isspace()
        if len(parts) == 1:
            yield parts[0], word.start, word.end
            continue
        for index, part in enumerate(parts):
            step = (word.end - word.start) / len(parts)
            yield part, word.start + index * step, word.start + (index + 1) * step


@lru_cache(maxsize=2**14)
def _parts(text: str, columns: int) -> tuple[str, ...]:
    parts: list[str] = []
    for part in re.findall(" ?[^ ]+", " " * text[:1].isspace() + one_line(text)):
        parts += [part] if width(part.strip()) <= columns else split_by_width(part, 4)
    return tuple(parts)


def _break_cost(before: Piece, after: Piece) -> float:
    spaced = after[0][0] == " "
    if not spaced and (
        continues(before[0], after[0])
        or NEVER_FIRST.match(after[0])
        or NEVER_LAST.match(before[0][-1])
    ):
        return INSIDE_WORD
    cost = _cost_after(before[0], spaced)
    return cost if cost <= CLAUSE else cost - 5 * min(max(after[1] - before[2], 0.0), 0.6)


@lru_cache(maxsize=2**14)
def _cost_after(text: str, spaced: bool) -> float:
    if ends_sentence(text):
        return SENTENCE
    if is_abbreviation(text):
        return TITLE + 3  # No pause brings it below TITLE.
    # Thai has no full stop: its spaces end clauses.
    if ends_clause(text) or (spaced and "ก" <= text[-1] <= "๛"):
        return SPACE if text.strip(" ,").lower() in LEANING else CLAUSE
    if not spaced:
        return UNSPACED
    return DANGLING if text.strip().lower().replace("’", "'") in LEANING else SPACE
