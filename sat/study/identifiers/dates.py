"""Dates, in text whose number words are padded digits: "nineteen" is `19______` there."""

import re

from sat.study.identifiers.spelling import GAP

_ORDINAL = r"\d+(?:st|nd|rd|th)_*"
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
_PAUSE = r",?(?:\.? (?:u[hm]+|erm?),?)* "
_SLASH = r" (?:slash|stroke|dash) "
_AND_YEAR = rf"(?:{_PAUSE}(?:of |in )?{_SHORT_YEAR})?"
_MONTH_NOT_VERB = (
    rf"(?!(?-i:may|march|May(?= I))\b(?!{_PAUSE}(?:{_YEAR}|(?:the )?{_ORDINAL}))){_MONTH}"
)
DATE = re.compile(
    r"\b(?<!\d[./-])(?:\d{1,2}([./-])\d{1,2}\1\d\d(?:\d\d)?|\d{4}([./-])\d{1,2}\2\d{1,2}"
    rf"|{_DAY}{_PAUSE}(?:of{_PAUSE}{_MONTH}|{_MONTH_NOT_VERB}){_AND_YEAR}"  # 3rd of June 1981
    rf"|{_MONTH}{_PAUSE}(?:of )?{_YEAR}"  # June 1981
    rf"|{_MONTH_NOT_VERB}{_PAUSE}(?:the )?{_DAY}{_AND_YEAR}"  # June the 3rd
    rf"|{_DAY} of the {_DAY}{_PAUSE}{_SHORT_YEAR}"  # 3rd of the 6th, 81
    rf"|(?:oh )?{_DAY}{_SLASH}(?:oh )?{_DAY}{_SLASH}(?:{_SHORT_YEAR}|(?:oh )?{_DAY})"
    rf"|(?:[23]0_+[ -])?{_ORDINAL} (?-i:May)(?= I)"  # "3rd May I think", but not "two, may I"
    rf"|(?-i:(?!Oh|In)[A-Z][A-Za-z]+) {_DAY}, {_YEAR}(?!{GAP}\d)"  # A misheard month.
    r")\b(?![./-]\d)",
    re.IGNORECASE,
)
# Elsewhere, the word between a day and a year is taken for a month.
FOREIGN_DATE = re.compile(
    r"\b\d\d?(?:\.|er|º)?_* (?:de )?[^\W\d]{3,} (?:del? )?(?:19|20)\d\d_*\b"
    r"|(?:\d{4}[年년] ?)?\d\d?[月월] ?\d\d?[日号號일]"
)
