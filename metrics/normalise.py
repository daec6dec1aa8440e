"""From words as written to the tokens that are scored."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from itertools import groupby

from metrics.words import Labelled, oracle

_PUNCTUATION = ",._?!-\"'"  # DiarizationLM's, in its order.
# What a word processor makes of typed punctuation, and marks that can't be seen.
_AS_TYPED = str.maketrans("‘’“”‐‑–—…", "''\"\"----.", "\0\u00ad\u200b\ufeff")
_UNSPACED = (  # Scripts written without spaces, and their punctuation.
    "\u0e00-\u0fff"  # Thai, Lao, Tibetan
    "\u1000-\u109f\u1780-\u17ff"  # Myanmar, Khmer
    "\u3001-\u312f\u31f0-\u31ff\uff61-\uff9f"  # kana, Bopomofo
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\uff01-\uff0f\uff1a-\uff1f"  # full-width punctuation
)
_ANY_UNSPACED = re.compile(f"[{_UNSPACED}]")
_TOKEN = re.compile(f"[{_UNSPACED}]|[^{_UNSPACED}\\s]+")


def tokenise(
    words: Sequence[str], speakers: Sequence[Hashable], normaliser: str = "diarizationlm"
) -> Labelled:
    """Normalised words, or characters in scripts without spaces, each with its speaker.

    An item of `words` may be a whole sentence. The tokens never depend on the speakers.
    """
    return NORMALISERS[normaliser](Labelled(words, speakers))


def normalise_word(word: str) -> str:
    """DiarizationLM's rule: lower case, and no punctuation unless the word would be empty."""
    word = unicodedata.normalize("NFC", word.translate(_AS_TYPED) or word).lower()
    for mark in _PUNCTUATION:
        word = word.replace(mark, "") or word
    return word


def _diarizationlm(text: Labelled) -> Labelled:
    return _each(text, lambda words: [t for word in words.split() for t in _plain_tokens(word)])


def _plain_tokens(word: str) -> list[str]:
    if not _ANY_UNSPACED.search(word):
        return [normalise_word(word)]
    # Punctuation is no word of its own here, since no space sets it apart.
    tokens = _TOKEN.findall(normalise_word(word))
    return [t for t in tokens if not all(unicodedata.category(c).startswith("P") for c in t)]


def _whisper(text: Labelled) -> Labelled:
    """Its rules span words ("twenty one" is "21"), so it reads the text whole.

    The speakers come from a second reading, turn by turn, which differs only at a turn's edge.
    """
    normalise = _whisper_rules()
    runs = groupby(zip(text.words, text.speakers, strict=True), key=lambda pair: pair[1])
    turns = [(" ".join(word for word, _ in run), speaker) for speaker, run in runs]
    by_turn = Labelled([words for words, _ in turns], [speaker for _, speaker in turns])
    whole = _TOKEN.findall(normalise(" ".join(text.words)))
    labelled = _each(by_turn, lambda words: _TOKEN.findall(normalise(words)))
    return oracle(labelled, Labelled(whole, [None] * len(whole)))


@cache
def _whisper_rules() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    rules = EnglishTextNormalizer()
    for word in ("kinda", "sorta", "dunno", "cause"):  # The package adds these to OpenAI's.
        rules.replacers.pop(rf"\b{word}\b", None)
    return lambda text: rules(text.translate(_AS_TYPED))


def _none(text: Labelled) -> Labelled:
    return _each(text, _TOKEN.findall)


def _each(text: Labelled, split: Callable[[str], list[str]]) -> Labelled:
    parts = list(map(cache(split), text.words))
    speakers = [speaker for speaker, part in zip(text.speakers, parts, strict=True) for _ in part]
    return Labelled([token for part in parts for token in part], speakers)


NORMALISERS = {"diarizationlm": _diarizationlm, "whisper": _whisper, "none": _none}
