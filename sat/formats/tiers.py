"""What ELAN's and Praat's tiers share: intervals that have a length and never overlap."""

from collections.abc import Iterable

from sat.layout.passages import shown_name

Interval = tuple[float, float, str]
SHORTEST = 0.001  # Both programs drop an interval of no length.


def apart(spans: Iterable[Interval]) -> list[Interval]:
    """The spans in order, each pushed on just enough to have a length and follow the last."""
    found, last = [], 0.0
    for start, end, text in sorted(spans, key=lambda span: span[0]):
        start = max(start, last)
        last = round(max(end, start + SHORTEST), 3)
        found.append((start, last, text))
    return found


def joined(spans: Iterable[Interval]) -> list[Interval]:
    """Likewise, but a span that lies mostly inside the one before it joins that one."""
    groups: list[list[Interval]] = []
    reached = 0.0
    for span in sorted(spans, key=lambda span: span[0]):
        if not groups or (span[0] + span[1]) / 2 >= reached:
            groups.append([])
        groups[-1].append(span)
        reached = max(reached, span[1])
    return apart(
        (group[0][0], max(end for _, end, _ in group), " ".join(text for *_, text in group).strip())
        for group in groups
    )


def tier_names(speakers: Iterable[str | None]) -> dict[str | None, str]:
    """Distinct names, even for `1` beside `Speaker 1`."""
    names: dict[str | None, str] = {}
    for speaker in speakers:
        name = shown_name(speaker) or "_"
        while name in names.values():
            name += "_"
        names[speaker] = name
    return names
