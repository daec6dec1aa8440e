"""What a reader wants of what was said: no fillers or broken words, and the gaps mended.

Every rule errs towards keeping a word. Repeated words stay, as "had had" must.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from sat.layout.order import in_reading_order, reading_order
from sat.layout.style import PLAIN, Style
from sat.text.fillers import is_filler, is_hum
from sat.text.punctuation import (
    continues,
    ends_clause,
    ends_sentence,
    is_abbreviation,
    is_unspaced,
    word_set,
)
from sat.transcript import Transcript, Word

COMMAS = ",，、،"
# A word and what follows it. One with quotes or brackets was written on purpose, and won't match.
PLAIN_WORD = re.compile(r"\s*([\w'’ー]+(?:-\w+)*)([-–—,，、،.…。?？!！]*)\s*")
# The second halves of "uh huh", "uh oh" and "mm hmm", where no hyphen joins them.
ANSWER = re.compile(r"uh (huh|oh|hum)|(mm|um) (hmm|hm|hum)")
JOINERS = ("and", "or")  # "th- and sh-sounds" holds no broken word.

# English only. No word is spelled like these beginnings of words.
ONSETS = word_set("th sh ch wh thr str spr scr bl br cl cr fl fr gl gr pl sl sp sw tr tw")
# A single letter may be meant, as in "vitamin d deficiency", but hardly before one of these.
SMALL_WORDS = word_set("""
    the that this they then there to we was what when where which with well so she some you your
    yeah yes he his how have no not for just get did but because like my really sorry
""")
# Recognisers write a letter that is meant as a capital, or are sure of it, unless it is a variable.
VARIABLES, SURE_LETTER = "fgkmnpqtxyz", 0.8
# No comma belongs after these, so one that is there came with the filler.
UNFINISHED = word_set("""
    a an the my your our their its and but or because if of to for from with at into about than i we
    they he she is are was were am be been have has had will would could should can i'm i've i'll
    i'd it's that's we're we've we'll they're you're there's very some
""")
ASKING = word_set("can could will would do did have are were if when that")  # ... you


def readable(transcript: Transcript, style: Style = PLAIN) -> Transcript:
    """The transcript with its words in reading order and, unless verbatim, made fluent."""
    words = in_reading_order(transcript.words)
    if not style.verbatim:
        speeches = groupby(words, lambda word: word.speaker)
        words = [word for _, own in speeches for word in _fluent(list(own), transcript.language)]
    return replace(transcript, words=tuple(words))


def shown(words: Sequence[Word], language: str | None) -> dict[int, str]:
    """The text of each word that clean text shows, by its index, in reading order."""
    gone = omitted(words, language)
    kept = [index for index in reading_order(words) if index not in gone]
    clean = readable(Transcript(tuple(words), language=language)).words
    return {index: word.text for index, word in zip(kept, clean, strict=True)}


def omitted(words: Sequence[Word], language: str | None) -> set[int]:
    """The indices of the words that clean text leaves out."""
    return {index for index in disfluent(words, language) if not words[index].keep}


def disfluent(words: Sequence[Word], language: str | None) -> set[int]:
    """The indices of the fillers, fragments and repetitions, whether or not they have `keep`."""
    found = set()
    for _, own in groupby(reading_order(words), lambda index: words[index].speaker):
        indices = list(own)
        said = [words[index] for index in indices]
        for at, word in enumerate(said):
            spoken = word.language or language
            if _is_hesitation(said, at, spoken) or _is_broken(said, at, spoken):
                found.add(indices[at])
    return found


def _fluent(words: Sequence[Word], language: str | None) -> list[Word]:
    """One speaker's unbroken words, without those that a reader would stumble on."""
    kept: list[Word] = []
    dropped: list[Word] = []
    for index, word in enumerate(words):
        spoken = word.language or language
        if (
            not word.keep
            and _is_suspect(word.text, spoken)
            and (_is_hesitation(words, index, spoken) or _is_broken(words, index, spoken))
        ):
            if kept:
                kept[-1] = _closed(kept[-2:], word, index == len(words) - 1, spoken)
            dropped.append(word)
            continue
        if dropped:
            word = _opened(word, dropped, not kept or ends_sentence(kept[-1].text))
            dropped = []
        kept.append(word)
    return kept


@lru_cache(maxsize=2**16)
def _is_suspect(text: str, language: str | None) -> bool:
    """Most words can be cleared without a look at their neighbours."""
    start, marks = _parts(text)
    return is_filler(text, language) or marks.startswith("-") or _is_onset(start, language)


def _is_onset(start: str, language: str | None) -> bool:
    return language == "en" and (start in ONSETS or (len(start) == 1 and start not in "aio"))


def _is_hesitation(words: Sequence[Word], index: int, language: str | None) -> bool:
    text = words[index].text
    if not is_filler(text, language) or not _stands_alone(words, index):
        return False
    before, after = _text(words, index - 1), _text(words, index + 1)
    sound, marks = _parts(text)
    opens = not before or ends_sentence(before)
    answers = (
        not _parts(first)[1] and ANSWER.fullmatch(f"{_parts(first)[0]} {_parts(second)[0]}")
        for first, second in ((before, text), (text, after))
    )
    if not sound or any(answers) or (opens and re.search("[?？!！]", marks)):
        return False
    if is_hum(text, language):  # Only one that leads into more words: not "Hmm." or "5 mm".
        set_off = opens or ends_clause(before)
        return set_off and not ends_sentence(text) and _next_word(words, index, language) != ""
    # A capital in mid-sentence with no comma is a name's: "Dr. Um", "Umm Kulthum".
    return not text.istitle() or (bool(marks) and not is_abbreviation(before)) or opens


def _is_broken(words: Sequence[Word], index: int, language: str | None) -> bool:
    """Whether it is the start of a word that was given up: "th- the", or a bare "th the"."""
    text = words[index].text
    start, marks = _parts(text)
    following = _next_word(words, index, language)
    capital = text.isupper() and (text, following) != (" N", "no")
    cut, onset = marks.startswith("-"), _is_onset(start, language) and not capital
    unwordly = onset and len(start) > 1
    if not (cut or onset) or not start.isalpha() or ends_sentence(text):
        return False
    if not _stands_alone(words, index) or _text(words, index - 1)[-1:].isdigit():
        return False
    restarted = following.startswith(start)
    if cut:
        return restarted or (unwordly and following not in JOINERS)
    stutter = start not in VARIABLES and (words[index].confidence or 1) < SURE_LETTER
    return restarted and (unwordly or stutter or re.split("['’]", following)[0] in SMALL_WORDS)


def _stands_alone(words: Sequence[Word], index: int) -> bool:
    """Whether it is a whole written word. Where a script has no spaces, only marks can tell."""
    before, text, after = (_text(words, index + step) for step in (-1, 0, 1))
    if is_unspaced(text.lstrip()):
        return not before[-1:].isalnum() and not (text[-1].isalnum() and after)
    return not continues(before, text) and not continues(text, after)


def _closed(kept: Sequence[Word], dropped: Word, last: bool, language: str | None) -> Word:
    """The word before a gap takes the sentence's end from it, or loses a comma that it caused."""
    word, marks = kept[-1], _parts(dropped.text)[1]
    if ends_sentence(word.text):
        return word
    if ends_sentence(marks) and (last or not marks.endswith(("..", "…"))):
        return replace(word, text=word.text.rstrip(COMMAS + " ") + marks.lstrip(COMMAS + "-"))
    if language == "en" and word.text.endswith(",") and marks.endswith(",") and not last:
        first, second = _parts(kept[0].text)[0], _parts(word.text)[0]
        if second in UNFINISHED or (second == "you" and first in ASKING):
            return replace(word, text=word.text[:-1])
    return word


def _opened(word: Word, dropped: Sequence[Word], opens: bool) -> Word:
    """The word after a gap takes the capital that went with it. "iPhone" stays as it is."""
    text = word.text
    if opens and any(each.text != each.text.lower() for each in dropped) and text.islower():
        text = re.sub(r"\w", lambda letter: letter[0].title(), text, count=1)
    if dropped[0].text[:1].isspace() and not text[:1].isspace() and not is_unspaced(text):
        text = f" {text}"
    return word if text == word.text else replace(word, text=text)


def _next_word(words: Sequence[Word], index: int, language: str | None) -> str:
    """The first of the next few words that is no filler, in lower case and bare."""
    for word in words[index + 1 : index + 5]:
        if not is_filler(word.text, language):
            return word.text.lower().strip(" \"'“‘¿¡(,.?!…-")
    return ""


def _text(words: Sequence[Word], index: int) -> str:
    return words[index].text if 0 <= index < len(words) else ""


def _parts(text: str) -> tuple[str, str]:
    """A plain word in lower case, and the marks after it."""
    found = PLAIN_WORD.fullmatch(text)
    return (found[1].lower().replace("’", "'"), found[2]) if found else ("", "")
