"""Hesitation sounds. They belong to a language: "um" is a word in German, and "er" in Dutch."""

import re

_FILLERS = {
    "en": "u+h+|u+m+|u+hm+|e+rm*|a+h+|e+h+|h+m+|m+m+",
    "de": "ä+h+m*|ö+h+m*|e+hm+|h+m+|m+m+",
    "nl": "e+h+m*|u+h+m*|h+m+|m+m+",
    "fr": "e+u+h+|h+e+u+|h+u+m+|h+m+|m+m+",
    "es": "e+h+m*|e+m+|h+m+|m+m+",
    "it": "e+h+m+|u+h+m*|h+m+|m+m+",
    "pt": "ahn|hã|h+u+m+|h+m+|m+m+",
    "cs": "e+h+m*|e{2,}|h+m+|m+m+",
    "pl": "y{2,}|e{2,}|h+m+|m+m+",
    "sv": "e+h+m*|ö+h+m*|h+m+",
    "ru": "э+(-э+)*м*|м+(-м+)+|м+м+",
    "ja": "えー+(っ?と)?|えっと|あのー+",
    "zh": "呃+",
}
_PATTERNS = {code: re.compile(rf"\W*({sounds})[^\w%]*") for code, sounds in _FILLERS.items()}


def is_filler(text: str, language: str | None) -> bool:
    """Whether a word, with its space and punctuation, is only a hesitation.

    "Mm-hmm" and "uh-huh" are answers, and capitals such as "ER" are abbreviations.
    """
    pattern = _PATTERNS.get(language or "")
    return bool(pattern and not text.isupper() and pattern.fullmatch(text.lower()))
