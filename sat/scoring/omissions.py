"""What is left out of both sides before they are scored: fillers, and ignored stretches."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from kaldi_stage.intervals import merge_intervals
from sat.scoring.annotations import Annotation, Regions
from sat.text.fillers import is_filler


def without_fillers(side: Annotation, language: str) -> Annotation:
    if side.text is None:
        return side
    said = ((w for w in text.split() if not is_filler(w, language)) for text in side.text[0])
    return replace(side, text=([" ".join(words) for words in said], side.text[1]))


def without_stretches(side: Annotation, ignored: Regions) -> Annotation:
    """As in sclite, a word goes if its middle is in one of them."""
    if side.text is None or side.spans is None:
        return side
    edges = [edge for span in merge_intervals(ignored) for edge in span]
    kept = [
        (words, speaker, part)
        for text, speaker, span in zip(*side.text, side.spans, strict=True)
        for words, part in _outside(text, *span, edges)
    ]
    said = [words for words, _, _ in kept], [speaker for _, speaker, _ in kept]
    return replace(side, text=said, spans=[span for _, _, span in kept])


def remaining(regions: Regions, ignored: Regions) -> Regions:
    edges = [edge for span in merge_intervals(ignored) for edge in span]
    between = list(zip([0.0, *edges[1::2]], [*edges[::2], float("inf")], strict=True))
    parts = ((max(a, c), min(b, d)) for a, b in regions for c, d in between)
    return [(start, end) for start, end in parts if start < end]


def _outside(
    text: str, start: float, end: float, edges: Sequence[float]
) -> Iterator[tuple[str, tuple[float, float]]]:
    """A segment, or those of its words that stay. They share its time by their characters."""
    before = bisect_right(edges, start)
    if before % 2 == 0 and before == bisect_right(edges, end):
        yield text, (start, end)
        return
    words = text.split()
    lengths = list(accumulate(map(len, words)))
    times = [start, *(start + (end - start) * length / lengths[-1] for length in lengths)]
    for word, first, last in zip(words, times, times[1:], strict=False):
        if bisect_right(edges, (first + last) / 2) % 2 == 0:
            yield word, (first, last)
