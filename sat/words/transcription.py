"""A recording's words: choose the language, decode the speech, then decode what got no words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from math import ceil

import numpy as np

from kaldi_stage.types import RATE, Floats, Runner, Samples, run_in_turn
from sat.errors import SatError
from sat.transcript import Turn, Word
from sat.words.chunks import Chunk, Region, find_regions, pack
from sat.words.decoding import Batch, Listener, unpack
from sat.words.engines import Engine
from sat.words.languages import MULTI, check_language

LANGUAGE_CHUNKS = 4


@dataclass(frozen=True)
class Heard:
    words: tuple[Word, ...]
    language: str | None  # With `multi`, that of the most words. None if nobody speaks.


def transcribe_speech(
    samples: Samples,
    speech: Floats,
    engine: Engine,
    run: Runner = run_in_turn,
    *,
    language: str | None = None,
    vocabulary: str = "",
    turns: Sequence[Turn] = (),
) -> Heard:
    """The words in `speech`, which is [n, 2] seconds. Only `multi` reads the turns."""
    language = _spoken_by(engine, check_language(language))
    listener = Listener(samples, engine)
    regions = find_regions(samples, _tidy(speech, len(samples) / RATE))
    if not regions:
        return Heard((), None if language == MULTI else language)
    if language in (None, MULTI):
        language = _detect(listener, pack(regions), run)
    words = _decode(listener, regions, run, language, vocabulary)
    return Heard(tuple(words), language)


def _spoken_by(engine: Engine, language: str | None) -> str | None:
    known = engine.tokens.languages
    if language not in (None, MULTI, *known):
        raise SatError(f"{engine.name}: this model can't transcribe the language {language}")
    return language if engine.tokens.multilingual else known[0]


def _tidy(speech: Floats, duration: float) -> Floats:
    """In order, inside the recording, and joined where they overlap."""
    spans: list[list[float]] = []
    for start, end in sorted(np.clip(speech, 0, duration).reshape(-1, 2).tolist()):
        if spans and start < spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        elif end > start:
            spans.append([start, end])
    return np.reshape(spans, (-1, 2))


def _detect(listener: Listener, chunks: Sequence[Chunk], run: Runner) -> str:
    """A vote of chunks from all over the recording: an opening jingle or greeting can't win."""
    picks = ((np.arange(LANGUAGE_CHUNKS) + 0.5) * len(chunks) / LANGUAGE_CHUNKS).astype(int)
    voters = [chunks[i] for i in np.unique(picks)]
    chances = list(run("detecting language", partial(listener.languages, keep=True), voters))
    votes = np.array([chunk.seconds for chunk in voters]) @ np.array(chances)
    return listener.engine.tokens.languages[votes.argmax()]


def _decode(
    listener: Listener, regions: list[Region], run: Runner, language: str, vocabulary: str
) -> list[Word]:
    def hear(stage: str, regions: list[Region]) -> list[Word]:
        groups = _groups(pack(regions), 4)
        batches = [Batch(group, language, vocabulary) for group in groups]
        return [word for stored in run(stage, listener.words, batches) for word in unpack(stored)]

    return hear("transcribing", regions)


def _groups(chunks: Sequence[Chunk], most: int) -> list[tuple[Chunk, ...]]:
    """An even number of groups of even size, so that two workers finish together."""
    count = min(len(chunks), 2 * ceil(len(chunks) / most / 2))
    edges = np.linspace(0, len(chunks), count + 1).round().astype(int)
    return [tuple(chunks[first:stop]) for first, stop in pairwise(edges)]
