"""Overlapped speech, recognised once for each speaker by a model that is told whose turn it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil

import numpy as np

from kaldi_stage.intervals import Span, at_least, intersect, merge_intervals, overlapping
from kaldi_stage.types import RATE, Runner, Samples
from sat.transcript import Turn, Word, spans_by_speaker
from sat.words.chunks import Chunk, Region
from sat.words.hearing import Batch, hear_batches
from sat.words.overlap_joining import Heard, join
from sat.words.recogniser import Recogniser, Request, Target

SHORTEST = 0.4  # seconds; a shorter overlap neither starts nor lengthens a clip
LEAST_IN_CLIP = 1.0  # seconds of overlap; less seldom hides more than a "yeah"
CONTEXT = 2.0  # seconds on each side, in which the model hears each voice alone
LONGEST = 16.0  # seconds of a clip


@dataclass(frozen=True)
class Passage:
    """A clip in which one speaker is followed."""

    speaker: str
    clip: Span
    overlapped: list[Span]  # where the speaker talks at the same time as another
    target: Target


def recognise(
    samples: Samples,
    words: Sequence[Word],
    regions: Sequence[Region],
    turns: Sequence[Turn],
    recogniser: Recogniser,
    request: Request,
    run: Runner,
) -> list[Word]:
    """`words`, with each speaker's own wherever turns overlap within `regions`."""
    speech = merge_intervals((region.start, region.end) for region in regions)
    passages = list(choose(turns, speech, len(samples) / RATE))
    batches = [
        Batch((Chunk((Region(*p.clip, 0, 0),)),), replace(request, target=p.target), recogniser.key)
        for p in passages
    ]
    found = hear_batches(samples, batches, recogniser, run, "rechecking")
    pairs = zip(passages, found, strict=True)
    return join(words, [Heard(p.speaker, p.overlapped, own) for p, own in pairs])


def choose(turns: Sequence[Turn], speech: Sequence[Span], duration: float) -> Iterator[Passage]:
    """Each speaker's part in the overlaps that lie within `speech`."""
    spoken = spans_by_speaker(turns)
    crowded = intersect(overlapping(span for own in spoken.values() for span in own), speech)
    for speaker, own in spoken.items():
        others = merge_intervals((t.start, t.end) for t in turns if t.speaker != speaker)
        for overlapped in _groups(intersect(own, crowded)):
            clip = max(0, overlapped[0][0] - CONTEXT), min(duration, overlapped[-1][1] + CONTEXT)
            target = Target(_within(own, clip), _within(others, clip))
            yield Passage(speaker, clip, overlapped, target)


def _groups(spans: Sequence[Span]) -> Iterator[list[Span]]:
    """Spans that are near enough to share their context, cut to fit in a clip."""
    for start, end in merge_intervals(at_least(spans, SHORTEST), 2 * CONTEXT):
        parts = ceil((end - start) / (LONGEST - 2 * CONTEXT))
        for part in pairwise(np.linspace(start, end, parts + 1).tolist()):
            group = intersect([part], spans)
            if sum(end - start for start, end in group) >= LEAST_IN_CLIP:
                yield group


def _within(spans: Sequence[Span], clip: Span) -> tuple[Span, ...]:
    """Timed from the clip's start."""
    return tuple((start - clip[0], end - clip[0]) for start, end in intersect([clip], spans))
