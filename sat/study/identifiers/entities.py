"""The people, places and organisations in sentences, by a trained tagger and by capitals."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from kaldi_stage.types import Floats
from sat.study.identifiers.homonyms import opens_sentence
from sat.study.identifiers.spelling import Span
from sat.study.identifiers.tagging import KINDS, Tagger
from sat.text.fillers import is_filler
from sat.text.lexicon import english, is_ordinary
from sat.text.punctuation import word_set
from sat.text.tokens import key_of

SURE, VERY_SURE = 0.5, 0.95  # the tagger's chances

TITLES = word_set(
    "mr mrs ms miss mister misses missus dr prof professor doctor nurse sir herr frau mme"
)
PARTICLES = word_set("of the and van der den von de la le da di al bin upon on")
# These have capitals, and identify nobody.
_NO_NAMES = word_set("""
    i i'm i'll i've i'd ok okay god mum mom dad monday tuesday wednesday thursday friday saturday
    sunday january february march july september october november december christmas easter
""")
_WORD = re.compile(r"\[[^\]]*\]|\w+(?:['’&-]\w+)*")  # A pseudonym in brackets is one word.
_NOT_A_WORD = re.compile(r"[\d\[]|^(?:[ouae]+h+|[uhm-]+|(\w)\1+)$")  # P01, [place], ohh, uhhuh
_CLITIC = re.compile(r"['’](?:s|d|ll|ve|re)$")
_INTRODUCTION = re.compile(
    r"\b(?:name is|name's|named|mrs?|ms|dr|mister|misses)\.? $", re.IGNORECASE
)


class _Word(NamedTuple):
    start: int
    end: int
    key: str  # folded, and without a possessive
    capital: bool
    opens: bool  # It is the first of its sentence.


def tagged(sentences: Sequence[str], shown: Sequence[str], tagger: Tagger) -> list[list[Span]]:
    """Each English sentence's entities. The tagger reads `shown`: the sentences `recased`."""
    words = [list(_words(sentence)) for sentence in shown]
    asked = [n for n, own in enumerate(words) if any(map(_may_be_name, own))]
    found: list[list[Span]] = [[] for _ in sentences]
    for n, chances in zip(asked, tagger.tag([shown[n] for n in asked]), strict=True):
        found[n] = list(_entities(sentences[n], words[n], chances))
    return found


def _entities(sentence: str, words: Sequence[_Word], chances: Floats) -> Iterator[Span]:
    by_word = [chances[word.start : word.end].max(axis=0) for word in words]
    named = [
        _is_named(word, chance, sentence[word.start : word.end])
        for word, chance in zip(words, by_word, strict=True)
    ]
    for at, (word, following) in enumerate(pairwise(words)):  # "Port Talbot is near."
        if word.opens and following.capital and named[at + 1] and not _is_never_a_name(word.key):
            named[at] |= bool(by_word[at][:-1].sum() > SURE)
    for first, stop in _runs(sentence, words, named):
        votes = np.sum(by_word[first:stop], axis=0)[:-1]
        yield _span(
            sentence, words[first:stop], KINDS[votes.argmax()] if votes.max() > 0.1 else "name"
        )


def capitalised(sentence: str, plain: Collection[str]) -> list[Span]:
    """With no tagger: words with capitals, but not a `plain` one that merely opens the sentence."""
    words = list(_words(sentence))
    named = [_may_be_name(word) and not (word.opens and word.key in plain) for word in words]
    return [_span(sentence, words[a:b], "name") for a, b in _runs(sentence, words, named)]


def _words(sentence: str) -> Iterator[_Word]:
    for found in _WORD.finditer(sentence):
        start, end = found.span()
        key = key_of(_CLITIC.sub("", found[0]))
        opens = opens_sentence(sentence[max(0, start - 24) : start])
        yield _Word(start, end, key, found[0][0].isupper(), opens)


def recased(sentence: str, cased: bool) -> str:
    """With a capital on each word that may be a name, as the tagger needs one."""
    lexicon = english()

    def one(found: re.Match[str]) -> str:
        word, key = found[0], key_of(_CLITIC.sub("", found[0]))
        unknown = key.replace("'", "").isalpha() and not _is_known(key) and len(key) > 2
        introduced = _INTRODUCTION.search(sentence, max(0, found.start() - 10), found.start())
        if key in lexicon.names:
            likely = unknown or introduced or (not cased and key not in lexicon.frequent)
        else:
            likely = unknown and (introduced or not cased)
        opens = not cased and (not found.start() or key == "i")
        return word[0].upper()[0] + word[1:] if likely or opens else word

    return _WORD.sub(one, sentence)


def _is_known(key: str) -> bool:
    parts = re.split("[-']", key.removesuffix("n't"))
    known = all(part in english().words or len(part) < 3 for part in parts)
    return key.endswith("n't") or _is_never_a_name(key) or (known and not key.startswith("o'"))


def _is_never_a_name(key: str) -> bool:
    listed = key in _NO_NAMES or key.removesuffix("s") in _NO_NAMES
    return listed or key in TITLES or _NOT_A_WORD.search(key) is not None or is_filler(key, "en")


def _may_be_name(word: _Word) -> bool:
    if not word.capital or len(word.key) < 2 or _is_never_a_name(word.key):
        return False
    return not word.opens or word.key in english().names or not _is_known(word.key)


def _is_named(word: _Word, chances: Floats, written: str) -> bool:
    """Whether it is a name even if it stands alone, or a small word inside one."""
    lexicon, chance = english(), chances[:-1].sum()
    if not _may_be_name(word):
        return word.key in PARTICLES and not word.opens and chance > SURE
    if written.isupper() and len(written) <= 4:  # GP and ECG are nobody, but the BBC is.
        return len(written) > 2 and chance > VERY_SURE
    if word.key in lexicon.common:
        return chance > (VERY_SURE if word.opens or written.islower() else SURE)
    if is_ordinary(word.key):  # such as a drug or a disease
        return False
    # The tagger misses rare names, so a capital counts, unless it says nationality or product.
    return chance > SURE or (not written.islower() and chances[-1] < SURE)


def _runs(text: str, words: Sequence[_Word], named: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """The first and the stop index of each name. It takes in capitalised words next to it."""
    group, groups = 0, []
    for n, word in enumerate(words):
        joins = named[n] or (_may_be_name(word) and not word.opens)
        gap = text[words[n - 1].end : word.start] if n else ""
        group += not joins or word.opens or word.key == "and" or gap not in (" ", ". ", " & ")
        groups.append(group)
        group += not joins or word.key == "and"
    for _, members in groupby(range(len(words)), groups.__getitem__):
        capitals = [n for n in members if words[n].capital or words[n].key in ("van", "von", "de")]
        if any(named[n] and len(words[n].key) > 1 and words[n].capital for n in capitals):
            yield capitals[0], capitals[-1] + 1


def _span(text: str, words: Sequence[_Word], kind: str) -> Span:
    possessive = _CLITIC.search(text, words[-1].start, words[-1].end)
    return Span(words[0].start, possessive.start() if possessive else words[-1].end, kind)
