"""Conversation analysts' marks: `(1.5)` for a silence, and `[brackets]` round overlapping talk."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from kaldi_stage.intervals import merge_intervals, overlapping
from sat.layout.passages import by_speaker, whole_words
from sat.layout.style import Style
from sat.transcript import Paragraph, Word

CLASH = 0.05  # seconds; words that share less are only loosely timed
GAP = 0.3  # Somebody who pauses for less than this is still talking.


def marked(paragraphs: Sequence[Paragraph], said: Sequence[Word], style: Style) -> Iterator[str]:
    """Each paragraph's text. `said` has the fillers too, as a filler is no silence."""
    if not style.mark_overlap and style.mark_pauses is None:
        yield from (paragraph.text for paragraph in paragraphs)
        return
    speeches = [whole_words(paragraph.words) for paragraph in paragraphs]
    shown = [word for speech in speeches for word in speech]
    pauses = _pauses(shown, said, style.mark_pauses) if style.mark_pauses else {}
    shared = _shared(shown) if style.mark_overlap else []
    for speech in speeches:
        text = ""
        stretches = groupby(speech, lambda word: _is_within(word, shared))
        for overlapped, words in stretches:
            for index, word in enumerate(words):
                bare = word.text.lstrip()
                text += pauses.pop(word.start, "") + word.text.removesuffix(bare)
                text += f"[{bare}" if overlapped and not index else bare
            text += "]" * overlapped
        yield text


def _pauses(shown: Sequence[Word], said: Sequence[Word], least: float) -> dict[float, str]:
    """The marks of the silences in which nobody speaks, by the start of the next word shown."""
    starts = sorted(word.start for word in shown)
    marks: dict[float, str] = {}
    for (_, begin), (end, _) in pairwise(merge_intervals((w.start, w.end) for w in said)):
        following = bisect_left(starts, end)
        if round(end - begin, 3) >= least and following < len(starts):
            marks[starts[following]] = f"{marks.get(starts[following], '')} ({end - begin:.1f}) "
    return marks


def _shared(words: Sequence[Word]) -> list[tuple[float, float]]:
    """The stretches in which two people or more are talking."""
    spans = (
        span
        for own in by_speaker(words).values()
        for span in merge_intervals(((word.start, word.end) for word in own), GAP)
    )
    return overlapping(spans, longer_than=CLASH)


def _is_within(word: Word, spans: Sequence[tuple[float, float]]) -> bool:
    first = bisect_right(spans, word.start, key=lambda span: span[1])
    last = bisect_right(spans, word.end, key=lambda span: span[0])
    least = min(CLASH, (word.end - word.start) / 2)
    return any(
        min(end, word.end) - max(start, word.start) >= least for start, end in spans[first:last]
    )
