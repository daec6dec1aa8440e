"""Praat's TextGrid, in its long text form: a tier of turns and one of words for each speaker."""

from collections.abc import Iterable, Iterator

from sat.formats.passages import one_line, shown_name
from sat.transcript import Transcript, merge_turns

Interval = tuple[float, float, str]
SHORTEST = 0.001  # Praat drops an interval of no length.


def textgrid(transcript: Transcript) -> str:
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
    turns = merge_turns(transcript.turns)
    for speaker in (*transcript.speakers, None):
        name = shown_name(speaker)
        if speaker is not None:
            yield name, _apart((t.start, t.end, name) for t in turns if t.speaker == speaker)
        words = [
            (w.start, w.end, one_line(w.text)) for w in transcript.words if w.speaker == speaker
        ]
        if words:
            yield f"{name} words", _apart(words)


def _apart(spans: Iterable[Interval]) -> list[Interval]:
    """The spans in order, each pushed on just enough to have a length and follow the last."""
    apart, last = [], 0.0
    for start, end, text in sorted(spans, key=lambda span: span[0]):
        start = max(start, last)
        last = round(max(end, start + SHORTEST), 3)
        apart.append((start, last, text))
    return apart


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
