"""A recording's main language."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from kaldi_stage.types import Floats, Runner, Samples
from sat.text import lexicon
from sat.transcript import Word
from sat.words.choice import Recognisers
from sat.words.chunks import Chunk, Region, pack
from sat.words.comparing import letters
from sat.words.hearing import hear
from sat.words.recogniser import Request
from sat.words.whisper.recogniser import Whisper

STAGE = "detecting language"
VOTERS = 4
LONGEST_PIECE = 13.0  # No region is longer. Whisper is asked about its first ten seconds.
PART_SECONDS = 10.0  # In a short recording, each part of a window of about this length votes.
CLEAR_SECONDS = 6.0  # Less speech than this is easily taken for another language.
SURE = 0.5  # A language needs this chance before anything is done on its account.
ENGLISH_HINT = 0.1  # With this chance of English, Parakeet is asked too...
BRIEF_ENGLISH_HINT = 0.01  # ...or with this, in brief speech...
BEYOND_DOUBT = 0.9  # ...unless another language has this.
ENGLISH_CONFIDENCE = 0.7  # Parakeet's mean on English. On a language that it lacks, it is far less.
ENGLISH_SHARE = 0.75  # of its words that are in an English dictionary


@dataclass(frozen=True, eq=False)
class Vote:
    """What one stretch of speech sounds like."""

    start: float
    seconds: float
    chances: dict[str, float]  # by language


def main_language(
    samples: Samples,
    regions: Sequence[Region],
    recognisers: Recognisers,
    run: Runner,
    translate: bool = False,
) -> tuple[str, list[Vote]]:
    """The winner of votes from all over the recording, and those votes."""
    whisper = recognisers.identifier
    if len(whisper.languages) == 1:
        return whisper.languages[0], []
    if recognisers.is_own_identifier():
        votes = _vote_by_window(samples, regions, whisper, run)
        return _winner(votes)[0], votes
    pieces = _spread(pack(regions, LONGEST_PIECE))
    votes = vote_by_piece(samples, pieces, whisper, run)
    if _winner(votes)[0] != "en":
        votes = _with_parakeets_evidence(samples, pieces, votes, recognisers, run)
    best, chances = _winner(votes)
    # A noisy fragment of English must not fetch a large model on the strength of a guess.
    if chances[best] < SURE and chances["en"] > ENGLISH_HINT:
        return "en", votes
    if not recognisers.by_language and sum(region.seconds for region in regions) < CLEAR_SECONDS:
        known = recognisers.for_language("en").languages  # Too little to refuse a recording on.
        return max(known, key=chances.__getitem__), votes
    if isinstance(chosen := recognisers.for_language(best, translate), Whisper):
        votes = _vote_by_window(samples, regions, chosen, run)  # The large model knows better.
    return _winner(votes)[0], votes


def identify(samples: Samples, pieces: Sequence[Chunk], whisper: Whisper, run: Runner) -> Floats:
    """[pieces, languages]: the chances, from the start of each piece."""

    def work(item: tuple[Chunk, str]) -> Floats:
        return whisper.identify(item[0].read(samples))

    found = run(STAGE, work, [(piece, whisper.key) for piece in pieces])
    return np.reshape(list(found), (-1, len(whisper.languages)))


def vote_by_piece(
    samples: Samples, pieces: Sequence[Chunk], whisper: Whisper, run: Runner
) -> list[Vote]:
    return [
        Vote(piece.regions[0].start, piece.seconds, _by_language(whisper, chances))
        for piece, chances in zip(pieces, identify(samples, pieces, whisper, run), strict=True)
    ]


def _vote_by_window(
    samples: Samples, regions: Sequence[Region], whisper: Whisper, run: Runner
) -> list[Vote]:
    """Votes from the very windows that will be transcribed, so that each is encoded only once."""
    windows = _spread(pack(regions, whisper.longest_clip))

    def work(item: tuple[Chunk, int, str]) -> Floats:
        return whisper.identify_parts(item[0].read(samples), item[1])

    few = len(windows) < VOTERS
    counts = [max(1, round(window.seconds / PART_SECONDS)) if few else 1 for window in windows]
    items = [(window, count, whisper.key) for window, count in zip(windows, counts, strict=True)]
    return [
        Vote(window.time_of(part * seconds), seconds, _by_language(whisper, chances))
        for window, parts in zip(windows, run(STAGE, work, items), strict=True)
        for seconds in [window.seconds / len(parts)]
        for part, chances in enumerate(parts)
    ]


def _with_parakeets_evidence(
    samples: Samples,
    pieces: Sequence[Chunk],
    votes: Sequence[Vote],
    recognisers: Recognisers,
    run: Runner,
) -> list[Vote]:
    """A small Whisper takes accented or brief English for other languages. Parakeet doesn't."""
    best, chances = _winner(votes)
    brief = sum(vote.seconds for vote in votes) < CLEAR_SECONDS
    hint = BRIEF_ENGLISH_HINT if brief else ENGLISH_HINT
    if chances["en"] < hint or chances[best] > BEYOND_DOUBT:
        return list(votes)
    placed = iter(hear(samples, pieces, recognisers.for_language("en"), Request("en"), run, STAGE))
    heard = [[word for _ in piece.regions for word in next(placed)] for piece in pieces]
    english = dict.fromkeys(chances, 0.0) | {"en": 1.0}
    return [
        replace(vote, chances=english) if _is_english(words, vote.seconds) else vote
        for vote, words in zip(votes, heard, strict=True)
    ]


def _is_english(words: Sequence[Word], seconds: float) -> bool:
    """Parakeet slides into English on other languages, but then it is unsure or writes little."""
    if len(words) < seconds / 2 or fmean(w.confidence or 0 for w in words) < ENGLISH_CONFIDENCE:
        return False
    known = lexicon.english().common
    return fmean(letters(word) in known or "'" in word.text for word in words) >= ENGLISH_SHARE


def _winner(votes: Sequence[Vote]) -> tuple[str, dict[str, float]]:
    """The likeliest language, and each one's chance."""
    weights = [vote.seconds for vote in votes]
    chances = {
        code: fmean([vote.chances[code] for vote in votes], weights) for code in votes[0].chances
    }
    return max(chances, key=chances.__getitem__), chances


def _by_language(whisper: Whisper, chances: Floats) -> dict[str, float]:
    return dict(zip(whisper.languages, chances.tolist(), strict=True))


def _spread(chunks: Sequence[Chunk]) -> list[Chunk]:
    """Up to VOTERS of them, evenly spaced, so that an opening jingle can't win."""
    picks = ((np.arange(VOTERS) + 0.5) * len(chunks) / VOTERS).astype(int)
    return [chunks[i] for i in np.unique(picks)]
