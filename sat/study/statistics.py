"""`sat.stats`: who talks how much."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from sat.layout.passages import continues, is_number, utterances
from sat.study.folders import Sources, gather, opened
from sat.transcript import Transcript, Turn, Word, merge_turns


@dataclass(frozen=True, slots=True)
class Talk:
    """One speaker's part in one transcript."""

    file: Path | None  # None for a Transcript in memory, and for a total.
    speaker: str | None
    talk_time: float  # seconds
    share: float  # of everybody's talk time, 0 to 1
    turns: int  # the times that they begin to speak after somebody else has
    words: int
    overlap: float  # seconds of their talk time in which somebody else speaks too


def stats(transcripts: Sources) -> list[Talk]:
    """A row for each speaker of each transcript, in order of first appearance."""
    return [row for source in gather(transcripts) for row in of_one(source)]


def of_one(source: Path | Transcript) -> list[Talk]:
    transcript = opened(source)
    turns = merge_turns(transcript.turns or _from_words(transcript.words))
    seconds, overlap = _seconds(turns)
    taken = Counter(speaker for speaker, _ in groupby(turn.speaker for turn in turns))
    words, whole = _word_counts(transcript.words), sum(seconds.values())
    return [
        Talk(
            None if isinstance(source, Transcript) else source,
            speaker,
            round(seconds.get(speaker, 0.0), 3),
            seconds.get(speaker, 0.0) / whole if whole else 0.0,
            taken[speaker] if speaker else 0,
            words[speaker],
            round(overlap.get(speaker, 0.0), 3),
        )
        for speaker in dict.fromkeys([*(turn.speaker for turn in turns), *words])
    ]


def totals(rows: Sequence[Talk]) -> list[Talk]:
    """Each named speaker over all the files. Speaker 1 of two files is not one person."""
    whole, found = sum(row.talk_time for row in rows), dict[str, Talk]()
    for row in rows:
        if row.speaker and not is_number(row.speaker):
            so_far = found.get(row.speaker, Talk(None, row.speaker, 0, 0, 0, 0, 0))
            found[row.speaker] = replace(
                so_far,
                talk_time=so_far.talk_time + row.talk_time,
                share=so_far.share + (row.talk_time / whole if whole else 0),
                turns=so_far.turns + row.turns,
                words=so_far.words + row.words,
                overlap=so_far.overlap + row.overlap,
            )
    return list(found.values())


def _from_words(words: Sequence[Word]) -> list[Turn]:
    return [Turn(line.start, line.end, line.speaker) for line in utterances(words) if line.speaker]


def _seconds(turns: Iterable[Turn]) -> tuple[dict[str | None, float], dict[str | None, float]]:
    """Each speaker's talk time, and how much of it is overlapped."""
    seconds: dict[str | None, float] = {}
    overlap: dict[str | None, float] = {}
    edges = sorted((time, turn.speaker) for turn in turns for time in (turn.start, turn.end))
    speaking, before = set[str](), 0.0
    for time, changing in edges:
        for speaker in speaking:
            seconds[speaker] = seconds.get(speaker, 0.0) + time - before
            if len(speaking) > 1:
                overlap[speaker] = overlap.get(speaker, 0.0) + time - before
        speaking, before = speaking ^ {changing}, time
    return seconds, overlap


def _word_counts(words: Iterable[Word]) -> Counter[str | None]:
    """`well` `-known` is one word, and punctuation is none."""
    counts, latest = Counter[str | None](), dict[str | None, str]()
    for word in words:
        parts = [part for part in word.text.split() if any(map(str.isalnum, part))]
        before = latest.get(word.speaker, "")
        counts[word.speaker] += len(parts) - bool(parts and continues(before, word.text))
        latest[word.speaker] = word.text
    return counts
