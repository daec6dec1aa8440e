"""What the header of a list says of its columns, in the words that researchers use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sat.errors import SatError
from sat.formats.table import Row
from sat.text.lexicon import is_ordinary
from sat.text.punctuation import word_set
from sat.text.tokens import has_unspaced, tokens

# The words that head each kind of column. Where several columns could be one, the earlier set wins.
_NEW = (
    re.compile(r"p?seudon\w*|anonym\w*|deckname|化名|假名"),
    re.compile(r"alias|corrections?|corrected|replacements?|substitute|fake|korrektur"),
    re.compile(r"id|code|codename|codigo|label|kurzel|correct|ersetzen|richtig"),
    re.compile(r"after|be|fix|new|replace|right|target|to|with|neu|said|meant|spelling|number|nr"),
)
_NAME = word_set("name names klarname nom nombre naam nome 姓名 名字")
_PEOPLE = word_set("participant person interviewee informant respondent subject speaker teilnehmer")
_OLD = word_set("""
    actual as before error errors find from heard identifier incorrect misheard misspelling mistake
    old original phrase real search source term text transcribed transcript word wrong written alt
    falsch fehler suchen
""")
_FIRST_NAME = re.compile(r"(first|given|fore|christian|vor)names?|first|prenom|voornaam")
_SURNAME = re.compile(r"(last|family|sur|nach)names?|last|nomdefamille|apellidos?|achternaam")
_NICKNAME = re.compile(r"(nick|middle|maiden|other|preferred)names?|alsoknownas|knownas|aka")
_FILE = re.compile(r"(file|recording|transcript|datei)(name)?s?")
_ADD_A_HEADER = "make the first row 'name,pseudonym' or 'old,new', and put the entries below it"


@dataclass(frozen=True)
class Columns:
    old: tuple[int, ...] = (0,)  # several for a first name and a surname
    new: int = 1
    also: tuple[int, ...] = ()  # other names of the same person
    file: int | None = None


def columns(rows: Sequence[Row], place: str) -> Columns | None:
    """What the first row says, or None if it is an entry. `place` opens any message."""
    cells = rows[0].cells
    words = [_words(cell) for cell in cells]
    joined = ["".join(own) for own in words]
    ranked = (
        [n for n, own in enumerate(words) if any(map(pattern.fullmatch, own))] for pattern in _NEW
    )
    rank, new = next(((rank, own) for rank, own in enumerate(ranked) if own), (len(_NEW), []))
    if not new and any(_NAME.intersection(own) for own in words):  # Participant,Name
        new = [n for n, own in enumerate(words) if own and set(own) <= _PEOPLE]

    def headed(pattern: re.Pattern[str]) -> list[int]:
        return [n for n, key in enumerate(joined) if pattern.fullmatch(key) and n not in new]

    parts, also = headed(_FIRST_NAME) + headed(_SURNAME), headed(_NICKNAME)
    files = headed(_FILE) if len(cells) > 2 else []
    others = [n for n in range(len(cells)) if n not in (*new, *parts, *also, *files)]
    old = _old(words, others, sure=rank < 2)
    if parts and old and _NAME.intersection(words[old[0]]):  # Name,Surname or Vorname,Name
        parts = parts + old[:1] if len(parts) == 1 and headed(_FIRST_NAME) else old[:1] + parts
    if not new or not (parts or old):
        if _looks_like_a_header(rows, words, rank):
            row = ", ".join(cells)
            raise SatError(f"{place}: can't tell whether {row!r} is a header; {_ADD_A_HEADER}")
        return None
    if rivals := next((own for own in (new, [] if parts else old) if len(own) > 1), None):
        named = " or ".join(repr(cells[n]) for n in rivals)
        mend = "keep two columns, or head those two 'name' and 'pseudonym'"
        raise SatError(f"{place}: can't tell whether to use {named}; {mend}")
    return Columns(tuple(parts or old), new[0], tuple(also), next(iter(files), None))


def _words(cell: str) -> list[str]:
    """A cell with a digit or a bracket, such as `Participant 1` or `[name]`, heads nothing."""
    if re.search(r"[\d\[]", cell):
        return []
    return [cell] if has_unspaced(cell) else [token.key for token in tokens(cell, in_parts=True)]


def _old(words: Sequence[list[str]], others: list[int], sure: bool) -> list[int]:
    """Beside a column that is surely of pseudonyms or corrections, a lone other needs no word."""
    named = [n for n in others if _NAME.intersection(words[n])]
    known = [
        n for n in others if words[n] and set(words[n]) <= _NAME | _OLD | _PEOPLE | {"full", "s"}
    ]
    return (
        [n for n in known if n in named]
        or named
        or [n for n in known if not _PEOPLE.intersection(words[n])]
        or known
        or (others if sure and len(others) == 1 and words[others[0]] else [])
    )


def _looks_like_a_header(rows: Sequence[Row], words: Sequence[list[str]], rank: int) -> bool:
    """Whether a row of plain words has one heading, or stands above nothing but codes."""
    if not all(words):
        return False
    nameless = all(map(is_ordinary, words[0]))
    codes = [bool(re.search(r"[\d\[]", row.cells[-1])) for row in rows[1:]]
    over_codes = bool(codes) and all(codes)
    return any(set(own) <= _NAME for own in words) or (over_codes and (nameless or rank < 3))
