"""Recordings in several languages: each turn's own, or a notice of those that were left out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby, pairwise

import numpy as np

from kaldi_stage.types import Floats, Runner, Samples
from sat.text.languages import language_name
from sat.text.spoken_english import is_common
from sat.transcript import Turn, Word
from sat.words.choice import Recognisers
from sat.words.chunks import Chunk, Region, find_regions, pack
from sat.words.comparing import letters
from sat.words.detection import CLEAR_SECONDS, LONGEST_PIECE, SURE, Vote, identify, vote_by_piece

SHORTEST_PART = 0.4  # seconds; a region is not cut closer than this to its edge
TELLING_SECONDS = 2.0  # Less speech than this says little about its language.
DOUBTFUL_CONFIDENCE = 0.75
DOUBTFUL_PACE = 1.0  # words a second
LEAST_EVERYDAY = 0.15  # English has a greater share than this of words such as "the" and "is".
CHECK_EVERY = 60.0  # seconds of speech, for each doubtful piece that is checked
RULED_OUT = 0.1  # the chance of the main language, under which a piece is in another
LONGEST_PAUSE = 2.0  # within one turn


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
    chances = identify(samples, asked, whisper, run)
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


def other_languages(words: Sequence[Word], votes: Sequence[Vote]) -> str:
    """Where the votes are for another language than the words', as a phrase; or nothing."""
    own = {"zh", "yue"} if words[0].language in ("zh", "yue") else {words[0].language}
    places, reached = [], -np.inf
    for vote in sorted(votes, key=lambda vote: vote.start):
        best = max(vote.chances, key=vote.chances.__getitem__)
        bar = RULED_OUT * min(1, vote.seconds / CLEAR_SECONDS)
        ruled_out = sum(vote.chances.get(code or "", 0) for code in own) < bar
        telling = vote.seconds >= 1.5 * TELLING_SECONDS and vote.start >= reached
        if telling and ruled_out and vote.chances[best] > SURE:
            places.append(_place(best, vote.start))
            reached = vote.start + vote.seconds
    more = " and later" if len(places) > 3 else ""
    return f"sounds like {', '.join(places[:3])}{more}" if places else ""


def check_doubtful_pieces(
    samples: Samples,
    speech: Floats,
    words: Sequence[Word],
    turns: Sequence[Turn],
    recognisers: Recognisers,
    run: Runner,
) -> list[Vote]:
    """Votes on the pieces whose words suggest another language."""
    regions = find_regions(samples, cut_at_turns(speech, turns))
    pieces = [chunk for chunks in _turn_chunks(regions, turns).values() for chunk in chunks]
    words = sorted(words, key=lambda word: word.start)
    starts = np.array([word.start for word in words])
    doubts = {}
    for piece in (piece for piece in pieces if piece.seconds >= 1.5 * TELLING_SECONDS):
        edges = np.searchsorted(starts, [piece.regions[0].start, piece.regions[-1].end])
        if (doubt := _doubt(words[slice(*edges)], piece.seconds)) > 0:
            doubts[piece] = doubt * piece.seconds
    most = 2 + int(np.diff(speech).sum() / CHECK_EVERY)
    asked = sorted(doubts, key=lambda piece: -doubts[piece])[:most]
    if not asked or len(recognisers.identifier.languages) == 1:
        return []
    return vote_by_piece(samples, asked, recognisers.identifier, run)


def _doubt(words: Sequence[Word], seconds: float) -> float:
    """A recogniser that translates or guesses is unsure or writes little. Parakeet may instead
    write the other language itself, which then lacks English's everyday words.
    """
    everyday = sum(is_common(letters(word)) for word in words)
    if words and words[0].language == "en" and everyday < LEAST_EVERYDAY * len(words):
        return DOUBTFUL_CONFIDENCE
    sure = sum(word.confidence or 0 for word in words)
    return DOUBTFUL_CONFIDENCE - sure / max(len(words), DOUBTFUL_PACE * seconds)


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
