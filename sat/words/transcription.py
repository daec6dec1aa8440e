"""A recording's words: choose the language, hear the speech, then hear again what was missed."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from kaldi_stage.types import Floats, Runner, Samples, run_in_turn
from sat import progress
from sat.text.languages import MULTI
from sat.transcript import Run, Transcript, Turn, Word
from sat.words import detection, second_pass
from sat.words.choice import Recognisers
from sat.words.chunks import Chunk, Region, find_regions, pack
from sat.words.joining import join
from sat.words.placing import place
from sat.words.recogniser import Recogniser, Request


@dataclass(frozen=True)
class Batch:
    """Chunks that are heard in one call, and all that their words depend on."""

    chunks: tuple[Chunk, ...]
    request: Request
    model: str


def transcribe_speech(
    samples: Samples,
    speech: Floats,
    recognisers: Recognisers,
    run: Runner = run_in_turn,
    *,
    language: str | None = None,
    translate: bool = False,
    vocabulary: str = "",
    turns: Callable[[], Sequence[Turn]] = tuple,
    name: str = "audio",
) -> Transcript:
    """The words in `speech`, which is [n, 2] disjoint seconds, and their main language.

    `turns` is called as late as can be, so the speakers may still be on their way. A word that
    only one speaker's turn gave has that speaker. `name` is the recording's, for notices.
    """
    if language == MULTI:
        regions = find_regions(samples, detection.cut_at_turns(speech, turns()))
        spoken = detection.regions_by_language(samples, regions, turns(), recognisers, run)
    elif regions := find_regions(samples, speech):
        code = language or detection.main_language(samples, regions, recognisers, run, translate)
        spoken = {code: regions}
    else:
        spoken = {}
    words, models = [], {}
    for code, own in spoken.items():
        recogniser = recognisers.for_language(code, translate)
        request = Request(code, vocabulary, translate and code != "en")
        models[recogniser.family] = recogniser.name
        if unused := recogniser.unused_terms(vocabulary):
            progress.notice(
                f"{name}: Whisper has no room for the vocabulary from {unused[:30]!r} on"
            )
        words += _hear_twice(samples, own, turns, recogniser, request, run)
    words.sort(key=lambda word: (word.start, word.end))
    main = mode(word.language for word in words) if words else None
    foreign = [word.language for word in words if word.language != "en"]
    if language != MULTI:
        if main and (
            others := detection.other_languages(samples, speech, words, turns(), recognisers, run)
        ):
            progress.notice(f"{name}: {others}; --language multi gives each turn its own language")
        words, main = [replace(word, language=None) for word in words], language or main
    if translate and foreign:
        english = tuple(replace(word, language=None) for word in words)
        return Transcript(english, language="en", run=Run(models), translated_from=mode(foreign))
    return Transcript(tuple(words), language=main, run=Run(models))


def _hear_twice(
    samples: Samples,
    regions: Sequence[Region],
    turns: Callable[[], Sequence[Turn]],
    recogniser: Recogniser,
    request: Request,
    run: Runner,
) -> list[Word]:
    chunks = pack(regions, recogniser.longest_clip)
    first = hear(samples, chunks, recogniser, request, run, "transcribing")
    words = [word for own in first for word in own]
    passages = second_pass.choose(samples, regions, words, turns(), not recogniser.pads_clips)
    wanted = [passage.region for passage in passages]
    chunks = (
        pack(wanted, recogniser.longest_clip)
        if recogniser.pads_clips
        else [Chunk((r,)) for r in wanted]
    )
    second = hear(samples, chunks, recogniser, replace(request, again=True), run, "rechecking")
    return join(words, list(zip(passages, second, strict=True)), turns())


def hear(
    samples: Samples,
    chunks: Sequence[Chunk],
    recogniser: Recogniser,
    request: Request,
    run: Runner = run_in_turn,
    stage: str = "transcribing",
) -> list[list[Word]]:
    """The words of each region of these chunks, on the recording's timeline."""

    def work(batch: Batch) -> NDArray[np.uint8]:
        found = recogniser.recognise([chunk.read(samples) for chunk in batch.chunks], request)
        rows = [
            [(w.text, w.start, w.end, round(w.confidence or 0, 3)) for w in own] for own in found
        ]
        return np.frombuffer(json.dumps(rows).encode(), np.uint8)  # An array can be stored.

    groups = _groups(chunks, recogniser.batch_size)
    results = (
        run(stage, work, [Batch(g, request, recogniser.key) for g in groups]) if chunks else ()
    )
    clips = [
        _words(rows, request.language) for each in results for rows in json.loads(each.tobytes())
    ]
    return [own for words, chunk in zip(clips, chunks, strict=True) for own in place(words, chunk)]


def _words(rows: Iterable[tuple[str, float, float, float]], language: str) -> list[Word]:
    return [Word(*row[:3], confidence=row[3], language=language) for row in rows]


def _groups(chunks: Sequence[Chunk], most: int) -> list[tuple[Chunk, ...]]:
    """An even number of groups of even size, so that two workers finish together."""
    count = min(len(chunks), 2 * ceil(len(chunks) / most / 2))
    edges = np.linspace(0, len(chunks), count + 1).round().astype(int)
    return [tuple(chunks[first:stop]) for first, stop in pairwise(edges)]
