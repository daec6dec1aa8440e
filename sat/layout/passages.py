"""Grouping words for readers and scorers, and the names and times shown beside them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import inf
from pathlib import PurePath

from sat.layout.order import in_reading_order
from sat.layout.order import reading_order as reading_order
from sat.text.punctuation import continues
from sat.text.punctuation import ends_sentence as ends_sentence
from sat.text.punctuation import is_unspaced as is_unspaced
from sat.transcript import Paragraph, Transcript, Word

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
PAUSE = 1.0  # seconds that end an utterance

# Whether a run of one speaker's words, from its first to its last, ends before the next word.
Cut = Callable[[Word, Word, Word], bool]


def paragraphs(words: Sequence[Word]) -> Iterator[Paragraph]:
    """Cut at a change of speaker, a long silence, or a sentence's end once the text is long."""
    return runs(in_reading_order(words), ends_paragraph)


def ends_paragraph(first: Word, last: Word, word: Word, silence: float = inf) -> bool:
    """`silence` is the longest in the pause, where words that aren't shown lie in it."""
    pause, length = word.start - last.end, last.end - first.start
    if ends_sentence(last.text):
        return min(pause, silence) >= 3 or pause >= 10 or length >= 45
    return pause >= 10 or (length >= 120 and pause > 0)  # Some scripts mark no sentences.


def utterances(words: Sequence[Word], pause: float = PAUSE) -> Iterator[Paragraph]:
    """Cut at a change of speaker, or at a pause between whole words."""
    return runs(in_reading_order(words), at_pauses(pause))


def utterances_by_start(words: Sequence[Word]) -> list[Paragraph]:
    return sorted(utterances(words), key=lambda line: line.start)


def at_pauses(pause: float) -> Cut:
    """Also where time steps back, as it does between two sentences that were said at once."""

    def cut(first: Word, last: Word, word: Word) -> bool:
        apart = word.start - last.end >= pause or word.start < last.start
        return apart and not continues(last.text, word.text)

    return cut


def sentences(ordered: Iterable[Word]) -> Iterator[Paragraph]:
    """Utterances, cut at each sentence's end too. The words are in reading order."""
    paused = at_pauses(PAUSE)

    def cut(first: Word, last: Word, word: Word) -> bool:
        ended = ends_sentence(last.text) and not continues(last.text, word.text)
        return ended or paused(first, last, word)

    return runs(ordered, cut)


def runs(ordered: Iterable[Word], cut: Cut) -> Iterator[Paragraph]:
    """Words that are in reading order, cut at each change of speaker and wherever `cut` says."""
    run: list[Word] = []
    for word in ordered:
        if run and (word.speaker != run[0].speaker or cut(run[0], run[-1], word)):
            yield Paragraph(tuple(run))
            run = []
        if run or word.text.strip():
            run.append(word)
    if run:
        yield Paragraph(tuple(run))


def by_speaker(words: Iterable[Word]) -> dict[str | None, list[Word]]:
    own: dict[str | None, list[Word]] = {}
    for word in words:
        own.setdefault(word.speaker, []).append(word)
    return own


def whole_words(words: Iterable[Word]) -> list[Word]:
    """The words with pieces such as `well` `-known` joined. They are one speaker's, in order."""
    whole: list[Word] = []
    for word in words:
        if whole and continues(whole[-1].text, word.text):
            last = whole[-1]
            known = [each.confidence for each in (last, word) if each.confidence is not None]
            end, confidence = max(last.end, word.end), min(known, default=None)
            whole[-1] = replace(last, text=last.text + word.text, end=end, confidence=confidence)
        else:
            whole.append(word)
    return whole


def one_line(text: str) -> str:
    """Text with nothing in it that ends a line or that XML forbids."""
    return " ".join(UNPRINTABLE.sub(" ", text).split())


def shown_name(speaker: str | None) -> str:
    """Speakers are numbers until they are named."""
    if speaker is None:
        return "Unknown"
    return f"Speaker {speaker}" if is_number(speaker) else one_line(speaker)


def is_number(speaker: str) -> bool:
    return speaker.isascii() and speaker.isdigit()


def title(transcript: Transcript) -> str:
    """What the recording is called."""
    stem = transcript.source and PurePath(transcript.source.name).stem
    return transcript.id or stem or "recording"


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def fine_clock(seconds: float, point: str, places: int) -> str:
    """The time with a fraction of so many places after `point`, such as `00:01:02,500`."""
    whole, rest = divmod(round(seconds * 10**places), 10**places)
    return f"{clock(whole)}{point}{rest:0{places}}"
