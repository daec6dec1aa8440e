"""Sounds that are no words: fillers, and the starts of words that were broken off."""

import re
from collections.abc import Iterator
from itertools import compress, count, product
from operator import attrgetter

from sat.layout.disfluencies.context import JOINERS, NOTHING, REACH, Context, Token
from sat.text.fillers import is_hum
from sat.text.punctuation import ends_clause, ends_sentence, is_abbreviation, word_set
from sat.text.spoken_english import NUMBER_WORDS, UNFINISHED, is_common, usage

# "Uh huh", "uh oh" and "mm hmm", where no hyphen joins their halves.
ANSWERS = {*product(["uh"], ["huh", "oh", "hum"]), *product(["mm", "um"], ["hmm", "hm", "hum"])}
DOUBLED = ("uh", "mm")
EXCLAIMED = re.compile("[?？!！]")
NAMES = ("um", "umm", "er")  # fillers that are also names: "Dr. Um", "Umm Kulthum"

# The rest is for English.
ONSETS = word_set("th sh ch wh thr str spr scr bl br cl cr fl fr gl gr pl sl sp sw tr tw")
COMPOUND = re.compile(r"(any|some|every) \1(thing|one|body|where|times)")
# A letter may be meant: after a label, or as a variable. It is then kept unless the recogniser's
# confidence in it is below these.
LABELS = word_set("vitamin hepatitis type plan letter option grade group class size part section")
VARIABLES = "fgkmnpqtxyz"
SURE_LETTER, SURE_VARIABLE = 0.85, 0.5


def fillers_and_fragments(said: Context) -> Iterator[int]:
    for at in compress(count(), map(attrgetter("suspect"), said.tokens)):
        test = _is_hesitation if said.tokens[at].filler else _is_fragment
        if test(said, at) and said.stands_alone(at):
            yield at


def _is_hesitation(said: Context, at: int) -> bool:
    """Whether a word that is spelled like a filler is one here."""
    token, after = said.tokens[at], said.token(at, 1)
    if not token.stem or (not token.marks and (token.stem, after.stem) in ANSWERS):
        return False
    if token.stem in DOUBLED and _is_denial(said, at if after.stem == token.stem else at - 1):
        return False
    if token.marks and EXCLAIMED.search(token.marks) and said.opens_sentence(at):
        return False
    if is_hum(token.stem, token.language):
        # Only one that leads into more words: not "Hmm.", "5 mm" or the end of "mm hmm".
        before = said.token(at, -1)
        set_off = said.opens_sentence(at) or ends_clause(said.text(at, -1))
        answer = not before.marks and (before.stem, token.stem) in ANSWERS
        leads = not ends_sentence(token.marks) and _following(said, at) is not NOTHING
        return set_off and leads and not answer
    if not token.capital or token.stem not in NAMES:
        return True
    if after.capital and not token.marks and not is_common(after.stem):
        return said.opens_sentence(at)
    return not is_abbreviation(said.text(at, -1))


def _is_denial(said: Context, first: int) -> bool:
    """Whether two words are a whole sentence such as "Uh uh.", which may mean no."""
    second = said.token(first, 1) if first >= 0 else NOTHING
    doubled = second.stem == said.tokens[first].stem and not said.tokens[first].marks
    return doubled and second.marks == "." and said.tokens[first].capital


def _is_fragment(said: Context, at: int) -> bool:
    token, following = said.tokens[at], _following(said, at)
    stem, restarted = token.stem, following.stem.startswith(token.stem)
    cut, in_english = token.marks.startswith("-"), token.language == "en"
    if not (restarted or cut or len(stem) == 1 or stem in ONSETS):
        return False
    before = said.token(at, -1)
    if said.text(at, -1)[-1:].isdigit() or (before.stem in NUMBER_WORDS and not restarted):
        return False  # It is a unit.
    if cut:
        no_word = in_english and (len(stem) == 1 or stem in ONSETS) and not token.capital
        return restarted or (no_word and following.stem not in JOINERS)  # "th- and sh-sounds"
    if token.capital and not (said.opens_sentence(at) and is_common(following.stem)):
        return False  # It is a name, or a letter that is meant.
    if len(stem) == 1:
        return _is_stray_letter(said, at, following)
    if stem in usage().ordinary:
        return not token.marks and COMPOUND.fullmatch(f"{stem} {following.stem}") is not None
    if stem in ONSETS:
        return restarted or not token.marks
    named = token.capital and len(stem) == 2  # "Al always says"
    return not (named or token.marks or following.stem == stem or "-" in following.stem)


def _is_stray_letter(said: Context, at: int, following: Token) -> bool:
    token, before, after = said.tokens[at], said.token(at, -1), said.token(at, 1)
    letter, restarted = token.stem, following.stem.startswith(token.stem)
    listed = said.token(at, 2) if after.stem in JOINERS else after
    spelled = any(
        len(each.stem) == 1 and each.stem not in "ai" + letter for each in (before, listed)
    )
    if spelled or before.stem in LABELS or (token.marks and not restarted):
        return False
    if letter == "i" and not any(each.capital for each in said.tokens[max(at - 50, 0) : at + 50]):
        return False  # The text has no capitals, so this is "I".
    confidence = said.words[at].confidence
    if restarted and letter not in "io" and is_common(following.stem):
        return not token.capital or (confidence or 0) < SURE_LETTER  # "B because it is cheap."
    if token.capital or confidence is None:
        return restarted and not token.capital and letter not in VARIABLES + "o"
    breaks_off = after.filler or (is_common(after.stem) and after.stem not in UNFINISHED)
    variable = letter in VARIABLES and not breaks_off  # "n nodes", "x is", but not "n sorry"
    return confidence < (SURE_VARIABLE if variable else SURE_LETTER)


def _following(said: Context, at: int) -> Token:
    """The next word that is no filler. In "I ca I can't" it is the one after the second "I"."""
    step = 1
    while (token := said.token(at, step)).filler and step < REACH:
        step += 1
    if token.stem and token.stem == said.token(at, -1).stem:
        resumed = said.token(at, step + 1)
        return resumed if resumed.stem.startswith(said.tokens[at].stem) else token
    return token
