"""Which words the review page asks a reader to check."""

from itertools import groupby

from sat.layout.passages import paragraphs
from sat.transcript import Transcript, Word

# A word is in doubt when one of these is below its limit. Both limits are rules of thumb.
DOUBTFUL = {"speaker_confidence": 0.8, "confidence": 0.5}


def bars(transcript: Transcript) -> dict[str, float]:
    """For each of a word's two confidences, the level below which it is in doubt."""
    return dict(DOUBTFUL)


def places_to_check(transcript: Transcript) -> int:
    """The runs of words with an unsure speaker, and those with unsure text, as the page counts."""
    return sum(
        doubtful
        for paragraph in paragraphs(transcript.words)
        for field in DOUBTFUL
        for doubtful, _ in groupby(_is_doubtful(word, field) for word in paragraph.words)
    )


def _is_doubtful(word: Word, field: str) -> bool:
    chance: float | None = getattr(word, field)
    return chance is not None and chance < DOUBTFUL[field]
