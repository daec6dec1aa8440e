"""Identifiers that rules can find: dates, numbers, codes, addresses and spelled letters.

Numbers may be spoken. The patterns therefore read a copy of the text in which each number word is
written in digits and padded to its own length, so that a span there is the same span in the text.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from text_to_num import alpha2digit

from sat.study.identifiers.dates import DATE, FOREIGN_DATE
from sat.study.identifiers.spelling import GAP, Span, addresses, spelled_letters

NUMBER_LANGUAGES = ("en", "da", "de", "es", "fr", "it", "nl", "pt")  # whose number words are read
# The fewest that identify, where no word such as "postcode" says what they are.
FEWEST_DIGITS, FEWEST_CODE_CHARACTERS, FEWEST_LETTERS = 6, 5, 4

_CARDINAL = r"\d+_*"
_SAID_GAP = r",? (?:dash|hyphen|slash|stroke|point|dot|(?<=00____ )and),? "
_DIGIT = rf"(?:(?i:double|triple|treble) )?(?:{_CARDINAL}|(?i:oh?))\b"
_DIGITS = re.compile(
    rf"(?:\+|\b(?i:plus) |\(|\b){_DIGIT}(?:(?:{GAP}|{_SAID_GAP}|/|\) ?| \(){_DIGIT})*"
)
_AMOUNT = re.compile(
    r"[1-9]\d{0,2}(?:[,.]\d{3})+(?:[.,]\d\d?)?"  # 1,500,000
    r"|\d{1,4}[.,]\d+|[^a-z]+ point [^a-z]+"  # 3.14159
    r"|(?!(?:.* [a-z]{4,} ){2})[1-9].*\b10{2,}_+.*"  # "hundred", unless "dash" is said twice
    r"|.*\b1000000\b.*"
    r"|(?:(?:19|20)\d\d\W*)+"  # years
)
# A code is letters and digits in groups. "I" and "a" before a word are no part of it.
_ITEM = r"(?:(?:double )?(?!OK|[Ia],? [a-z]{2}|[A-Z]{5,}\b)(?:[A-Z\d]+_*|[a-z]|oh))\b(?!['’])"
_CODE = re.compile(rf"\b(?![Ia] (?!\w\b))(?<!['’]){_ITEM}(?:(?:,? |\. (?=\w\b)|[-/]){_ITEM})*")
_POSTCODE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]?\d[A-Z]{2}|(?:[A-Z]\d){3}|\d{4}[A-Z]{2}")
_BRITISH_POSTCODE = re.compile(r"(?<![\w-])[A-Z]{1,2}\d[A-Z\d]?[ ,-]{0,2}\d[A-Z]{2}\b", re.I)
_ALPHABET_WORD = re.compile(r"\b([a-z]),? (?:for|as in) \1\w+", re.IGNORECASE)  # B for bravo
# What is said just before a number, and tells that it identifies however short it is.
_ANNOUNCED = re.compile(
    r"\b(?:(?P<postcode>post ?code|postal code|zip(?: code)?|eircode)"
    r"|(?:my|your|his|her|the|our)(?: (?!zip|post)\w+){1,2} (?:number|code)"
    r"|extension|pin|id|reference)"
    r"(?: is|'s| was)?[,:]?(?: (?:u[hm]+|it's|that's),?)* $",
    re.IGNORECASE,
)

_ROAD = (
    r"(?:road|street|avenue|lane|drive|close|crescent|terrace|gardens|grove|square|court|place|way"
    r"|boulevard|mews|row|walk|hill|park|rd|st|ave)"
)
_NUMBER = rf"{_CARDINAL}(?:(?: and|-)? ?\b{_CARDINAL}){{0,2}}[a-dA-D]?"
_HOUSE = rf"(?:(?i:flat|apartment|unit) \w+,? )?{_NUMBER}"
_STREET = re.compile(
    rf"\b{_HOUSE},? (?:(?:(?:old|new|high|great|little|upper|lower) )?"
    rf"(?:[A-Z][\w'’.-]+ ){{1,3}}(?=[A-Z])(?i:{_ROAD})"
    r"|(?!(?:an?|the|of|on|in|to|way|more|minutes?) )(?:[\w'’]+ ){1,2}(?<!the )"
    r"(?:road|street|avenue|lane|crescent|terrace|boulevard))\b"
    r"|\b[A-ZÄÖÜ]\w+(?:straße|strasse|straat|weg|gasse|gatan|vej) \d+_*[a-d]?\b"
)
# After "spelled", a letter may have been written as the word that it sounds like.
_HEARD_LETTER = r"(?:\w|[A-Z]{2,}|(?i:be|see|dee|gee|jay|kay|oh|are|tea|you|why|ye|double))\b(?!')"
_SPELLING = re.compile(
    rf"\b(?i:spel[lt]\w*)(?: it| that)?(?: is)?[,:]? "
    rf"({_HEARD_LETTER}(?:{GAP}{_HEARD_LETTER}){{2,}})"
)
_I_OR_A = re.compile(r"[Iia] (?!(?:if|and|or|but|so|for|that|as|in)\b)[a-z]{2}")
_WORD = re.compile(r"[^\W\d_]{2,}")


def find(text: str, language: str | None) -> list[Span]:
    """Each identifier as one span. Where two overlap, the longer wins."""
    language = (language or "en")[:2]
    found = [*addresses(text), *_spelled(text)]
    if language in NUMBER_LANGUAGES:
        text = _WORD.sub(lambda word: _in_digits(word[0], language), text)
    if re.search(r"\d", text):
        forms = [("date", DATE), ("address", _STREET), ("postcode", _BRITISH_POSTCODE)]
        for kind, form in forms if language == "en" else [*forms, ("date", FOREIGN_DATE)]:
            found += [Span(*each.span(), kind) for each in form.finditer(text)]
            text = form.sub(lambda each: "|" * len(each[0]), text)
        text = _ALPHABET_WORD.sub(lambda each: each[1].upper().ljust(len(each[0]), "_"), text)
        found += [*_numbers(text), *_codes(text)]
    chosen: list[Span] = []
    for span in sorted(found, key=lambda span: span.start - span.end):
        if all(span.end <= other.start or other.end <= span.start for other in chosen):
            chosen.append(span)
    return sorted(chosen)


@lru_cache(1 << 16)
def _in_digits(word: str, language: str) -> str:
    """`19______` for "nineteen", and any word that is no number stays."""
    digits = alpha2digit(word.lower(), language, 0)
    return digits.ljust(len(word), "_")[: len(word)] if digits[0].isdigit() else word


def _spelled(text: str) -> Iterator[Span]:
    """Runs of letters, but not a stutter or a short abbreviation such as "M R I"."""
    for found in _SPELLING.finditer(text):
        yield Span(*found.span(1), "letters")
    for letters in spelled_letters(text):
        gaps = [text[before.end : after.start] for before, after in pairwise(letters)]
        if _I_OR_A.match(text, letters[-1].start) and gaps[-2:-1] != gaps[-1:]:
            letters.pop()  # It begins what is said next.
        start, end = letters[0].start, letters[-1].end
        fewest = FEWEST_LETTERS - bool(re.search("[-,]", text[start:end]))
        keys = {letter.key for letter in letters}
        if len(letters) >= fewest and len(keys - {"a", "i"}) > 1:
            yield Span(start, end, "letters")


def _numbers(text: str) -> Iterator[Span]:
    for found in _DIGITS.finditer(text):
        digits = _characters(found[0])
        announced = _ANNOUNCED.search(text, max(0, found.start() - 60), found.start())
        if announced and len(digits) >= 3 and not _AMOUNT.fullmatch(found[0]):
            kind = "postcode" if announced["postcode"] else "number"
        elif len(digits) < FEWEST_DIGITS or _AMOUNT.fullmatch(found[0]) or _is_counting(found[0]):
            continue
        else:
            kind = "number"
        dialled = len(digits) > 8 and (digits[0] == "0" or not found[0][0].isdigit())
        yield Span(*found.span(), "phone" if dialled else kind)


def _is_counting(run: str) -> bool:
    """Whether numbers are counted off or guessed at, as in "ten, fifteen, twenty"."""
    numbers = [int(number) for number in re.findall(r"\d+", run)]
    return len(numbers) > 2 and 0 < numbers[0] <= numbers[-1] < 100 and numbers == sorted(numbers)


def _codes(text: str) -> Iterator[Span]:
    """Letters and digits together: postcodes, number plates, references."""
    for found in _CODE.finditer(text):
        code = _characters(found[0])
        if code.isalpha() or code.isdigit():
            continue
        announced = _ANNOUNCED.search(text, max(0, found.start() - 60), found.start())
        if _POSTCODE.fullmatch(code) or (announced and announced["postcode"]):
            yield Span(*found.span(), "postcode")
        elif announced or (
            len(code) >= FEWEST_CODE_CHARACTERS and not re.fullmatch(r"\D+\d\d?|\d{1,4}\D+", code)
        ):
            yield Span(*found.span(), "number")


def _characters(run: str) -> str:
    """What a dictated run would be written as: "oh, double 7, 90_-8_" gives 07798."""
    run = re.sub(
        r"\b(?:PLUS|U[HM]+|ERM?|AND|DASH|HYPHEN|SLASH|STROKE|POINT|DOT)\b", "", run.upper()
    )
    run = re.sub(r"\b([2-9])0_+[ -]([1-9])_+", r"\1\2", re.sub(r"\bOH\b", "0", run))
    run = re.sub(r"(?:DOUBLE|TR(?:IP|EB)LE) (\w)", r"\1\1", run)
    return re.sub(r"[\W_]", "", re.sub(r"\bO\b(?=\W+\d)", "0", run))
