"""Times for every typed token: its partner's, those that forcing finds, or an estimate."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from kaldi_stage.intervals import Span, at_least, intersect, merge_intervals, subtract
from sat.aligning.matching import Matching
from sat.aligning.tokens import Heard, Typed
from sat.formats.imports.timing import spread
from sat.text.punctuation import ends_sentence
from sat.transcript import Transcript, spans_by_speaker

WORD_SECONDS, LETTER_SECONDS = 0.08, 0.045  # A word usually lasts the first, plus each letter's.
MISHEARD_WORDS = 3  # A longer run that is unlike what was heard is a paraphrase.
NUMBER_WORDS = 7  # the most that stand for one numeral
ALIKE = 0.5  # the share of letters in common
OWN_VOICE = 0.3  # the share of a speaker's words from which a voice is theirs
BREATH = 0.2  # seconds between words that leave no room for another


class Timed(NamedTuple):
    start: float
    end: float
    estimated: bool = False


class Gap(NamedTuple):
    """Words that were not heard, with the text before them and the time in which they must lie."""

    words: tuple[str, ...]
    before: str
    start: float
    end: float


# Looks for each gap's words in the sound, and gives each word's times, or None if it isn't there.
Force = Callable[[Sequence[Gap]], Sequence[Sequence[Timed | None]]]


def time_tokens(matching: Matching, transcript: Transcript, force: Force | None) -> list[Timed]:
    times: list[Timed | None] = [None] * len(matching.typed)
    for index, (_, heard) in matching.matched():
        times[index] = Timed(heard.start, heard.end)
    for run in _misheard_runs(matching):
        times[run.start : run.stop] = _time_misheard(matching, run, times[run.start : run.stop])
    windows: dict[int, Span] = {}
    for gap in matching.gaps():
        low, high = matching.window(gap)
        windows |= dict.fromkeys(gap, (low, max(low, min(high, transcript.duration))))
    if force:
        _force_gaps(matching, times, windows, _unexplained(matching, transcript), force)
    wordless = _wordless_turns(matching.heard, transcript)
    for run in _untimed(matching, times):
        bounds = _bounds(matching, times, run, windows[run.start])
        times[run.start : run.stop] = _estimate(matching, run, bounds, wordless, times)
    return [time for time in times if time]


def _misheard_runs(matching: Matching) -> list[range]:
    equal = {index for index, (typed, heard) in matching.matched() if typed.key == heard.key}
    others = [i for i, token in enumerate(matching.typed) if i not in equal and not token.silent]
    return [run for run in matching.runs(others) if any(matching.matched(run))]


def _time_misheard(matching: Matching, run: range, times: list[Timed | None]) -> list[Timed | None]:
    """Typed words in place of others. "ramipril" takes the whole time of "ram a pril"."""
    partners = [index for index in matching.pairs[run.start : run.stop] if index is not None]
    before, after = matching.ends(run)
    enclosed = before is not None and after is not None
    if before is not None and after is not None and after - before <= 2 * len(run) + 3:
        between = range(before + 1, after)
        partners += [j for j in between if matching.free[j] and not matching.heard[j].minor]
    heard = sorted((matching.heard[index] for index in partners), key=lambda token: token.start)
    typed = [matching.typed[index] for index in run]
    ours, theirs = ("".join(token.key for token in side) for side in (typed, heard))
    alike = Indel.normalized_similarity(ours, theirs) >= ALIKE
    numeral = len(run) <= NUMBER_WORDS and any(map(str.isdigit, ours + theirs))
    guessed = not (alike or numeral or (enclosed and len(run) <= MISHEARD_WORDS))
    if len(heard) != len(typed) and (numeral or 2 / 3 <= len(ours) / len(theirs) <= 3 / 2):
        spans = spread([token.key for token in typed], heard[0].start, heard[-1].end)
        return [Timed(*span, guessed) for span in spans]
    return [time and time._replace(estimated=guessed) for time in times]


def _untimed(matching: Matching, times: Sequence[Timed | None]) -> list[range]:
    return matching.runs([index for index, time in enumerate(times) if time is None])


def _neighbours(
    matching: Matching, times: Sequence[Timed | None], run: range
) -> tuple[Timed | None, Timed | None]:
    typed, passage = matching.typed, matching.typed[run.start].passage
    before, after = (
        times[index] if 0 <= index < len(typed) and typed[index].passage == passage else None
        for index in (run.start - 1, run.stop)
    )
    return before, after


def _bounds(matching: Matching, times: Sequence[Timed | None], run: range, window: Span) -> Span:
    """The room that a run has between its timed neighbours, or else in its window."""
    before, after = _neighbours(matching, times, run)
    low, high = before.end if before else window[0], after.start if after else window[1]
    above = times[run.start - 1] if run.start else None
    speakers = {token.speaker for token in matching.typed[max(run.start - 1, 0) : run.start + 1]}
    if above and not before and len(speakers) == 1:
        low = max(low, above.end if above.estimated else above.start)
    return (min(low, high), high) if after else (low, max(low, high))


def _force_gaps(
    matching: Matching,
    times: list[Timed | None],
    windows: dict[int, Span],
    unexplained: Sequence[Span],
    force: Force,
) -> None:
    typed, gaps, spoken = matching.typed, [], []
    for run in _untimed(matching, times):
        if indices := [index for index in run if not typed[index].silent]:
            lead = range(max(run.start - 3, 0), run.start)
            before = "".join(typed[index].text for index in lead if not typed[index].silent)
            words = tuple(typed[index].text for index in indices)
            low, high = _bounds(matching, times, run, windows[run.start])
            room = at_least(intersect([(low, high)], unexplained), WORD_SECONDS * len(words))
            if room:
                low, high = max(low, room[0][0] - BREATH), min(high, room[-1][1] + BREATH)
            if not room and len(words) <= MISHEARD_WORDS:
                continue  # Only a longer phrase is looked for where no voice was detected.
            gaps.append(Gap(words, before, low, high))
            spoken.append(indices)
    for indices, found in zip(spoken, force(gaps), strict=True):
        for index, time in zip(indices, found, strict=True):
            times[index] = time


def _unexplained(matching: Matching, transcript: Transcript) -> list[Span]:
    """Where somebody speaks, and no matched word of theirs accounts for it."""
    matched = [heard for _, (_, heard) in matching.matched()]
    return merge_intervals(chain(*_wordless_turns(matched, transcript).values()))


def _wordless_turns(heard: Sequence[Heard], transcript: Transcript) -> dict[str | None, list[Span]]:
    """For each voice, where it speaks and no word was recognised."""
    worded: dict[str | None, list[Span]] = {}
    for token in heard:
        worded.setdefault(token.speaker, []).append((token.start, token.end))
    return {
        voice: subtract(turns, merge_intervals(worded.get(voice, ()), BREATH))
        for voice, turns in spans_by_speaker(transcript.turns).items()
    }


def _estimate(
    matching: Matching,
    run: range,
    bounds: Span,
    wordless: dict[str | None, list[Span]],
    times: Sequence[Timed | None],
) -> list[Timed]:
    """Words stay with the rest of their sentence. Whole sentences go where their voice is heard."""
    typed, (low, high) = matching.typed, bounds
    before, after = _neighbours(matching, times, run)
    lengths = [_usual_length(typed[index]) for index in run]
    scale = min(1.0, (high - low) / (sum(lengths) or 1.0))
    edges = [scale * edge for edge in (0.0, *accumulate(lengths))]
    breaks = list(_sentence_breaks(typed, run, before is None, after is None)) or [0]
    first, last = breaks[0], breaks[-1]
    earliest, latest = low, high - edges[-1]
    shares = matching.voices.get(typed[run.start].speaker) or dict.fromkeys(wordless, 1.0)
    own = [voice for voice, share in shares.items() if share > OWN_VOICE]
    room = [span for voice in own for span in intersect([bounds], wordless.get(voice, []))]
    if before is None and typed[run.start].passage in matching.stamps:
        free = matching.stamps[typed[run.start].passage]
    elif room and edges[last] > edges[first]:
        free = max(room, key=lambda span: min(span[1] - span[0], edges[-1] + BREATH))[0]
    else:  # Straight after the words above.
        free = above.end if run.start and (above := times[run.start - 1]) else latest
    free = max(earliest, min(free, latest))
    origins = [earliest] * first + [free] * (last - first) + [latest] * (len(run) - last)
    spans = zip(origins, pairwise(edges), strict=True)
    return [Timed(origin + start, origin + end, True) for origin, (start, end) in spans]


def _sentence_breaks(typed: Sequence[Typed], run: range, opens: bool, ends: bool) -> Iterator[int]:
    """The places in the run, from 0 to its length, that lie between sentences or passages."""
    for place in range(len(run) + 1):
        edge = (opens and place == 0) or (ends and place == len(run))
        if edge or ends_sentence(typed[run.start + place - 1].text):
            yield place


def _usual_length(token: Typed) -> float:
    return 0.0 if token.silent else WORD_SECONDS + LETTER_SECONDS * len(token.key)
