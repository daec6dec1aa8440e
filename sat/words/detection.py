"""Which language is spoken: in the whole recording, or in each turn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby, pairwise

import numpy as np

from kaldi_stage.types import Floats, Runner, Samples
from sat.text.languages import language_name
from sat.transcript import Turn, Word
from sat.words.choice import Recognisers
from sat.words.chunks import Chunk, Region, find_regions, pack
from sat.words.whisper.recogniser import Whisper

STAGE = "detecting language"
VOTERS = 4
SHORTEST_PART = 0.4  # seconds; a region is not cut closer than this to its edge
TELLING_SECONDS = 2.0  # Less speech than this says little about its language.
LONGEST_PIECE = 13.0  # No region is longer. Whisper is asked about its first ten seconds.
CLEAR_SECONDS = 6.0  # A piece this long counts in full against its speaker's habit.
SURE = 0.5  # A language needs this chance before anything is done on its account.
ENGLISH_HINT = 0.1
DOUBTFUL_CONFIDENCE = 0.75
DOUBTFUL_PACE = 1.0  # words a second
CHECK_EVERY = 60.0  # seconds of speech, for each doubtful piece that is checked
LONGEST_PAUSE = 2.0  # within one turn


def main_language(
    samples: Samples,
    regions: Sequence[Region],
    recognisers: Recognisers,
    run: Runner,
    translate: bool,
) -> str:
    """A vote of chunks from all over the recording, which an opening jingle can't win."""
    whisper = recognisers.identifier
    if len(whisper.languages) == 1:
        return whisper.languages[0]
    chances = _vote(samples, regions, whisper, run, keep=recognisers.is_own_identifier())
    best = whisper.languages[chances.argmax()]
    if recognisers.is_own_identifier():
        return best
    # A noisy scrap of English must not fetch a large model on the strength of a guess.
    if chances.max() < SURE and chances[whisper.languages.index("en")] > ENGLISH_HINT:
        return "en"
    if not recognisers.by_language and sum(region.seconds for region in regions) < CLEAR_SECONDS:
        known = recognisers.for_language("en").languages  # Too little to refuse a recording on.
        return max(known, key=lambda code: chances[whisper.languages.index(code)])
    chosen = recognisers.for_language(best, translate)
    if not isinstance(chosen, Whisper):
        return best
    # The large model knows better, and the windows that it encodes for this are kept.
    return chosen.languages[_vote(samples, regions, chosen, run, keep=True).argmax()]


def _vote(
    samples: Samples, regions: Sequence[Region], whisper: Whisper, run: Runner, keep: bool
) -> Floats:
    chunks = pack(regions, whisper.longest_clip if keep else LONGEST_PIECE)
    picks = ((np.arange(VOTERS) + 0.5) * len(chunks) / VOTERS).astype(int)
    voters = [chunks[i] for i in np.unique(picks)]
    chances = _identify(samples, voters, whisper, run, keep)
    return np.asarray(np.average(chances, axis=0, weights=_seconds(voters)))


def _identify(
    samples: Samples, chunks: Sequence[Chunk], whisper: Whisper, run: Runner, keep: bool = False
) -> Floats:
    """[chunks, languages]."""

    def work(item: tuple[Chunk, str, bool]) -> Floats:
        return whisper.identify(item[0].read(samples), keep)

    items = [(chunk, whisper.key, keep) for chunk in chunks]
    return np.reshape(list(run(STAGE, work, items)), (-1, len(whisper.languages)))


def regions_by_language(
    samples: Samples,
    regions: Sequence[Region],
    turns: Sequence[Turn],
    recognisers: Recognisers,
    run: Runner,
) -> dict[str, list[Region]]:
    """Each turn takes the language it sounds like, given what its speaker usually speaks.

    A short turn says little, so it can only have a language that is clear somewhere else.
    """
    whisper = recognisers.identifier
    if len(whisper.languages) == 1 or not regions:
        return {whisper.languages[0]: list(regions)} if regions else {}
    spoken = _turn_chunks(regions, turns)
    voters = {speaker: _voters(chunks) for speaker, chunks in spoken.items()}
    asked = [chunk for chunks in voters.values() for chunk in chunks]
    chances = _identify(samples, asked, whisper, run)
    heard = dict(zip(asked, chances, strict=True))
    evidence = (_seconds(asked) @ (chances * (chances > SURE))) + 1e-3 * (_seconds(asked) @ chances)
    present = evidence >= min(CLEAR_SECONDS * SURE, evidence.max())
    found: dict[str, list[Region]] = defaultdict(list)
    for speaker, chunks in spoken.items():
        habit = _seconds(voters[speaker]) @ np.array([heard[c] for c in voters[speaker]])
        for chunk in chunks:
            weight = min(1, chunk.seconds / CLEAR_SECONDS)
            best = (present * (habit + 1e-9) * (heard.get(chunk, 1) + 1e-9) ** weight).argmax()
            found[whisper.languages[best]] += chunk.regions
    return {code: sorted(own, key=lambda region: region.start) for code, own in found.items()}


def other_languages(
    samples: Samples,
    speech: Floats,
    words: Sequence[Word],
    turns: Sequence[Turn],
    recognisers: Recognisers,
    run: Runner,
) -> str:
    """Where the speech is not in the words' language, as a phrase; or nothing.

    A recogniser that translates or guesses is unsure of its words or writes few, so only the
    pieces with such words are asked about.
    """
    regions = find_regions(samples, cut_at_turns(speech, turns))
    pieces = [chunk for chunks in _turn_chunks(regions, turns).values() for chunk in chunks]
    starts = np.array([word.start for word in words])
    doubts = {}
    for piece in pieces:
        edges = np.searchsorted(starts, [piece.regions[0].start, piece.regions[-1].end])
        sure = sum(word.confidence or 0 for word in words[slice(*edges)])
        mean = sure / max(np.diff(edges).item(), DOUBTFUL_PACE * piece.seconds)
        if piece.seconds >= 1.5 * TELLING_SECONDS and mean < DOUBTFUL_CONFIDENCE:
            doubts[piece] = (DOUBTFUL_CONFIDENCE - mean) * piece.seconds
    most = 2 + int(np.diff(speech).sum() / CHECK_EVERY)
    asked = sorted(
        sorted(doubts, key=lambda p: -doubts[p])[:most], key=lambda p: p.regions[0].start
    )
    if not asked or len((whisper := recognisers.identifier).languages) == 1:
        return ""
    own = [
        code == words[0].language or {code, words[0].language} == {"zh", "yue"}
        for code in whisper.languages
    ]
    places = [
        _place(whisper.languages[chances.argmax()], piece.regions[0].start)
        for piece, chances in zip(asked, _identify(samples, asked, whisper, run), strict=True)
        if chances.max() > SURE and chances[own].sum() < ENGLISH_HINT / 2
    ]
    more = " and later" if len(places) > 3 else ""
    return f"sounds like {', '.join(places[:3])}{more}" if places else ""


def _place(language: str, start: float) -> str:
    return f"{language_name(language).title()} at {timedelta(seconds=int(start))}"


def cut_at_turns(speech: Floats, turns: Sequence[Turn]) -> Floats:
    """[n, 2] spans, cut again where a turn starts inside one."""
    starts = np.sort([turn.start for turn in turns])
    parts: list[tuple[float, float]] = []
    for start, end in speech:
        cuts = [start]
        for cut in starts[slice(*np.searchsorted(starts, [start, end - SHORTEST_PART]))]:
            if cut - cuts[-1] >= SHORTEST_PART:
                cuts.append(cut)
        parts += pairwise([*cuts, end])
    return np.reshape(parts, (-1, 2))


def _turn_chunks(regions: Sequence[Region], turns: Sequence[Turn]) -> dict[str, list[Chunk]]:
    """Each speaker's chunks, none of which holds more than one turn."""
    spans = np.reshape([(turn.start, turn.end) for turn in turns], (-1, 2))

    def speaker_of(region: Region) -> str:
        overlap = np.minimum(spans[:, 1], region.end) - np.maximum(spans[:, 0], region.start)
        return turns[overlap.argmax()].speaker if turns else ""

    spoken: dict[str, list[Chunk]] = defaultdict(list)
    for speaker, own in groupby(regions, speaker_of):
        spoken[speaker] += [
            chunk for part in _between_pauses(list(own)) for chunk in pack(part, LONGEST_PIECE)
        ]
    return spoken


def _between_pauses(regions: Sequence[Region]) -> Iterator[Sequence[Region]]:
    pauses = [after.start - before.end for before, after in pairwise(regions)]
    cuts = [i + 1 for i, pause in enumerate(pauses) if pause > LONGEST_PAUSE]
    return (regions[first:stop] for first, stop in pairwise([0, *cuts, len(regions)]))


def _voters(chunks: Sequence[Chunk]) -> list[Chunk]:
    """One speaker's telling chunks or, if there are none, their short replies heard together."""
    telling = [chunk for chunk in chunks if chunk.seconds >= TELLING_SECONDS]
    return telling or pack([r for chunk in chunks for r in chunk.regions], LONGEST_PIECE)[:1]


def _seconds(chunks: Sequence[Chunk]) -> Floats:
    return np.array([chunk.seconds for chunk in chunks])
