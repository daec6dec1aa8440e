"""From a typed text and a recording's transcript to the transcript that has the text's words."""

from collections.abc import Sequence
from itertools import chain, groupby
from pathlib import PurePath
from textwrap import shorten

from kaldi_stage.intervals import Span, merge_intervals
from kaldi_stage.types import Samples
from sat import progress
from sat.aligning.matching import Matching
from sat.aligning.merging import Changes, typed_transcript, updated_transcript
from sat.aligning.onsets import at_onsets
from sat.aligning.timing import Force, Timed, time_tokens
from sat.aligning.titles import unspoken_passages
from sat.aligning.tokens import Heard, heard_tokens, is_verbatim, typed_tokens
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
    times = at_onsets(times, samples)
    _notice_untyped(matching, _untyped_stretches(matching), name)
    _notice_estimated(matching, times, name)
    return typed_transcript(matching, times, heard)


def apply_text(
    passages: Sequence[Passage], stored: Transcript, name: str
) -> tuple[Transcript, Changes]:
    """A stored transcript with the text's corrections. It needs no sound.

    What the text lacks is deleted, unless that is most of the transcript.
    """
    matching, verbatim = match_text(passages, stored, name)
    _drop_titles(passages, matching, name)
    times = time_tokens(matching, stored, None)
    stretches = _untyped_stretches(matching)
    is_excerpt = 2 * sum(map(len, stretches)) > len(matching.heard)
    outcome = ", so it stays as it was" if is_excerpt else ", so its words are removed"
    _notice_untyped(matching, stretches, name, outcome)
    _notice_estimated(matching, times, name)
    outside = set(chain(*stretches)) if is_excerpt else set()
    return updated_transcript(matching, times, stored, verbatim, outside)


def match_text(
    passages: Sequence[Passage], transcript: Transcript, name: str
) -> tuple[Matching, bool]:
    """The text matched with the transcript, and whether it is verbatim."""
    typed, heard = typed_tokens(passages, transcript.language), heard_tokens(transcript)
    whole = heard_tokens(transcript, verbatim=True)
    if verbatim := is_verbatim(typed, heard, whole):
        heard = whole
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
        lines = _listed([repr(shorten(passages[index].text, 50)) for index in sorted(unspoken)])
        progress.notice(f"{PurePath(name).name}: left out as a title or a note: {lines}")


def _notice_untyped(
    matching: Matching, stretches: Sequence[range], name: str, outcome: str = ""
) -> None:
    runs = (matching.heard[stretch.start : stretch.stop] for stretch in stretches)
    if spans := merge_intervals(map(_extent, runs), STRETCH_SECONDS / 2):
        listed = _listed([f"{clock(start)} to {clock(end)}" for start, end in spans])
        progress.notice(
            f"{PurePath(name).name}: the speech from {listed} is not in the text{outcome}"
        )


def _notice_estimated(matching: Matching, times: Sequence[Timed], name: str) -> None:
    tokens = zip(matching.typed, times, strict=True)
    if guessed := [time.start for token, time in tokens if time.estimated and not token.silent]:
        progress.notice(
            f"{PurePath(name).name}: {len(guessed):,} of {len(times):,} words couldn't be placed,"
            f" and are marked as estimated (the first at {clock(min(guessed))})"
        )


def _untyped_stretches(matching: Matching) -> list[range]:
    """The long runs of heard tokens that the text lacks."""
    stretches = []
    for free, run in groupby(range(len(matching.heard)), matching.free.__getitem__):
        indices = list(run)
        start, end = _extent([matching.heard[index] for index in indices])
        if free and len(indices) >= STRETCH_WORDS and end - start >= STRETCH_SECONDS:
            stretches.append(range(indices[0], indices[-1] + 1))
    return stretches


def _extent(tokens: Sequence[Heard]) -> Span:
    return min(token.start for token in tokens), max(token.end for token in tokens)


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - MOST_LISTED} more" if len(items) > MOST_LISTED else ""
    return ", ".join(items[:MOST_LISTED]) + more
