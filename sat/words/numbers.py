"""One way to write English numbers: in words up to ten, and in digits from 11.

Recognisers change between the two from one window to the next. What may be no plain number, such
as "nineteen ninety", "twenty first", "5 mg" or "May 5", stays as it was written.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sat.text.punctuation import continues, ends_sentence, split_word, word_set
from sat.text.spoken_english import NUMBER_WORDS, ONES, TEENS, TENS, is_common, usage
from sat.transcript import Word

MAX_PAUSE = 1.0  # seconds between the words of one number
SMALL = ONES.split()
VALUES = {word: value for value, word in enumerate([*SMALL, *TEENS.split()])} | {
    word: 10 * tens for tens, word in enumerate(TENS.split(), 2)
}
_DIGIT, _TENS = "|".join(SMALL[1:10]), TENS.replace(" ", "|")
_TO_99 = rf"(?:(?:{_TENS})(?: (?:{_DIGIT}))?|{_DIGIT}|ten|{TEENS.replace(' ', '|')})"
_TO_999 = rf"(?:{_TO_99} hundred(?:(?: and)? {_TO_99})?|{_TO_99})"
NUMBER = re.compile(
    rf"(zero|{_TO_999}(?: thousand(?:(?: and)? {_TO_999})?)?)(?: point((?: (?:zero|{_DIGIT}))+))?"
)
PARTS = NUMBER_WORDS - {"million", "billion"}  # "20 million" keeps its word.
LINKS = {("hundred", "and"), ("thousand", "and")}
# Before these, a number is only the start of an ordinal, a year or a time.
TAILS = word_set("first second third fourth fifth sixth seventh eighth ninth oh o o'clock")


def uniform_numbers(words: Sequence[Word]) -> list[Word]:
    """The words, with each English number written the one way. It then takes a single word."""
    written: list[Word] = []
    done = 0
    for first, stop in _numbers(words):
        before = words[first - 1].text if first else ". "
        after = words[stop].text if stop < len(words) else ""
        said = words[first:stop]
        if continues(before, said[0].text) or continues(said[-1].text, after):
            continue
        if text := _in_digits(said, after) or _in_words(said, before, after):
            chances = [word.confidence for word in said if word.confidence is not None]
            text = f" {text}{split_word(said[-1].text)[1]}"
            number = replace(
                said[0], text=text, end=said[-1].end, confidence=min(chances, default=None)
            )
            written += [*words[done:first], number]
            done = stop
    return [*written, *words[done:]]


def _numbers(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """The first and stop of each unbroken run of number words and digits."""
    stems = [split_word(word.text)[0].lower() if word.language == "en" else "" for word in words]
    numeric = [stem.isdecimal() or PARTS.issuperset(stem.split("-")) for stem in stems] + [False]

    def goes_on(at: int) -> bool:
        last, word = words[at - 1 : at + 1]
        near = word.start - last.end < MAX_PAUSE and word.speaker == last.speaker
        linking = stems[at] == "point" or (stems[at - 1], stems[at]) in LINKS
        return (
            near and not split_word(last.text)[1] and (numeric[at] or (linking and numeric[at + 1]))
        )

    stop = 0
    for first, stem in enumerate(stems):
        opens = numeric[first] or (stem == "a" and stems[first + 1 : first + 2] == ["hundred"])
        if opens and first >= stop:
            stop = next((at for at in range(first + 1, len(words)) if not goes_on(at)), len(words))
            yield first, stop


def _in_digits(said: Sequence[Word], after: str) -> str | None:
    spoken = " ".join(split_word(word.text)[0] for word in said).lower().replace("-", " ")
    spoken = re.sub("^a (?=hundred )", "one ", spoken)  # "A hundred" alone is seldom exact.
    found = NUMBER.fullmatch(spoken)
    if not found or (not split_word(said[-1].text)[1] and split_word(after)[0].lower() in TAILS):
        return None
    value = _value(found[1].split())
    decimals = "".join(str(VALUES[word]) for word in (found[2] or "").split())
    whole = f"{value:,}" if value >= 10_000 else str(value)
    if decimals:
        return f"{whole}.{decimals}" if value != 1 else None  # "At one point two came."
    return whole if value >= len(SMALL) else None


def _value(words: Sequence[str]) -> int:
    thousands = rest = 0
    for word in words:
        if word == "thousand":
            thousands, rest = 1000 * rest, 0
        else:
            rest = 100 * rest if word == "hundred" else rest + VALUES.get(word, 0)
    return thousands + rest


def _in_words(said: Sequence[Word], before: str, after: str) -> str | None:
    digits, marks = split_word(said[0].text)
    if len(said) > 1 or digits not in map(str, range(len(SMALL))):
        return None
    (last, gap), following = split_word(before), split_word(after)[0]
    label = not gap and last != last.lower() and not is_common(last.lower())  # "iPhone 7"
    plain = following in usage().ordinary or is_common(following.lower())
    unit = not marks and after and (not plain or following == "am")  # "5 mg", "5 May", "5 p.m."
    if label or unit:
        return None
    word = SMALL[int(digits)]
    return word.capitalize() if ends_sentence(before) else word
