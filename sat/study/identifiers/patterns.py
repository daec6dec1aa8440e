"""Identifiers that rules can find: dates, numbers, codes, addresses and spelled letters.

Numbers may be spoken. The patterns therefore read a copy of the text in which each number word is
written in digits and padded to its own length, so that a span there is the same span in the text.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from text_to_num import alpha2digit

from sat.study.identifiers.spelling import GAP, Span, addresses, spelled_letters

NUMBER_LANGUAGES = ("en", "da", "de", "es", "fr", "it", "nl", "pt")  # whose number words are read
# The fewest that identify, where no word such as "postcode" says what they are.
FEWEST_DIGITS, FEWEST_CODE_CHARACTERS, FEWEST_LETTERS = 6, 5, 4

_CARDINAL, _ORDINAL = r"\d+_*", r"\d+(?:st|nd|rd|th)_*"
_DAY = r"(?:[23]0_+[ -])?\d\d?(?:st|nd|rd|th)?_*"
_YEAR = (
    r"(?:(?:19|20)\d\d|2_+ 1000_+(?: and)?(?:[ -]\d\d?_+){0,2}"
    r"|(?:19|20)_+[ -](?:100_+ (?:and )?)?(?:(?:oh|o|\d0_+)[ -])?\d\d?_+|'\d\d)"
)
_SHORT_YEAR = rf"(?:{_YEAR}|[3-9]0_+[ -]\d_+|[3-9]\d)"
_MONTH = (
    r"(?:january|february|march|april|may|june|july|august|september|october|november|december"
    r"|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
)
_PAUSE = r",?(?: (?:u[hm]+|erm?),?)* "
_SLASH = r" (?:slash|stroke|dash) "
_AND_YEAR = rf"(?:{_PAUSE}(?:of |in )?{_SHORT_YEAR})?"
_MONTH_NOT_VERB = (
    rf"(?!(?-i:may|march|May(?= I))\b(?!{_PAUSE}(?:{_YEAR}|(?:the )?{_ORDINAL}))){_MONTH}"
)
_DATE = re.compile(
    r"\b(?<!\d[./-])(?:\d{1,2}([./-])\d{1,2}\1\d\d(?:\d\d)?|\d{4}([./-])\d{1,2}\2\d{1,2}"
    rf"|{_DAY}{_PAUSE}(?:of{_PAUSE}{_MONTH}|{_MONTH_NOT_VERB}){_AND_YEAR}"
    rf"|{_MONTH}{_PAUSE}(?:of )?{_YEAR}"
    rf"|{_MONTH_NOT_VERB}{_PAUSE}(?:the )?{_DAY}{_AND_YEAR}"
    rf"|{_DAY} of the {_DAY}{_PAUSE}{_SHORT_YEAR}"
    rf"|(?:oh )?{_DAY}{_SLASH}(?:oh )?{_DAY}{_SLASH}(?:{_SHORT_YEAR}|(?:oh )?{_DAY})"
    rf"|(?:[23]0_+[ -])?{_ORDINAL} (?-i:May)(?= I)"
    rf"|(?-i:(?!Oh|In)[A-Z][a-z]+) {_DAY}, {_YEAR}(?!{GAP}\d)"  # A misheard month.
    r")\b(?![./-]\d)",
    re.IGNORECASE,
)
# Elsewhere, the word between a day and a year is taken for a month.
_FOREIGN_DATE = re.compile(
    r"\b\d\d?(?:\.|er|º)?_* (?:de )?[^\W\d]{3,} (?:del? )?(?:19|20)\d\d_*\b"
    r"|(?:\d{4}[年년] ?)?\d\d?[月월] ?\d\d?[日号號일]"
)

_DIGIT = rf"(?:(?i:double|triple|treble) )?(?:{_CARDINAL}|(?i:oh?))\b"
_DIGITS = re.compile(rf"(?:\+|\b(?i:plus) |\(|\b){_DIGIT}(?:(?:{GAP}|/|\) ?| \(){_DIGIT})*")
_AMOUNT = re.compile(
    r"[1-9]\d{0,2}(?:[,.]\d{3})+(?:[.,]\d\d?)?|\d{1,4}[.,]\d+|[1-9].*\b10{2,}_+.*|.*\b1000000\b.*"
    r"|(?:(?:19|20)\d\d\W*)+"
)
_ITEM = r"(?:(?:double )?(?!OK|[Ia],? [a-z]{2}|[A-Z]{5,}\b)(?:[A-Z\d]+_*|[a-z]|oh))\b(?!['’])"
_CODE = re.compile(rf"\b(?![Ia] (?!\w\b))(?<!['’]){_ITEM}(?:(?:,? |\. (?=\w\b)|[-/]){_ITEM})*")
_POSTCODE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]?\d[A-Z]{2}|(?:[A-Z]\d){3}|\d{4}[A-Z]{2}")
_BRITISH_POSTCODE = re.compile(r"(?<![\w-])[A-Z]{1,2}\d[A-Z\d]?[ ,-]{0,2}\d[A-Z]{2}\b", re.I)
_ALPHABET_WORD = re.compile(r"\b([a-z]),? (?:for|as in) \1\w+", re.IGNORECASE)  # B for bravo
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
    rf"\b{_HOUSE},? (?:(?:[A-Z][\w'’.-]+ ){{1,3}}(?=[A-Z])(?i:{_ROAD})"
    r"|(?!(?:an?|the|of|on|in|to|way|more|minutes?) )(?:[\w'’]+ ){1,2}(?<!the )"
    r"(?:road|street|avenue|lane|crescent|terrace|boulevard))\b"
    r"|\b[A-ZÄÖÜ]\w+(?:straße|strasse|straat|weg|gasse|gatan|vej) \d+_*[a-d]?\b"
)
_I_OR_A = re.compile(r"[Iia] [a-z]{2}")
_WORD = re.compile(r"[^\W\d_]{2,}")


def find(text: str, language: str | None) -> list[Span]:
    """Each identifier as one span. Where two overlap, the longer wins."""
    language = (language or "en")[:2]
    found = [*addresses(text), *_spelled(text)]
    if language in NUMBER_LANGUAGES:
        text = _WORD.sub(lambda word: _in_digits(word[0], language), text)
    if re.search(r"\d", text):
        forms = [("date", _DATE), ("address", _STREET), ("postcode", _BRITISH_POSTCODE)]
        for kind, form in forms if language == "en" else [*forms, ("date", _FOREIGN_DATE)]:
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
    run = re.sub(r"\b(?:PLUS|U[HM]+|ERM?)\b", "", run.upper())
    run = re.sub(r"\b([2-9])0_+[ -]([1-9])_+", r"\1\2", re.sub(r"\bOH\b", "0", run))
    run = re.sub(r"(?:DOUBLE|TR(?:IP|EB)LE) (\w)", r"\1\1", run)
    return re.sub(r"[\W_]", "", re.sub(r"\bO\b(?=\W+\d)", "0", run))
