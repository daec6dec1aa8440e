"""Which words a reader is asked to check. The pages and the batch report all use these bars."""

from collections.abc import Sequence
from itertools import groupby

from sat.layout.order import reading_order
from sat.layout.passages import ends_paragraph, runs
from sat.layout.readable import omitted
from sat.transcript import Transcript, Word

# A word is in doubt when one of these chances is below its bar. Wrong speakers are the rarer fault.
DOUBTFUL = {"speaker_confidence": 0.95, "confidence": 0.9}
# Only the least sure words are marked where more are in doubt. That keeps the marks useful in a
# noisy recording, and for confidences that were never calibrated, such as another tool's.
MAX_SHARE = 0.08
MIN_ROOM = 5  # marks that even the shortest transcript may have


def bars(transcript: Transcript) -> dict[str, float]:
    """For each of a word's two confidences, the level below which it is marked."""
    return _bars(transcript.words, omitted(transcript.words, transcript.language))


def places_to_check(transcript: Transcript) -> int:
    """The runs of words with an unsure speaker, and those with unsure text, as the page counts."""
    words, order = transcript.words, reading_order(transcript.words)
    gone = omitted(words, transcript.language, order)
    paragraphs = list(runs((words[index] for index in order), ends_paragraph))
    hidden = {id(words[index]) for index in gone}
    return sum(
        marked
        for field, bar in _bars(words, gone).items()
        for paragraph in paragraphs
        for marked, _ in groupby(
            id(word) not in hidden and _chance(word, field) < bar for word in paragraph.words
        )
    )


def _bars(words: Sequence[Word], gone: set[int]) -> dict[str, float]:
    """Words that clean text leaves out need no check."""
    shown = [word for index, word in enumerate(words) if index not in gone]
    room = max(int(MAX_SHARE * len(shown)), MIN_ROOM)
    return {
        field: min([bar, *sorted(_chance(word, field) for word in shown)[room : room + 1]])
        for field, bar in DOUBTFUL.items()
    }


def _chance(word: Word, field: str) -> float:
    chance: float | None = getattr(word, field)
    return 1.0 if chance is None else chance
