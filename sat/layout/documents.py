"""The paragraphs that documents and tables are made of."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from sat.layout.marks import marked
from sat.layout.passages import ends_paragraph, one_line, runs, shown_name
from sat.layout.readable import readable
from sat.layout.style import PLAIN, Style
from sat.text.direction import is_rtl
from sat.transcript import Paragraph, Transcript, Word


@dataclass(frozen=True, slots=True)
class Row:
    start: float
    end: float
    name: str
    text: str
    rtl: bool = False


def clean_paragraphs(transcript: Transcript, style: Style = PLAIN) -> list[Paragraph]:
    """A pause that fillers break up is no silence, so it doesn't end a paragraph."""
    start = attrgetter("start")
    said = sorted(transcript.words, key=start)

    def cut(first: Word, last: Word, word: Word) -> bool:
        if not ends_paragraph(first, last, word):
            return False
        pause = slice(*(bisect_left(said, time, key=start) for time in (last.end, word.start)))
        sounds = [last, *(each for each in said[pause] if each.speaker == word.speaker), word]
        return ends_paragraph(first, last, word, max(b.start - a.end for a, b in pairwise(sounds)))

    return list(runs(readable(transcript, style).words, cut))


def rows(transcript: Transcript, style: Style, *, marks: bool = False) -> list[Row]:
    """One for each paragraph; for each turn, where there are no words.

    With `marks`, the text shows the pauses and overlap that the style asks for.
    """
    if not transcript.words:
        return [Row(t.start, t.end, shown_name(t.speaker), "") for t in transcript.turns]
    paragraphs = clean_paragraphs(transcript, style)
    texts = marked(paragraphs, transcript.words, style) if marks else (p.text for p in paragraphs)
    found = []
    for each, text in zip(paragraphs, texts, strict=True):
        rtl = is_rtl(text, each.words[0].language or transcript.language)
        found.append(Row(each.start, each.end, shown_name(each.speaker), one_line(text), rtl))
    return found
