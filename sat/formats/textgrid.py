"""Praat's TextGrid, in its long text form: a tier of turns and one of words for each speaker."""

from bisect import bisect_right
from collections.abc import Iterator
from math import inf

from sat.formats.tiers import SHORTEST, Interval, apart, joined, tier_names
from sat.layout.order import in_reading_order
from sat.layout.passages import at_pauses, by_speaker, one_line, runs, whole_words
from sat.transcript import Transcript, Word, spans_by_speaker

NEAR = 0.5  # seconds between a word and a turn that holds it
NO_WORDS = "…"  # A turn needs some text, or it would pass for silence.


def dumps(transcript: Transcript) -> str:
    tiers = list(_tiers(transcript)) or [("speech", [])]
    end = max(SHORTEST, transcript.duration, *(spans[-1][1] for _, spans in tiers if spans))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [
        "xmin = 0",
        f"xmax = {end:.3f}",
        "tiers? <exists>",
        f"size = {len(tiers)}",
        "item []:",
    ]
    for number, (name, spans) in enumerate(tiers, 1):
        lines.append(f"    item [{number}]:")
        lines += [" " * 8 + line for line in _tier_lines(name, list(_filled(spans, end)), end)]
    return "\n".join(lines) + "\n"


def _tiers(transcript: Transcript) -> Iterator[tuple[str, list[Interval]]]:
    turns, said = spans_by_speaker(transcript.turns), by_speaker(in_reading_order(transcript.words))
    for speaker, name in tier_names(dict.fromkeys([*transcript.speakers, *said])).items():
        words, spans = said.get(speaker, []), turns.get(speaker or "", [])
        yield name, joined(_turns(spans, words, NO_WORDS if transcript.words else name))
        if words:
            yield f"{name} words", apart((w.start, w.end, one_line(w.text)) for w in words)


def _turns(spans: list[tuple[float, float]], words: list[Word], empty: str) -> Iterator[Interval]:
    """One speaker's turns, each with the words nearest to it. Words near none make their own."""
    held: list[list[Word]] = [[] for _ in spans]
    strays: list[Word] = []
    for word in whole_words(words):
        after = bisect_right(spans, (word.start + word.end) / 2, key=lambda span: span[0])
        near = range(max(after - 1, 0), min(after + 1, len(spans)))
        gaps = ((max(spans[i][0] - word.end, word.start - spans[i][1]), i) for i in near)
        gap, nearest = min(gaps, default=(inf, 0))
        (held[nearest] if gap <= NEAR else strays).append(word)
    for span, own in zip(spans, held, strict=True):
        yield *span, one_line("".join(word.text for word in own)) or empty
    for line in runs(strays, at_pauses(NEAR)):
        yield line.start, line.end, one_line(line.text)


def _filled(spans: list[Interval], until: float) -> Iterator[Interval]:
    """A tier has no gaps: silence is an interval with no text."""
    last = 0.0
    for start, end, text in spans:
        if start > last:
            yield last, start, ""
        yield start, end, text
        last = end
    if until > last:
        yield last, until, ""


def _tier_lines(name: str, spans: list[Interval], until: float) -> Iterator[str]:
    yield from ('class = "IntervalTier"', f"name = {_quoted(name)}", "xmin = 0")
    yield from (f"xmax = {until:.3f}", f"intervals: size = {len(spans)}")
    for number, (start, end, text) in enumerate(spans, 1):
        yield f"intervals [{number}]:"
        yield from (
            f"    xmin = {start:.3f}",
            f"    xmax = {end:.3f}",
            f"    text = {_quoted(text)}",
        )


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
