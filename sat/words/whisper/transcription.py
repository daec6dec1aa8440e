"""A recording's words: choose the language, decode the speech, then decode what got no words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil
from statistics import mode
from typing import Any

import numpy as np

from kaldi_stage.types import Floats, Runner, Samples, run_in_turn
from sat.errors import SatError
from sat.languages import MULTI, check_language
from sat.transcript import Transcript, Turn, Word
from sat.words.chunks import Chunk, Region, find_regions, pack
from sat.words.whisper.decoding import Batch, Decoder, unpack
from sat.words.whisper.detection import cut_at_turns, detect_language, regions_by_language
from sat.words.whisper.engines import Engine
from sat.words.whisper.guards import missed_speech


class Whisper:
    """The `Recogniser` that an engine makes."""

    def __init__(self, engine: Engine) -> None:
        self.name, self.key, self.languages = engine.name, engine.key, engine.tokens.languages
        self._engine = engine

    def recognise(self, samples: Samples, speech: Floats, run: Runner, **how: Any) -> Transcript:
        return transcribe_speech(samples, speech, self._engine, run, **how)


def transcribe_speech(
    samples: Samples,
    speech: Floats,
    engine: Engine,
    run: Runner = run_in_turn,
    *,
    language: str | None = None,
    vocabulary: str = "",
    turns: Sequence[Turn] = (),
) -> Transcript:
    """The words in `speech`, which is [n, 2] seconds. Only `multi` reads the turns."""
    language = _spoken_by(engine, check_language(language))
    decoder = Decoder(samples, engine)
    if language == MULTI:
        regions = find_regions(samples, cut_at_turns(speech, turns))
        spoken = regions_by_language(decoder, regions, turns, run)
    else:
        regions = find_regions(samples, speech)
        spoken = {language or detect_language(decoder, regions, run): regions} if regions else {}
    words = _decode(decoder, spoken, run, vocabulary)
    if language != MULTI:
        bare = tuple(replace(word, language=None) for word in words)
        return Transcript(bare, language=language or _main(words))
    return Transcript(tuple(words), language=_main(words))


def _spoken_by(engine: Engine, language: str | None) -> str | None:
    known = engine.tokens.languages
    if language not in (None, MULTI, *known):
        raise SatError(f"{engine.name}: this model can't transcribe the language {language}")
    return language if engine.tokens.multilingual else known[0]


def _decode(
    decoder: Decoder, spoken: Mapping[str, Sequence[Region]], run: Runner, vocabulary: str
) -> list[Word]:
    """Decode each language's regions, then give those left without words a second hearing."""

    def hear(stage: str, wanted: Mapping[str, Sequence[Region]], again: bool) -> list[Word]:
        batches = [
            Batch(group, language, vocabulary, again)
            for language, regions in wanted.items()
            for group in _groups(pack(regions), decoder.engine.batch_size)
        ]
        results = run(stage, decoder.words, batches) if batches else ()
        return _in_order(word for stored in results for word in unpack(stored))

    words = hear("transcribing", spoken, again=False)
    missed = {language: missed_speech(regions, words) for language, regions in spoken.items()}
    return _in_order(words + hear("rechecking", missed, again=True))


def _in_order(words: Iterable[Word]) -> list[Word]:
    return sorted(words, key=lambda word: (word.start, word.end))


def _main(words: Sequence[Word]) -> str | None:
    return mode(word.language for word in words) if words else None


def _groups(chunks: Sequence[Chunk], most: int) -> list[tuple[Chunk, ...]]:
    """An even number of groups of even size, so that two workers finish together."""
    count = min(len(chunks), 2 * ceil(len(chunks) / most / 2))
    edges = np.linspace(0, len(chunks), count + 1).round().astype(int)
    return [tuple(chunks[first:stop]) for first, stop in pairwise(edges)]
