"""Clean text: what was said without its disfluencies, with capitals and marks mended to match.

Only case and punctuation ever change in a word that stays.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sat.layout.disfluencies import find_disfluencies
from sat.layout.order import in_reading_order, reading_order
from sat.layout.style import PLAIN, Style
from sat.text.punctuation import capitalised, ends_sentence, is_unspaced, split_word, word_set
from sat.text.spoken_english import UNFINISHED, is_common, usage
from sat.transcript import Transcript, Word

COMMAS = ",，、،"
ELLIPSES = ("..", "…")
ABANDONED = 5.0  # seconds after which a speaker who was interrupted starts a new sentence
ASKING = word_set("can could will would do did have are were if when that")  # ... you
# In lower case after a filler, these carry on a sentence that the recogniser ended too early.
CARRYING_ON = word_set("and or but because when while if that which to in on at for with of from")


def readable(transcript: Transcript, style: Style = PLAIN) -> Transcript:
    """The transcript with its words in reading order and, unless verbatim, cleaned."""
    words = in_reading_order(transcript.words)
    if not style.verbatim:
        gone, texts = _cleaning(words, transcript.language)
        for at, text in texts.items():
            words[at] = replace(words[at], text=text)
        words = [word for at, word in enumerate(words) if at not in gone]
    return replace(transcript, words=tuple(words))


def shown(words: Sequence[Word], language: str | None) -> dict[int, str]:
    """The text of each word that clean text shows, by its index, in reading order."""
    order = reading_order(words)
    gone, texts = _cleaning([words[index] for index in order], language)
    kept = ((at, index) for at, index in enumerate(order) if at not in gone)
    return {index: texts.get(at, words[index].text) for at, index in kept}


def omitted(
    words: Sequence[Word], language: str | None, order: Sequence[int] | None = None
) -> set[int]:
    """The indices of the words that clean text leaves out. `order` is their `reading_order`."""
    return {index for index in disfluent(words, language, order) if not words[index].keep}


def disfluent(
    words: Sequence[Word], language: str | None, order: Sequence[int] | None = None
) -> set[int]:
    """The indices of the fillers, fragments and repetitions, whether or not they have `keep`."""
    order = order or reading_order(words)
    return {order[at] for at in find_disfluencies([words[index] for index in order], language)}


def _cleaning(words: Sequence[Word], language: str | None) -> tuple[set[int], dict[int, str]]:
    """For words in reading order: the positions that go, and the new texts of some that stay."""
    gone = {at for at in find_disfluencies(words, language) if not words[at].keep}
    texts = [word.text for word in words]
    for first, stop in _gaps(sorted(gone)):
        _close_gap(words, texts, first, stop, words[first].language or language)
    if language and not "".join(texts).islower():
        for at in _lower_case_openings(words, texts, gone, language):
            texts[at] = capitalised(texts[at], words[at].language or language)
    return gone, {at: text for at, text in enumerate(texts) if text is not words[at].text}


def _gaps(positions: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The first and stop of each run of consecutive positions."""
    first = 0
    for index, at in enumerate(positions, 1):
        if index == len(positions) or positions[index] != at + 1:
            yield positions[first], at + 1
            first = index


def _close_gap(
    words: Sequence[Word], texts: list[str], first: int, stop: int, language: str | None
) -> None:
    """Change the texts on either side of the words that go, so that they read on."""
    last = first - 1
    speaker = words[last].speaker if first else None
    runs_on = first > 0 and stop < len(words) and words[stop].speaker == speaker
    for at in range(first, stop) if first else ():
        if words[at].speaker == speaker and (marks := split_word(texts[at])[1]):
            texts[last] = _before_gap(texts, last, marks, runs_on, language)
    if stop == len(words):
        return
    text = texts[stop]
    own = [texts[at] for at in range(first, stop) if words[at].speaker == words[stop].speaker]
    if texts[first][:1].isspace() and not text[:1].isspace() and not is_unspaced(text):
        text = f" {text}"
    if runs_on and not ends_sentence(texts[last]):
        if language == "en" and _has_stray_capital(texts, stop):
            text = text.lower()
    elif any(each != each.lower() for each in own):
        text = capitalised(text, language)
    elif runs_on and language == "en" and text[1:] in CARRYING_ON and _is_early_end(words, last):
        texts[last] = texts[last][:-1]
    texts[stop] = text


def _before_gap(
    texts: Sequence[str], at: int, marks: str, runs_on: bool, language: str | None
) -> str:
    """A word takes the sentence's end from one that goes, or loses a comma that it caused."""
    text = texts[at]
    if ends_sentence(text):
        return text
    if ends_sentence(marks) and not (runs_on and marks.endswith(ELLIPSES)):
        return text.rstrip(COMMAS + " ") + marks.lstrip(COMMAS + "-")
    if language == "en" and runs_on and text.endswith(",") and marks.endswith(","):
        word, before = _stem(text), _stem(texts[at - 1]) if at else ""
        if word in UNFINISHED or (word == "you" and before in ASKING):
            return text[:-1]
    return text


def _has_stray_capital(texts: Sequence[str], at: int) -> bool:
    """Whether a word inside a sentence has a capital for no reason, unlike "I" or "The Hague"."""
    word = split_word(texts[at])[0]
    if not word[:1].isupper() or word[1:] != word[1:].lower() or _stem(word[:2]) in ("i", "i'"):
        return False
    after = split_word("".join(texts[at + 1 : at + 2]))[0]
    titled = after[:1].isupper() and not is_common(after.lower())
    return len(word) > 1 and is_common(_stem(word)) and not titled


def _is_early_end(words: Sequence[Word], at: int) -> bool:
    """Whether a word's mark may be the recogniser's slip: not a reply's, nor a user's."""
    word = words[at]
    alone = not at or words[at - 1].speaker != word.speaker or ends_sentence(words[at - 1].text)
    return split_word(word.text)[1] in (".", "?") and not alone and word.confidence != 1


def _lower_case_openings(
    words: Sequence[Word], texts: Sequence[str], gone: set[int], language: str
) -> Iterator[int]:
    """The words that open a sentence without a capital."""
    latest: dict[str | None, int] = {}
    for at, word in enumerate(words):
        if at in gone:
            continue
        last = latest.get(word.speaker)
        latest[word.speaker] = at
        if last is None:
            yield at
        elif ends_sentence(texts[last]):
            spoken = word.language or language
            if texts[at].islower() and _is_full_stop(texts[last], last < at - 1, spoken):
                yield at
        elif last < at - 1 and _was_abandoned(words, last, at):
            yield at


def _was_abandoned(words: Sequence[Word], last: int, at: int) -> bool:
    """Whether a speaker's unfinished sentence was followed by another's turn and a long wait."""
    waited = words[at].start - words[last].end >= ABANDONED
    return waited and any(word.speaker != words[at].speaker for word in words[last + 1 : at])


def _is_full_stop(text: str, apart: bool, language: str) -> bool:
    """Whether a final mark is surely no abbreviation's or quotation's, nor an ellipsis."""
    word, marks = split_word(text)
    if marks != ".":
        return marks in ("?", "!")
    known = language == "en" and (word.lower() in usage().ordinary or is_common(_stem(word)))
    return known or (apart and len(word) > 3)


def _stem(text: str) -> str:
    return split_word(text)[0].lower().replace("’", "'")
