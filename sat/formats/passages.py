"""Grouping words for readers and scorers, and the names and times shown beside them."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath

from sat.transcript import Paragraph, Transcript, Word

CLOSERS = "\"'”’»)\\]」』）】》"
SENTENCE_END = re.compile(f"[.?!…。？！؟।][{CLOSERS}]*$")
CLAUSE_END = re.compile(f"[,;:—–、，；：،][{CLOSERS}]*$")
TITLE = re.compile(r"\s*(Mr|Mrs|Ms|Dr|Prof|St)\.$")
OVERLAP = 0.02  # seconds; any less is rounding
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def ends_sentence(text: str) -> bool:
    return bool(SENTENCE_END.search(text)) and not TITLE.match(text)


def reading_order(words: Sequence[Word]) -> list[int]:
    """The words' indices, with each sentence kept whole where people talk at once.

    Words that overlap nobody else's stay in the order given.
    """
    phrases: list[list[int]] = []
    latest: dict[str | None, list[int]] = {}
    overlap_end = -1.0
    for index, word in enumerate(words):
        for speaker, other in latest.items():
            if speaker != word.speaker and word.start + OVERLAP < words[other[-1]].end:
                overlap_end = max(overlap_end, words[other[-1]].end)
        phrase = latest.get(word.speaker)
        if phrase:
            last = words[phrase[-1]]
            unfinished = word.start - last.end < 1 and not ends_sentence(last.text)
            if unfinished and (phrase is phrases[-1] or overlap_end > last.start):
                phrase.append(index)
                continue
        latest[word.speaker] = [index]
        phrases.append(latest[word.speaker])
    return [index for phrase in phrases for index in phrase]


def paragraphs(words: Sequence[Word]) -> Iterator[Paragraph]:
    """Cut at a change of speaker, a long silence, or a sentence's end once the text is long."""

    def cut(first: Word, last: Word, word: Word) -> bool:
        pause, length = word.start - last.end, last.end - first.start
        if ends_sentence(last.text):
            return pause >= 3 or length >= 45
        return pause >= 10 or (length >= 120 and pause > 0)  # Some scripts mark no sentences.

    return _group(words, cut)


def utterances(words: Sequence[Word], pause: float = 1.0) -> Iterator[Paragraph]:
    """Cut at a change of speaker, or at a pause between whole words."""

    def cut(first: Word, last: Word, word: Word) -> bool:
        return word.start - last.end >= pause and not continues(last.text, word.text)

    return _group(words, cut)


def utterances_by_start(words: Sequence[Word]) -> list[Paragraph]:
    return sorted(utterances(words), key=lambda line: line.start)


def continues(before: str, text: str) -> bool:
    """Whether `text` is the rest of a written word, as in `3` `.5` or `well` `-known`."""
    seam = before[-1:] + text[:1]
    return len(seam) == 2 and not any(c.isspace() or is_unspaced(c) for c in seam)


def is_unspaced(character: str) -> bool:
    """Whether its script puts no spaces between words: Chinese, Japanese, Thai and neighbours."""
    return (
        "\u0e00" <= character <= "\u109f"  # Thai, Lao, Tibetan, Myanmar
        or "\u1780" <= character <= "\u17ff"  # Khmer
        or "\u2e80" <= character <= "\u9fff"  # kana, ideographs and their punctuation
        or "\uff00" <= character <= "\uff9f"  # full-width forms
        or "\U00020000" <= character <= "\U0003ffff"
    )


def _group(words: Sequence[Word], cut: Callable[[Word, Word, Word], bool]) -> Iterator[Paragraph]:
    run: list[Word] = []
    for word in (words[index] for index in reading_order(words)):
        if run and (word.speaker != run[0].speaker or cut(run[0], run[-1], word)):
            yield Paragraph(tuple(run))
            run = []
        if run or word.text.strip():
            run.append(word)
    if run:
        yield Paragraph(tuple(run))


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
