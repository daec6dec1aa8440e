"""Reconciling the text's labels with the voices that were heard."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from kaldi_stage.intervals import Span, merge_intervals, subtract
from sat.aligning.matching import Matching
from sat.formats.imports.labels import speaker_of, visible
from sat.layout.passages import is_number, shown_name
from sat.transcript import Transcript, Turn, Word, merge_turns, spans_by_speaker

BREATH = 0.3  # seconds between words that are no break in a turn

Names = Mapping[str | None, str | None]


def labels_shown(transcript: Transcript) -> dict[str, str | None]:
    """Each speaker, by the label that the exports give them."""
    speakers = dict.fromkeys(word.speaker for word in transcript.words)
    return {visible(shown_name(speaker)): speaker for speaker in speakers}


def stored_speakers(matching: Matching, transcript: Transcript) -> dict[str | None, str | None]:
    """Whom each typed label means. `Speaker 1` means a person who has since been named."""
    known = {speaker_of(label): speaker for label, speaker in labels_shown(transcript).items()}
    labels = {token.speaker for token in matching.typed if token.speaker}
    found: dict[str | None, str | None] = {label: known.get(label, label) for label in labels}
    for label in labels - known.keys():
        shares = matching.voices.get(label, {None: 1.0})
        voice = max(shares, key=shares.__getitem__)
        if is_number(label) and voice and not is_number(voice) and voice not in found.values():
            found[label] = voice
    return found


def token_speakers(matching: Matching, names: Names) -> list[str | None]:
    """A token's label, or else the voice of its partner or of the nearest in its passage."""
    typed = matching.typed
    voices = {index: heard.speaker for index, (_, heard) in matching.matched()}
    first = next(iter(voices.values()), None)
    for gap in matching.gaps():
        before, after = matching.ends(gap)
        nearest = gap.stop if before is None and after is not None else gap.start - 1
        voices |= dict.fromkeys(gap, voices.get(nearest, first))
    return [
        names.get(t.speaker, t.speaker) if t.speaker else voices[i] for i, t in enumerate(typed)
    ]


def new_names(
    pairs: Iterable[tuple[str | None, str | None]], voices: Sequence[str]
) -> dict[str, str]:
    """From (voice, speaker) of each word: each voice takes the name that most of its words have.

    A voice with no words keeps its own, unless that is taken.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for voice, speaker in pairs:
        if voice and speaker:
            counts[voice][speaker] += 1
    names = {voice: own.most_common(1)[0][0] for voice, own in counts.items()}
    taken = {speaker for own in counts.values() for speaker in own}
    spare = (str(n) for n in count(1) if str(n) not in taken and str(n) not in voices)
    return {v: names.get(v) or (next(spare) if v in taken and is_number(v) else v) for v in voices}


def moved_turns(
    turns: Iterable[Turn], names: Mapping[str, str], words: Iterable[tuple[Word, str | None]]
) -> tuple[Turn, ...]:
    """The turns once voices have these `names`. Each word comes with the voice that it had."""
    gained, lost, stayed = (defaultdict[str | None, list[Span]](list) for _ in range(3))
    for word, voice in words:
        was, span = names.get(voice or ""), (word.start, word.end)
        if was == word.speaker:
            stayed[was].append(span)
        elif word.end > word.start:
            gained[word.speaker].append(span)
            lost[was].append(span)
    renamed = spans_by_speaker(replace(turn, speaker=names[turn.speaker]) for turn in turns)
    found = [
        Turn(*span, speaker)
        for speaker, own in renamed.items()
        for span in subtract(own, subtract(_joined(lost[speaker]), _joined(stayed[speaker])))
    ]
    found += [Turn(*span, who) for who, own in gained.items() if who for span in _joined(own)]
    return merge_turns(found)


def _joined(spans: list[Span]) -> list[Span]:
    return merge_intervals(spans, BREATH)
