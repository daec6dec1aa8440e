"""Labelling words as simple tools do, and sorting the errors that this makes into kinds."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import groupby

from metrics.alignment import GAP, align
from metrics.mapping import best_map
from metrics.normalise import normalise_word
from metrics.words import Labelled
from sat.text.punctuation import ends_clause, ends_sentence
from sat.transcript import Transcript, Turn, Word


def by_overlap(transcript: Transcript, turns: Sequence[Turn]) -> Transcript:
    """Each word goes to the turn that overlaps it most, or else to the nearest."""

    def labelled(word: Word) -> Word:
        best = max(turns, key=lambda turn: min(turn.end, word.end) - max(turn.start, word.start))
        return replace(word, speaker=best.speaker, speaker_confidence=None)

    return replace(transcript, words=tuple(map(labelled, transcript.words)), turns=tuple(turns))


def with_truth(reference: Labelled, given: Labelled) -> tuple[Labelled, list[Hashable]]:
    """The given words that align with the reference, and the given name of each one's speaker."""
    texts = ([normalise_word(word.strip()) for word in each.words] for each in (reference, given))
    pairs = [pair for pair in align(*texts).tolist() if GAP not in pair]
    right = [reference.speakers[at] for at, _ in pairs]
    kept = Labelled([given.words[at] for _, at in pairs], [given.speakers[at] for _, at in pairs])
    names = best_map(kept.speakers, right)
    return kept, [names.get(speaker, ("missing", speaker)) for speaker in right]


def count_kinds(given: Labelled, right: Sequence[Hashable]) -> tuple[Counter[str], Counter[str]]:
    """For each kind of error, its runs of words and its words."""
    runs: Counter[str] = Counter()
    words: Counter[str] = Counter()
    stop = 0
    for (old, new), group in groupby(zip(given.speakers, right, strict=True)):
        start, stop = stop, stop + len(list(group))
        if old != new:
            kind = _kind(given, right, start, stop)
            runs[kind] += 1
            words[kind] += stop - start
    return runs, words


def _kind(given: Labelled, right: Sequence[Hashable], start: int, stop: int) -> str:
    if right[start] not in given.speakers:
        return "speaker never found"
    opens = start == 0 or right[start - 1] != right[start]
    closes = stop == len(right) or right[stop] != right[start]
    if opens == closes:
        return "whole turn" if opens else "inside a turn"
    before_cut = given.words[stop - 1 if opens else start - 1]
    at_phrase = ends_sentence(before_cut) or ends_clause(before_cut)
    return "edge, at punctuation" if at_phrase else "edge, inside a phrase"
