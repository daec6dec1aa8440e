"""Group words as they were spoken: into strands where two people talk at once, and into phrases."""

from collections.abc import Iterator, Sequence

from sat.text.punctuation import ends_clause, ends_sentence
from sat.transcript import Word

RUN_PAUSE = 0.5  # seconds; a longer one ends a run of words with one hint
COLLISION = 0.4  # the share of the shorter word that two must have in common
NEIGHBOURS = 3  # words on either side that may collide with one
PHRASE_PAUSE = 0.35
LONGEST_PHRASE = 2.5  # seconds, as for the diarizer's pieces
CLAUSE_WORTH = 0.4  # A comma is as good a place to cut as a pause of this length.


def strands(words: Sequence[Word]) -> list[list[int]]:
    """The indices of the main strand, and then of each run that was said over other words.

    Only words whose `speaker` holds a hint can leave the main strand.
    """
    runs: list[list[int]] = []
    latest: dict[str, list[int]] = {}
    for index, word in enumerate(words):
        if word.speaker:
            run = latest.get(word.speaker)
            if run is None or word.start - words[run[-1]].end > RUN_PAUSE:
                runs.append(run := [])
            run.append(index)
            latest[word.speaker] = run
    asides = [run for run in runs if any(_collides(words, index) for index in run)]
    apart = {index for run in asides for index in run}
    return [[index for index in range(len(words)) if index not in apart], *asides]


def _collides(words: Sequence[Word], index: int) -> bool:
    word = words[index]
    return any(
        other.speaker != word.speaker
        and min(word.end, other.end) - max(word.start, other.start)
        > COLLISION * min(word.end - word.start, other.end - other.start)
        for other in words[max(0, index - NEIGHBOURS) : index + NEIGHBOURS + 1]
    )


def phrases(words: Sequence[Word], strand: Sequence[int]) -> Iterator[list[int]]:
    """A strand, cut at sentence ends and pauses."""
    phrase: list[int] = []
    for index in strand:
        if phrase:
            last = words[phrase[-1]]
            if ends_sentence(last.text) or words[index].start - last.end > PHRASE_PAUSE:
                yield phrase
                phrase = []
        phrase.append(index)
    if phrase:
        yield phrase


def parts(words: Sequence[Word], phrase: list[int]) -> Iterator[list[int]]:
    """A phrase, cut until no part is too long: near its middle, at a comma or pause if it can."""
    waiting = [phrase]
    while waiting:
        part = waiting.pop()
        if len(part) < 2 or words[part[-1]].end - words[part[0]].start <= LONGEST_PHRASE:
            yield part
            continue
        worths = [
            _break(words[part[at - 1]], words[part[at]]) - abs(at / len(part) - 0.5)
            for at in range(1, len(part))
        ]
        cut = 1 + worths.index(max(worths))
        waiting += [part[cut:], part[:cut]]


def _break(before: Word, after: Word) -> float:
    return CLAUSE_WORTH * ends_clause(before.text) + after.start - before.end
