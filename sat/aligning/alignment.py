"""From a typed text and a recording's transcript to the transcript that has the text's words."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePath

from kaldi_stage.intervals import Span, merge_intervals
from kaldi_stage.types import Samples
from sat import progress
from sat.aligning.matching import Matching
from sat.aligning.merging import Changes, typed_transcript, updated_transcript
from sat.aligning.onsets import at_onsets
from sat.aligning.timing import Force, Timed, time_tokens
from sat.aligning.titles import unspoken_passages
from sat.aligning.tokens import heard_tokens, is_verbatim, typed_tokens
from sat.errors import SatError
from sat.formats.imports.typed import Passage
from sat.layout.passages import clock, title
from sat.transcript import Transcript

# A text is of the recording if this share of it, or of what was heard, is anchors. A short one
# has few, so it may instead have MIN_EQUAL of its words matched.
MIN_ANCHORED, MIN_EQUAL, SHORT_TEXT = 0.2, 0.5, 100
STRETCH_SECONDS, STRETCH_WORDS = 8.0, 12  # Less speech than this may be left out with no notice.
MOST_LISTED = 5


def time_text(
    passages: Sequence[Passage], heard: Transcript, samples: Samples, force: Force | None, name: str
) -> Transcript:
    """The text with times from a new recognition of `samples`. `name` is its file, for messages."""
    matching, _ = match_text(passages, heard, name)
    _drop_titles(passages, matching, name)
    times = time_tokens(matching, heard, force)
    times = at_onsets(times, [token.passage for token in matching.typed], samples)
    _report(matching, times, name, "is not in the text")
    return typed_transcript(matching, times, heard)


def apply_text(
    passages: Sequence[Passage], stored: Transcript, name: str
) -> tuple[Transcript, Changes]:
    """A stored transcript with the text's corrections. It needs no sound."""
    matching, verbatim = match_text(passages, stored, name)
    _drop_titles(passages, matching, name)
    times = time_tokens(matching, stored, None)
    _report(matching, times, name, "is not in the text, so its words are removed")
    return updated_transcript(matching, times, stored, verbatim)


def match_text(
    passages: Sequence[Passage], transcript: Transcript, name: str
) -> tuple[Matching, bool]:
    """The text matched with the transcript, and whether it is verbatim."""
    typed, heard = typed_tokens(passages, transcript.language), heard_tokens(transcript)
    if verbatim := is_verbatim(typed, heard):
        heard = heard_tokens(transcript, verbatim=True)
    matching = Matching(typed, heard)
    words = sum(not (token.minor or token.silent) for token in typed)
    shorter = min(words, max(sum(not token.minor for token in heard), SHORT_TEXT))
    fits = matching.anchored >= MIN_ANCHORED * shorter
    if fits or words < SHORT_TEXT:
        matching.use_stamps([passage.time for passage in passages])
        matching.fill_gaps()
        equal = sum(typed.key == heard.key for _, (typed, heard) in matching.matched())
        fits = equal > 0 and (fits or equal >= MIN_EQUAL * words)
    if not fits:
        recording = transcript.source.name if transcript.source else title(transcript)
        raise SatError(
            f"{name}: is not the text of {recording}: too few of its words are heard there"
        )
    return matching, verbatim


def _drop_titles(passages: Sequence[Passage], matching: Matching, name: str) -> None:
    if unspoken := unspoken_passages(passages, matching):
        matching.drop(unspoken)
        lines = _listed([f"{passages[index].text!r:.42}" for index in sorted(unspoken)])
        progress.notice(f"{PurePath(name).name}: left out as a title or a note: {lines}")


def _report(matching: Matching, times: Sequence[Timed], name: str, missing: str) -> None:
    name = PurePath(name).name
    if stretches := _untyped_stretches(matching):
        spans = _listed([f"{clock(start)} to {clock(end)}" for start, end in stretches])
        progress.notice(f"{name}: the speech from {spans} {missing}")
    tokens = zip(matching.typed, times, strict=True)
    if guessed := [time.start for token, time in tokens if time.estimated and not token.silent]:
        progress.notice(
            f"{name}: {len(guessed):,} of {len(times):,} words weren't found in the sound,"
            f" and are marked as estimated (the first at {clock(min(guessed))})"
        )


def _untyped_stretches(matching: Matching) -> list[Span]:
    heard, stretches = matching.heard, []
    spoken = (index for index, token in enumerate(heard) if not token.minor)
    for free, run in groupby(spoken, matching.free.__getitem__):
        tokens = [heard[index] for index in run]
        start, end = min(token.start for token in tokens), max(token.end for token in tokens)
        if free and len(tokens) >= STRETCH_WORDS and end - start >= STRETCH_SECONDS:
            stretches.append((start, end))
    return merge_intervals(stretches, STRETCH_SECONDS / 2)


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - MOST_LISTED} more" if len(items) > MOST_LISTED else ""
    return ", ".join(items[:MOST_LISTED]) + more
