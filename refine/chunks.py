"""Cutting a transcript into prompts, and joining their answers."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from refine import prompts

MAX_SPEAKERS = 10  # DiarizationLM's tags stop there.
# A chunk ends at a turn, which is just where a tag may be misplaced. So the next one starts this
# many words earlier and sees both sides.
OVERLAP = 10


def split(
    words: Sequence[str], speakers: Sequence[int], fits: Callable[[str], bool]
) -> Iterator[slice]:
    """Overlapping chunks that cover the words. Each is one word, or has a body that `fits`."""
    start = 0
    while start < len(words):
        stop = _furthest_stop(words, speakers, start, fits)
        if stop == len(words):
            yield slice(start, stop)
            return
        second_half = range(stop, (start + stop) // 2, -1)
        stop = next((at for at in second_half if speakers[at] != speakers[at - 1]), stop)
        yield slice(start, stop)
        start = stop - min(OVERLAP, (stop - start) // 3)


def _furthest_stop(
    words: Sequence[str], speakers: Sequence[int], start: int, fits: Callable[[str], bool]
) -> int:
    def too_long(stop: int) -> bool:
        present = speakers[start:stop]
        return len(set(present)) > MAX_SPEAKERS or not fits(
            prompts.body(words[start:stop], present)
        )

    size = 64
    while start + size < len(words) and not too_long(start + size):
        size *= 2
    stops = range(start + 2, min(start + size, len(words)) + 1)
    return start + 1 + bisect_left(stops, True, key=too_long)


def extend(joined: list[int], start: int, answer: Sequence[int]) -> None:
    """Add a chunk's speakers, which begin at word `start`, to those of the chunks before it.

    The new chunk takes over at the word nearest the middle of the overlap on which both agree, so
    the join never makes a turn that neither proposed.
    """
    middle = (start + len(joined)) // 2
    agreed = [at for at in range(start, len(joined)) if joined[at] == answer[at - start]]
    handover = min(agreed, key=lambda at: abs(at - middle), default=middle)
    joined[handover:] = answer[handover - start :]
