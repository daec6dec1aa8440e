"""Which of a stored transcript's words a text leaves just as the export showed them."""

from collections.abc import Iterator, Sequence
from itertools import chain

from kaldi_stage.intervals import Span, intersect, merge_intervals, overlapping
from sat.aligning.matching import Matching
from sat.aligning.tokens import Heard
from sat.layout.marks import GAP
from sat.layout.passages import by_speaker
from sat.transcript import Transcript


def unchanged_tokens(
    matching: Matching, speakers: Sequence[str | None], stored: Transcript
) -> dict[int, Sequence[Heard]]:
    """The typed tokens that spell whole stored words. The first of a group has its heard tokens."""
    heard, typed, overlap = matching.heard, matching.typed, _overlap(stored)
    owner = {partner: index for index, partner in enumerate(matching.pairs) if partner is not None}

    def is_same(index: int, token: Heard) -> bool:
        texts = {typed[index].text.strip(), token.text.strip()}
        if len(texts) > 1 and intersect([(token.start, token.end + 1e-3)], overlap):
            texts = {text.replace("[", "").replace("]", "") for text in texts}
        return len(texts) == 1

    def is_as_stored(indices: Sequence[int], tokens: Sequence[Heard]) -> bool:
        own = dict.fromkeys(index for token in tokens for index in token.words)
        spelled = "".join(stored.words[index].text for index in own)
        return "".join(typed[index].text for index in indices).strip() == spelled.strip()

    found: dict[int, Sequence[Heard]] = {}
    for group in _whole_words(heard):
        indices, tokens = [owner[j] for j in group if j in owner], heard[group.start : group.stop]
        if len(indices) != len(group) or indices[-1] - indices[0] != len(group) - 1:
            continue
        same = all(map(is_same, indices, tokens)) or is_as_stored(indices, tokens)
        if same and len({speakers[index] for index in indices}) == 1:
            found |= dict.fromkeys(indices, ()) | {indices[0]: tokens}
    return found


def _overlap(stored: Transcript) -> list[Span]:
    """Where `--mark-overlap` may have put brackets, which are no correction."""
    speeches = by_speaker(stored.words).values()
    talk = (merge_intervals(((word.start, word.end) for word in own), GAP) for own in speeches)
    return merge_intervals((start - GAP, end + GAP) for start, end in overlapping(chain(*talk)))


def _whole_words(heard: Sequence[Heard]) -> Iterator[range]:
    """Runs of tokens that hold whole stored words: a Chinese word of two letters is two tokens."""
    first = 0
    for stop in range(1, len(heard) + 1):
        if stop == len(heard) or heard[stop].words[0] != heard[stop - 1].words[-1]:
            yield range(first, stop)
            first = stop
