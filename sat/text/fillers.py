"""Hesitation sounds. They belong to a language: "um" is a word in German, and "er" in Dutch."""

import re
from functools import lru_cache

_HUM = "h+m+|m{2,}"
_HESITATIONS = {
    "en": "u+h+m*|u+m+|e+r|e+r+m+",
    "de": "ä+h+m*|ö+h+m*|ä+m+|e+hm+",
    "nl": "e+h+m*|u+h+m*|euh+m*",
    "fr": "e+u+h+m*|h+e+u+h*",
    "es": "e+h+m+|e+m+",
    "it": "e+h+m+|u+h+m+",
    "pt": "ahn|é{2,}",
    "cs": "e+h+m+|e{3,}|é{2,}",
    "pl": "y{2,}|e{2,}",
    "sv": "e+h+m*|ö+h+m*",
    "da": "ø+h+m*",
    "no": "e+h+m*|ø+h+m*",
    "ru": "э+(-э+)*м*",
    "ja": "えー+っ?と|ええと|えっと|あのー+",
    "zh": "呃+",
}
# These can also be an answer, a question or a unit, so it is their place that tells.
_HUMS = {
    **dict.fromkeys(("en", "de", "nl", "pl", "sv", "da", "no"), _HUM),
    **dict.fromkeys(("fr", "pt"), f"{_HUM}|h+u+m+"),
    **dict.fromkeys(("es", "it", "cs"), f"{_HUM}|e+h+"),
    "ru": "м+(-м+)+|м{2,}|хм+",
    "ja": "えー+",
}


@lru_cache(maxsize=2**16)
def is_filler(text: str, language: str | None) -> bool:
    """Whether a word, with its space and punctuation, is only a hesitation or a hum.

    "Mm-hmm" and "uh-huh" are answers, and capitals such as "ER" are abbreviations.
    """
    return _matches(_HESITATIONS, text, language) or is_hum(text, language)


def is_hum(text: str, language: str | None) -> bool:
    """Whether it is a filler that says something when it stands alone, as "Hmm." does."""
    return _matches(_HUMS, text, language)


def _matches(table: dict[str, str], text: str, language: str | None) -> bool:
    sounds = table.get(re.split("[-_]", language or "")[0].lower())
    if not sounds or sum(map(str.isupper, text)) > 1:
        return False
    return re.fullmatch(rf"\W*({sounds})[^\w%]*", text.lower()) is not None
