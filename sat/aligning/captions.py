"""Naming our speakers from a meeting tool's captions, whose words are matched with ours.

Times aren't compared, as the captions' clock may not be the recording's.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sat import progress
from sat.aligning import speakers
from sat.aligning.alignment import match_text
from sat.errors import SatError
from sat.formats.imports.transcripts import is_captions, recording_stem
from sat.formats.imports.typed import Passage, read_passages
from sat.layout.order import reading_order
from sat.layout.passages import is_number
from sat.transcript import Transcript

# A voice is shared by each person who has both this share and this many of its words.
SHARED, SHARED_WORDS = 0.15, 15
MIN_WORDS, MAJORITY = 2, 0.6  # Otherwise it is one person's, if they have this many and this share.


def read_named_captions(path: Path, recording: str) -> list[Passage]:
    """The captions in a file, or those of the recording in a folder. None there is no fault."""
    if path.is_dir():
        own = (p for p in sorted(path.iterdir(), reverse=True) if recording_stem(p) == recording)
        if not (file := next(filter(is_captions, own), None)):
            progress.notice(f"{path.name}: has no captions for {recording}")
            return []
        path = file
    passages = read_passages(path)
    if not any(passage.speaker for passage in passages):
        raise SatError(f"{path}: names no speaker")
    return passages


def with_caption_names(
    transcript: Transcript, passages: Sequence[Passage], name: str
) -> Transcript:
    """Numbered speakers take the captions' names. `name` is the file's, for the notice."""
    try:
        matching, _ = match_text(passages, transcript, name)
    except SatError as error:  # The transcript is worth more than the names.
        progress.notice(f"{error}, so it names nobody")
        return transcript
    labels = {
        index: typed.speaker
        for _, (typed, heard) in matching.matched()
        for index in heard.words
        if typed.speaker and not is_number(typed.speaker) and typed.key == heard.key
    }
    votes: dict[str | None, Counter[str]] = defaultdict(Counter)
    for index, label in labels.items():
        votes[transcript.words[index].speaker][label] += 1
    people = {v: _people(votes[v]) if is_number(v) else [] for v in transcript.speakers}
    words, current = list(transcript.words), {v: own[0] if own else v for v, own in people.items()}
    names = dict(current)
    for index in reading_order(words):
        if voice := words[index].speaker:
            current[voice] = labels[index] if labels.get(index) in people[voice] else current[voice]
            words[index] = replace(words[index], speaker=current[voice])
    voices = (word.speaker for word in transcript.words)
    turns = speakers.moved_turns(transcript.turns, names, zip(words, voices, strict=True))
    order = tuple(names[voice] for voice in transcript.speaker_order if voice in names)
    return replace(transcript, words=tuple(words), turns=turns, speaker_order=order)


def _people(votes: Counter[str]) -> list[str]:
    """Who has the voice, the commonest first."""
    total, ranked = votes.total(), votes.most_common()
    several = [name for name, count in ranked if count >= max(SHARED * total, SHARED_WORDS)]
    if len(several) > 1:
        return several
    return [name for name, count in ranked[:1] if count >= max(MAJORITY * total, MIN_WORDS)]
