"""The transcript that has the text's words: a new one, or a stored one with the text's changes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple

from sat.aligning import speakers
from sat.aligning.matching import Matching
from sat.aligning.timing import Timed
from sat.aligning.tokens import PAUSE_MARK, Heard
from sat.aligning.unchanged import unchanged_tokens
from sat.formats.imports.labels import visible
from sat.layout.readable import omitted
from sat.transcript import Transcript, Word

# The text has the word; clean text left it out; or it lies outside a text that is only an excerpt.
Origin = Literal["typed", "omitted", "outside"]


class _Merged(NamedTuple):
    word: Word
    voice: str | None  # Who had it, or the word that it replaces.
    origin: Origin = "typed"
    stored: bool = False  # It is a stored word, with its text unchanged.


class Changes(NamedTuple):
    """Counts of words."""

    added: int
    removed: int
    moved: int  # to another speaker or name


def typed_transcript(matching: Matching, times: Sequence[Timed], heard: Transcript) -> Transcript:
    """Only the text's words. Clean text keeps them all, as somebody chose to type them."""
    merged = []
    for index, speaker in enumerate(speakers.token_speakers(matching, {})):
        word, recognised = _typed_word(matching, index, times[index], speaker, heard)
        if recognised and not matching.typed[index].speaker:
            word = replace(word, speaker_confidence=recognised.speaker_confidence)
        merged.append(_Merged(word, recognised.speaker if recognised else None))
    return _assembled(_shown_as_typed(_with_punctuation_joined(merged), heard.language), heard)


def updated_transcript(
    matching: Matching,
    times: Sequence[Timed],
    stored: Transcript,
    verbatim: bool,
    outside: Collection[int],
) -> tuple[Transcript, Changes]:
    """Unchanged words stay as stored. So do omitted ones, and the heard tokens in `outside`."""
    merged = list(_merge(matching, times, stored, outside))
    kept = [entry for entry in merged if entry.stored]
    removed = sum(bool(visible(word.text)) for word in stored.words) - len(kept)
    moved = sum(entry.word.speaker != entry.voice for entry in kept)
    changes = Changes(len(merged) - len(kept), removed, moved)
    if not any(changes):
        return stored, changes
    merged = _with_punctuation_joined(merged)
    merged = merged if verbatim else _shown_as_typed(merged, stored.language)
    return _assembled(merged, stored), changes


def _merge(
    matching: Matching, times: Sequence[Timed], stored: Transcript, outside: Collection[int]
) -> Iterator[_Merged]:
    names = speakers.token_speakers(matching, speakers.stored_speakers(matching, stored))
    unchanged = unchanged_tokens(matching, names, stored)
    leading, trailing = _untyped_neighbours(matching, outside)

    def stored_words(
        tokens: Sequence[Heard], speaker: str | None, origin: Origin
    ) -> Iterator[_Merged]:
        for index in dict.fromkeys(index for token in tokens for index in token.words):
            word = stored.words[index]
            moved = replace(word, speaker=speaker) if speaker and speaker != word.speaker else word
            yield _Merged(moved, word.speaker, origin, stored=True)

    def untyped(indices: Sequence[int], beside: Heard, speaker: str | None) -> Iterator[_Merged]:
        tokens = [matching.heard[index] for index in indices]
        for voice, own in groupby(tokens, lambda token: token.speaker):
            if indices[0] in outside:
                yield from stored_words(list(own), None, "outside")
            else:
                yield from stored_words(
                    list(own), speaker if voice == beside.speaker else None, "omitted"
                )

    for index, (partner, speaker) in enumerate(zip(matching.pairs, names, strict=True)):
        if partner in leading:
            yield from untyped(leading[partner], matching.heard[partner], speaker)
        if index in unchanged:
            yield from stored_words(unchanged[index], speaker, "typed")
        elif partner is not None or not PAUSE_MARK.fullmatch(matching.typed[index].text):
            word, replaced = _typed_word(matching, index, times[index], speaker, stored)
            yield _Merged(replace(word, confidence=1.0), replaced.speaker if replaced else None)
        if partner in trailing:
            yield from untyped(trailing[partner], matching.heard[partner], speaker)


def _typed_word(
    matching: Matching, index: int, time: Timed, speaker: str | None, transcript: Transcript
) -> tuple[Word, Word | None]:
    """A typed token as a word, and the transcript's word whose place it takes."""
    word = Word(matching.typed[index].text, time.start, time.end, speaker, estimated=time.estimated)
    if (partner := matching.pairs[index]) is None:
        return word, None
    old = transcript.words[matching.heard[partner].words[0]]
    return replace(word, language=old.language, estimated=word.estimated or old.estimated), old


def _untyped_neighbours(
    matching: Matching, outside: Collection[int]
) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    """The heard tokens that stay though they aren't typed: those before and after each matched one.

    An omitted word goes with its speaker's next or last word. If both are deleted, so is it.
    """
    heard, free = matching.heard, matching.free
    leading: dict[int, list[int]] = {}
    trailing: dict[int, list[int]] = {}
    runs = groupby(range(len(heard)), lambda j: free[j] and (heard[j].omitted or j in outside))
    for run in (list(run) for stays, run in runs if stays):
        above, below = (
            j if 0 <= j < len(heard) and not free[j] else None for j in (run[0] - 1, run[-1] + 1)
        )
        for index in run:
            leads = below is not None and heard[below].speaker == heard[index].speaker
            if below is not None and (above is None or (leads and index not in outside)):
                leading.setdefault(below, []).append(index)
            elif above is not None:
                trailing.setdefault(above, []).append(index)
    return leading, trailing


def _with_punctuation_joined(merged: Sequence[_Merged]) -> list[_Merged]:
    """A typed dash, or the spaced "?" of French, is part of the word before it."""
    joined: list[_Merged] = []
    for entry in merged:
        last, word = joined[-1] if joined else None, entry.word
        is_mark = not entry.stored and not any(map(str.isalnum, word.text))
        if last and is_mark and last.origin == "typed" and last.word.speaker == word.speaker:
            joined[-1] = last._replace(word=replace(last.word, text=last.word.text + word.text))
        else:
            joined.append(entry)
    return joined


def _shown_as_typed(merged: list[_Merged], language: str | None) -> list[_Merged]:
    """Make clean text show what is typed and no more, though a stumble's neighbours changed."""
    while True:
        hidden = omitted([entry.word for entry in merged], language)
        kept = [entry for n, entry in enumerate(merged) if entry.origin != "omitted" or n in hidden]
        if len(kept) == len(merged):
            break
        merged = kept
    for index in hidden:
        if merged[index].origin == "typed":
            merged[index] = merged[index]._replace(word=replace(merged[index].word, keep=True))
    return merged


def _assembled(merged: Sequence[_Merged], before: Transcript) -> Transcript:
    typed = ((entry.voice, entry.word.speaker) for entry in merged if entry.origin == "typed")
    names = speakers.new_names(typed, before.speakers)
    words = [_with_names(entry, names) if entry.stored else entry.word for entry in merged]
    voices = (entry.voice for entry in merged)
    turns = speakers.moved_turns(before.turns, names, zip(words, voices, strict=True))
    order = tuple(dict.fromkeys(names[name] for name in before.speaker_order if name in names))
    return replace(before, words=tuple(words), turns=turns, speaker_order=order).rounded()


def _with_names(entry: _Merged, names: dict[str, str]) -> Word:
    """An untyped word takes its voice's new name. One that was moved has a sure speaker."""
    word, renamed = entry.word, names.get(entry.voice or "")
    if word.speaker == entry.voice and entry.origin != "typed":
        word = replace(word, speaker=renamed)
    elif word.speaker != renamed:
        word = replace(word, speaker_confidence=1.0)
    if acoustic := word.acoustic_speaker:
        word = replace(word, acoustic_speaker=names.get(acoustic, acoustic))
    return word
