"""A recording's words: choose the language, decode the speech, then decode what got no words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from math import ceil

import numpy as np

from kaldi_stage.types import RATE, Floats, Runner, Samples, run_in_turn
from sat.errors import SatError
from sat.transcript import Turn, Word
from sat.words.chunks import Chunk, Region, find_regions, pack
from sat.words.decoding import Batch, Listener, unpack
from sat.words.detection import cut_at_turns, detect_language, regions_by_language
from sat.words.engines import Engine
from sat.words.guards import merge, missed_speech
from sat.words.languages import MULTI, check_language


@dataclass(frozen=True)
class Heard:
    words: tuple[Word, ...]
    language: str | None  # With `multi`, that of the most speech. None if nobody speaks.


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
    speech = _tidy(speech, len(samples) / RATE)
    if not len(speech):
        return Heard((), None if language == MULTI else language)
    if language != MULTI:
        regions = find_regions(samples, speech)
        language = language or detect_language(listener, regions, run)
        return Heard(tuple(_decode(listener, {language: regions}, run, vocabulary)), language)
    regions = find_regions(samples, cut_at_turns(speech, turns))
    spoken = regions_by_language(listener, regions, turns, run)
    main = max(spoken, key=lambda code: sum(region.seconds for region in spoken[code]))
    return Heard(tuple(_decode(listener, spoken, run, vocabulary, label=True)), main)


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


def _decode(
    listener: Listener,
    spoken: Mapping[str, Sequence[Region]],
    run: Runner,
    vocabulary: str,
    label: bool = False,
) -> list[Word]:
    """Decode each language's regions, then give those left without words a second hearing."""
    words: dict[str, list[Word]] = {language: [] for language in spoken}
    for stage, again in (("transcribing", False), ("rechecking", True)):
        batches = [
            Batch(group, language, vocabulary, again)
            for language, regions in spoken.items()
            for group in _groups(
                pack(missed_speech(regions, words[language]) if again else regions),
                listener.engine.batch_size,
            )
        ]
        new: dict[str, list[Word]] = {language: [] for language in spoken}
        for batch, stored in zip(batches, run(stage, listener.words, batches), strict=True):
            new[batch.language] += unpack(stored, batch.language if label else None)
        words = {language: merge(words[language], new[language]) for language in spoken}
    return sorted(chain(*words.values()), key=lambda word: (word.start, word.end))


def _groups(chunks: Sequence[Chunk], most: int) -> list[tuple[Chunk, ...]]:
    """An even number of groups of even size, so that two workers finish together."""
    count = min(len(chunks), 2 * ceil(len(chunks) / most / 2))
    edges = np.linspace(0, len(chunks), count + 1).round().astype(int)
    return [tuple(chunks[first:stop]) for first, stop in pairwise(edges)]
