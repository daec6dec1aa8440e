"""A recording's words: choose the language, recognise the speech, then make the later passes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from statistics import mode

import numpy as np

from kaldi_stage.intervals import merge_intervals, middle
from kaldi_stage.types import Floats, Runner, Samples, run_in_turn
from sat import progress
from sat.text.languages import MULTI
from sat.transcript import Run, Transcript, Turn, Word
from sat.words import careful, multilingual, overlap, second_pass
from sat.words.choice import Recognisers
from sat.words.chunks import Chunk, Region, find_regions, pack
from sat.words.confidence import calibrated
from sat.words.detection import Vote, main_language
from sat.words.hearing import hear
from sat.words.joining import join
from sat.words.numbers import uniform_numbers
from sat.words.recogniser import Recogniser, Request
from sat.words.sentences import mend_joins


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
    votes: list[Vote] = []
    spoken: dict[str, list[Region]] = {}
    if language == MULTI:
        regions = find_regions(samples, multilingual.cut_at_turns(speech, turns()))
        spoken = multilingual.regions_by_language(samples, regions, turns(), recognisers, run)
    elif regions := find_regions(samples, speech):
        if not language:
            detected, votes = main_language(samples, regions, recognisers, run, translate)
        spoken = {language or detected: regions}
    scored, words, models = [], [], dict[str, str]()
    for code, own in spoken.items():
        request = Request(code, vocabulary, translate and code != "en")
        found, used = _recognise(samples, own, turns, recognisers, request, run)
        scored += found  # with the recogniser's own scores
        words += calibrated(found, used[0].family)
        models |= {recogniser.family: recogniser.name for recogniser in used}
        if unused := used[0].unused_terms(vocabulary):
            progress.notice(
                f"{name}: Whisper has no room for the vocabulary from {unused[:30]!r} on"
            )
    words.sort(key=lambda word: (word.start, word.end))
    if words and language != MULTI:
        votes += multilingual.check_doubtful_pieces(
            samples, speech, scored, turns(), recognisers, run
        )
        if others := multilingual.other_languages(words, votes):
            progress.notice(f"{name}: {others}; --language multi gives each turn its own language")
    return replace(_with_language(words, language, translate), run=Run(models))


def _with_language(words: Sequence[Word], language: str | None, translate: bool) -> Transcript:
    """Words keep their own languages only where these may differ."""
    plain = tuple(replace(word, language=None) for word in words)
    if translate and (foreign := [word.language for word in words if word.language != "en"]):
        return Transcript(plain, language="en", translated_from=mode(foreign))
    main = mode(word.language for word in words) if words else None
    if language == MULTI:
        return Transcript(tuple(words), language=main)
    return Transcript(plain, language=language or main)


def _recognise(
    samples: Samples,
    regions: Sequence[Region],
    turns: Callable[[], Sequence[Turn]],
    recognisers: Recognisers,
    request: Request,
    run: Runner,
) -> tuple[list[Word], list[Recogniser]]:
    """The words of one language, after all passes, and the recognisers that gave them."""
    recogniser = recognisers.for_language(request.language, request.translate)
    windows = pack(regions, recogniser.longest_clip)
    first = _first_pass(samples, windows, recogniser, request, run)
    words, used = [word for own in first for word in own], [recogniser]
    if not recogniser.follows_speakers:
        words = _second_pass(samples, words, regions, turns(), recogniser, request, run)
    words = mend_joins(words, [window.regions[0].start for window in windows], turns())
    if recogniser.follows_speakers:
        words = overlap.recognise(samples, words, regions, turns(), recogniser, request, run)
    if recognisers.is_checked(recogniser) and (runs := careful.doubtful_phrases(words, turns())):
        used.append(recognisers.checker)
        words = _check(samples, words, runs, recognisers.checker, request, run)
    return uniform_numbers(words), used


def _first_pass(
    samples: Samples,
    windows: Sequence[Chunk],
    recogniser: Recogniser,
    request: Request,
    run: Runner,
) -> list[list[Word]]:
    """Each region's words. A window that seems to have lost a first word is widened and redone."""
    regions = [region for window in windows for region in window.regions]
    heard = hear(samples, windows, recogniser, request, run)
    if recogniser.pads_clips:  # A window of Whisper's costs too much, and may have no room left.
        return heard
    wider = second_pass.cut_openings(regions, heard)
    cut = [window.regions for window in windows if wider.keys() & window.regions]
    widened = [Chunk(tuple(wider.get(region, region) for region in own)) for own in cut]
    again = hear(samples, widened, recogniser, request, run, "rechecking")
    redone = dict(zip(chain(*cut), again, strict=True))
    return [redone.get(region, words) for region, words in zip(regions, heard, strict=True)]


def _second_pass(
    samples: Samples,
    words: Sequence[Word],
    regions: Sequence[Region],
    turns: Sequence[Turn],
    recogniser: Recogniser,
    request: Request,
    run: Runner,
) -> list[Word]:
    if request.translate:  # Two translations of one phrase differ, so they can't be joined.
        middles = sorted(map(middle, words))
        empty = [r for r in regions if bisect_left(middles, r.start) == bisect_left(middles, r.end)]
        passages = [second_pass.Passage(region, None) for region in empty]
    else:
        passages = second_pass.choose(samples, regions, words, turns)
    chunks = pack([passage.region for passage in passages], recogniser.longest_clip)
    second = hear(samples, chunks, recogniser, replace(request, again=True), run, "rechecking")
    return join(words, list(zip(passages, second, strict=True)), turns)


def _check(
    samples: Samples,
    words: Sequence[Word],
    runs: Sequence[slice],
    checker: Recogniser,
    request: Request,
    run: Runner,
) -> list[Word]:
    """The words, with these runs of them revised by a second recogniser."""
    spans = [careful.span_of(words[own]) for own in runs]
    regions = find_regions(samples, np.array(merge_intervals(spans)))
    heard = hear(samples, pack(regions, checker.longest_clip), checker, request, run, "verifying")
    theirs: list[list[Word]] = [[] for _ in runs]
    for word in (word for own in heard for word in own):
        theirs[max(0, bisect_right(spans, middle(word), key=lambda span: span[0]) - 1)].append(word)
    revised = list(words)
    for own, second in reversed(list(zip(runs, theirs, strict=True))):
        revised[own] = careful.revise(words[own], second)
    return revised
