"""The transcript that has the text's words: a new one, or a stored one with the text's changes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import NamedTuple

from kaldi_stage.intervals import intersect, merge_intervals, overlapping
from sat.aligning import speakers
from sat.aligning.matching import Matching
from sat.aligning.timing import Timed
from sat.aligning.tokens import PAUSE_MARK, Heard
from sat.formats.imports.labels import visible
from sat.layout.marks import GAP
from sat.layout.passages import by_speaker
from sat.layout.readable import omitted
from sat.transcript import Transcript, Word


class _Merged(NamedTuple):
    word: Word
    voice: str | None  # Who had it, or the word that it replaces.
    typed: bool = True  # The text has it.
    stored: int | None = None  # Its index in the stored transcript, if its text is unchanged.


class Changes(NamedTuple):
    """Counts of words."""

    added: int = 0
    removed: int = 0
    moved: int = 0  # to another speaker or name


def typed_transcript(matching: Matching, times: Sequence[Timed], heard: Transcript) -> Transcript:
    """Only the text's words. They are all kept in clean text, as somebody chose to type them."""
    merged = []
    for index, speaker in enumerate(speakers.token_speakers(matching, {})):
        entry, partner = _typed_word(matching, index, times[index], speaker), matching.pairs[index]
        if partner is not None:
            own = heard.words[matching.heard[partner].words[0]]
            sure = None if matching.typed[index].speaker else own.speaker_confidence
            entry = entry._replace(
                word=replace(entry.word, language=own.language, speaker_confidence=sure)
            )
        merged.append(entry)
    return _assembled(_shown_as_typed(_with_punctuation_joined(merged), heard.language), heard)


def updated_transcript(
    matching: Matching, times: Sequence[Timed], stored: Transcript, verbatim: bool
) -> tuple[Transcript, Changes]:
    """Unchanged words stay as stored, and so do the stumbles that a clean text couldn't show."""
    merged = list(_merge(matching, times, stored))
    kept = [entry for entry in merged if entry.stored is not None]
    removed = sum(bool(visible(word.text)) for word in stored.words) - len(kept)
    moved = sum(entry.word.speaker != entry.voice for entry in kept)
    changes = Changes(len(merged) - len(kept), removed, moved)
    if not any(changes):
        return stored, changes
    merged = _with_punctuation_joined(merged)
    return _assembled(
        merged if verbatim else _shown_as_typed(merged, stored.language), stored
    ), changes


def _merge(matching: Matching, times: Sequence[Timed], stored: Transcript) -> Iterator[_Merged]:
    names = speakers.token_speakers(matching, speakers.stored_speakers(matching, stored))
    unchanged = _unchanged(matching, names, stored)
    leading, trailing = _stumbles(matching)

    def carried(tokens: Sequence[Heard], speaker: str | None, typed: bool) -> Iterator[_Merged]:
        for index in dict.fromkeys(index for token in tokens for index in token.words):
            word = stored.words[index]
            if speaker is not None and speaker != word.speaker:
                word = replace(word, speaker=speaker)
            yield _Merged(word, stored.words[index].speaker, typed, index)

    def stumbles(tokens: Sequence[Heard], partner: int, speaker: str | None) -> Iterator[_Merged]:
        for voice, own in groupby(tokens, lambda token: token.speaker):
            follows = voice == matching.heard[partner].speaker
            yield from carried(list(own), speaker if follows else None, False)

    for index, (partner, speaker) in enumerate(zip(matching.pairs, names, strict=True)):
        if partner is not None:
            yield from stumbles(leading.get(partner, ()), partner, speaker)
        if index in unchanged:
            yield from carried(unchanged[index], speaker, True)
        elif partner is not None or not PAUSE_MARK.fullmatch(matching.typed[index].text):
            entry = _typed_word(matching, index, times[index], speaker)
            if partner is not None and stored.words[matching.heard[partner].words[0]].estimated:
                entry = entry._replace(word=replace(entry.word, estimated=True))
            yield entry._replace(word=replace(entry.word, confidence=1.0))
        if partner is not None:
            yield from stumbles(trailing.get(partner, ()), partner, speaker)


def _typed_word(matching: Matching, index: int, time: Timed, speaker: str | None) -> _Merged:
    partner = matching.pairs[index]
    word = Word(matching.typed[index].text, time.start, time.end, speaker, estimated=time.estimated)
    return _Merged(word, None if partner is None else matching.heard[partner].speaker)


def _unchanged(
    matching: Matching, names: Sequence[str | None], stored: Transcript
) -> dict[int, Sequence[Heard]]:
    """The typed tokens that spell stored words. The first of each group has its heard tokens."""
    heard, typed = matching.heard, matching.typed
    owner = {partner: index for index, partner in enumerate(matching.pairs) if partner is not None}
    talk = (
        merge_intervals(((w.start, w.end) for w in own), GAP)
        for own in by_speaker(stored.words).values()
    )
    bracketed = merge_intervals((a - GAP, b + GAP) for a, b in overlapping(chain(*talk)))

    def is_same(index: int, token: Heard) -> bool:
        texts = typed[index].text.strip(), token.text.strip()
        if texts[0] != texts[1] and intersect(
            [(token.start, token.end + 1e-3)], bracketed
        ):  # as `--mark-overlap` has it
            return len({text.replace("[", "").replace("]", "") for text in texts}) == 1
        return texts[0] == texts[1]

    found: dict[int, Sequence[Heard]] = {}
    for group in _sharing_words(heard):
        indices = [owner[partner] for partner in group if partner in owner]
        if len(indices) != len(group) or len({names[index] for index in indices}) > 1:
            continue
        between = typed[indices[0] : indices[-1] + 1]
        if len(between) == len(group) and all(map(is_same, indices, (heard[j] for j in group))):
            found |= dict.fromkeys(indices, ()) | {indices[0]: [heard[j] for j in group]}
    return found


def _sharing_words(heard: Sequence[Heard]) -> Iterator[range]:
    """Runs of tokens that hold whole words: a Chinese word of two letters is two tokens."""
    first = 0
    for stop in range(1, len(heard) + 1):
        if stop == len(heard) or heard[stop].words[0] != heard[stop - 1].words[-1]:
            yield range(first, stop)
            first = stop


def _stumbles(matching: Matching) -> tuple[dict[int, list[Heard]], dict[int, list[Heard]]]:
    """The omitted tokens that go before each matched one, and those that go after it.

    They stay with their speaker's next or last word. If both neighbours are deleted, so are they.
    """
    heard = matching.heard
    leading: dict[int, list[Heard]] = {}
    trailing: dict[int, list[Heard]] = {}
    runs = groupby(range(len(heard)), lambda j: heard[j].omitted and matching.free[j])
    for run in (list(run) for is_stumble, run in runs if is_stumble):
        above, below = (
            j if 0 <= j < len(heard) and not matching.free[j] else None
            for j in (run[0] - 1, run[-1] + 1)
        )
        for index in run:
            voice = heard[index].speaker
            if below is not None and (heard[below].speaker == voice or above is None):
                leading.setdefault(below, []).append(heard[index])
            elif above is not None:
                trailing.setdefault(above, []).append(heard[index])
    return leading, trailing


def _with_punctuation_joined(merged: Sequence[_Merged]) -> list[_Merged]:
    """A typed dash, or the spaced "?" of French, is part of the word before it."""
    joined: list[_Merged] = []
    for entry in merged:
        last, word = joined[-1] if joined else None, entry.word
        is_mark = entry.stored is None and not any(map(str.isalnum, word.text))
        if last and is_mark and last.typed and last.word.speaker == word.speaker:
            joined[-1] = last._replace(word=replace(last.word, text=last.word.text + word.text))
        else:
            joined.append(entry)
    return joined


def _shown_as_typed(merged: list[_Merged], language: str | None) -> list[_Merged]:
    """Make clean text show what is typed and no more, though a stumble's neighbours changed."""
    while True:
        hidden = omitted([entry.word for entry in merged], language)
        kept = [entry for index, entry in enumerate(merged) if entry.typed or index in hidden]
        if len(kept) == len(merged):
            break
        merged = kept
    return [
        entry._replace(word=replace(entry.word, keep=True))
        if entry.typed and i in hidden
        else entry
        for i, entry in enumerate(merged)
    ]


def _assembled(merged: Sequence[_Merged], before: Transcript) -> Transcript:
    typed = ((entry.voice, entry.word.speaker) for entry in merged if entry.typed)
    names = speakers.new_names(typed, before.speakers)
    words = [_with_names(entry, names) for entry in merged]
    voices = (entry.voice for entry in merged)
    turns = speakers.moved_turns(before.turns, names, zip(words, voices, strict=True))
    order = tuple(dict.fromkeys(names[name] for name in before.speaker_order if name in names))
    return replace(before, words=tuple(words), turns=turns, speaker_order=order).rounded()


def _with_names(entry: _Merged, names: dict[str, str]) -> Word:
    """A stored word that was moved has a sure speaker. A stumble that stayed follows its voice."""
    word, renamed = entry.word, names.get(entry.voice or "")
    if entry.stored is None:
        return word
    if word.speaker == entry.voice and not entry.typed:
        word = replace(word, speaker=renamed)
    elif word.speaker != renamed:
        word = replace(word, speaker_confidence=1.0)
    if word.acoustic_speaker:
        word = replace(
            word, acoustic_speaker=names.get(word.acoustic_speaker, word.acoustic_speaker)
        )
    return word
