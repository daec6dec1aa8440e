"""Running a recogniser over chunks, in batches whose results can be stored."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np
from numpy.typing import NDArray

from kaldi_stage.types import Runner, Samples, run_in_turn
from sat.transcript import Word
from sat.words.chunks import Chunk
from sat.words.placing import place
from sat.words.recogniser import Recogniser, Request


@dataclass(frozen=True)
class Batch:
    """Chunks that are heard in one call, and all that their words depend on."""

    chunks: tuple[Chunk, ...]
    request: Request
    model: str


def hear(
    samples: Samples,
    chunks: Sequence[Chunk],
    recogniser: Recogniser,
    request: Request,
    run: Runner = run_in_turn,
    stage: str = "transcribing",
) -> list[list[Word]]:
    """The words of each region of these chunks, on the recording's timeline."""
    groups = _groups(chunks, recogniser.batch_size)
    batches = [Batch(group, request, recogniser.key) for group in groups]
    return hear_batches(samples, batches, recogniser, run, stage)


def hear_batches(
    samples: Samples, batches: Sequence[Batch], recogniser: Recogniser, run: Runner, stage: str
) -> list[list[Word]]:
    """As `hear`, for batches that may each have their own request."""

    def work(batch: Batch) -> NDArray[np.uint8]:
        clips = [chunk.read(samples) for chunk in batch.chunks]
        found = recogniser.recognise(clips, batch.request)
        rows = [
            [(w.text, w.start, w.end, round(w.confidence or 0, 3)) for w in own] for own in found
        ]
        return np.frombuffer(json.dumps(rows).encode(), np.uint8)  # An array can be stored.

    results = run(stage, work, batches) if batches else ()
    return [
        own
        for batch, result in zip(batches, results, strict=True)
        for chunk, rows in zip(batch.chunks, json.loads(result.tobytes()), strict=True)
        for own in place(_words(rows, batch.request.language), chunk)
    ]


def _words(rows: Iterable[tuple[str, float, float, float]], language: str) -> list[Word]:
    return [Word(*row[:3], confidence=row[3], language=language) for row in rows]


def _groups(chunks: Sequence[Chunk], most: int) -> list[tuple[Chunk, ...]]:
    """An even number of groups of even size, so that two workers finish together."""
    count = min(len(chunks), 2 * ceil(len(chunks) / most / 2))
    edges = np.linspace(0, len(chunks), count + 1).round().astype(int)
    return [tuple(chunks[first:stop]) for first, stop in pairwise(edges)]
