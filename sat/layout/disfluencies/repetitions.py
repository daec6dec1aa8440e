"""Words and phrases that are said twice by accident. The first copy is the one that goes."""

from collections.abc import Iterator
from itertools import compress, count
from operator import attrgetter, eq

from sat.layout.disfluencies.context import JOINERS, REACH, Context, Token
from sat.text.punctuation import ends_sentence, is_unspaced, word_set
from sat.text.spoken_english import NUMBER_WORDS, UNFINISHED, is_common, usage

LONGEST_PHRASE = 6  # words that may be repeated
LEADS = word_set("but so because 'cause well yeah yes okay oh mean guess")  # A clause follows.
CONNECTIVES = LEADS | word_set("and or")
SUBJECTS = word_set("i you he she we they the a")
# A clause may stop short at these: "if you can", "if you have to".
ELLIPTIC = word_set("is are was were am be been have has had will would could should can to")
SUBORDINATORS = word_set("if when whenever what whatever where wherever once")
DETERMINERS = word_set("a an the my your his her our their this that these those some any")


def repeated_words(said: Context) -> Iterator[int]:
    roots = list(map(attrgetter("root"), said.tokens))
    for at in compress(count(), map(eq, roots, roots[1:])):
        first, second = said.tokens[at], said.token(at, 1)
        if (
            first.language == "en"
            and first.stem in usage().stuttered
            and first.stem in (second.stem, second.root)
            and _is_restart(said, at, 1)
            and _is_stutter(said, at)
        ):
            yield at


def _is_stutter(said: Context, at: int) -> bool:
    """Whether a word that people stutter on, said twice, has no other reading."""
    first, second = said.tokens[at], said.tokens[at + 1]
    step = -1
    while (before := said.token(at, step)).stem == first.stem and step > -REACH:
        step -= 1
    if (first.capital or second.capital) and not is_common(first.stem):
        return False  # "Will will come"
    if len(first.stem) == 1 and any(map(_is_capital_letter, (before, second, said.token(at, 2)))):
        return False  # "A A R O N"
    if said.starts_afresh(at, before) or before.stem in CONNECTIVES:
        return True
    if first.stem == "that" and said.token(at, 2).root in SUBJECTS:
        return True
    if first.stem in ("that", "so") or usage().can_end_clause(before.stem, first.stem):
        return False  # "I know that that is so so good", "if you press it it hurts"
    if first.marks and first.stem in ELLIPTIC and before.stem in SUBJECTS | {"it"}:
        return False  # "I can, can you?"
    return not first.marks or first.stem in UNFINISHED or first.stem in usage().endings


def repeated_phrases(said: Context) -> Iterator[int]:
    roots = list(map(attrgetter("root"), said.tokens))
    repeats = [
        (at, length)
        for length in range(2, LONGEST_PHRASE + 1)
        for at in compress(count(), map(eq, roots, roots[length:]))
        if roots[at : at + length] == roots[at + length : at + 2 * length]
    ]
    done = 0
    for at, length in sorted(repeats):
        if at >= done and _is_restart(said, at, length) and _is_false_start(said, at, length):
            yield from range(at, done := at + length)


def _is_false_start(said: Context, at: int, length: int) -> bool:
    """Whether a phrase that is said twice has no other reading."""
    phrase, again = said.tokens[at : at + length], said.tokens[at + length : at + 2 * length]
    stems, before, after = [t.stem for t in phrase], said.token(at, -1), said.token(at, 2 * length)
    exact = all(a.stem == b.stem for a, b in zip(phrase[:-1], again[:-1], strict=True))
    if not exact or stems[-1] not in (again[-1].stem, again[-1].root):  # "what they what they've"
        return False
    if len(set(stems)) == 1 or not all(stem[:1].isalpha() for stem in stems):
        return False
    if phrase[0].language != "en":
        odd = any(t.marks or is_unspaced(t.stem) or len(t.stem) == 1 for t in (*phrase, *again))
        return said.opens_sentence(at) and not (odd or again[0].capital or after.stem in stems)
    head = stems[1] if stems[0] in LEADS else stems[0]  # "yeah, like yeah, like"
    if not {stems[0], head} & usage().stuttered or NUMBER_WORDS.intersection(stems) - {"one"}:
        return False
    chained = before.stem == stems[-1] or after.stem == stems[0]
    if length == 2 and chained and JOINERS & {*stems} and {*stems} - JOINERS - UNFINISHED:
        return False  # "over and over and over"
    unfinished = stems[-1] in UNFINISHED and stems[-1] not in ELLIPTIC
    if unfinished or said.starts_afresh(at, before) or before.stem in LEADS:
        return True
    # A complete phrase may end one clause and open the next: "I saw the doctor, the doctor said".
    if stems[0] in DETERMINERS or before.stem in SUBORDINATORS:
        return False
    return not phrase[-1].marks or before.stem in CONNECTIVES


def _is_restart(said: Context, at: int, length: int) -> bool:
    """Whether both copies lie in one sentence of one speaker, which then goes on."""
    both = said.words[at : at + 2 * length]
    return (
        all(word.speaker == both[0].speaker for word in both)
        and not any(ends_sentence(w.text) and not w.text.endswith(("..", "…")) for w in both)
        and said.stands_alone(at)
        and said.stands_alone(at + 2 * length - 1)
    )


def _is_capital_letter(token: Token) -> bool:
    return token.capital and len(token.stem) == 1 and token.stem != "i"
