"""Text with the differences taken out that don't matter to somebody looking for a word."""

import re
import unicodedata

# Accents, Hebrew points, Arabic vowel signs and the tatweel. Other marks, as in kana and the
# Indic scripts, make a different letter.
_ACCENTS = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u065f\u0670]"
)
# Letters that Unicode doesn't take apart, and apostrophes that it counts as letters or symbols.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
    | dict.fromkeys("ʼʻ`’‘", "'")
)
SIGNS = "#%&@"  # Unicode's punctuation, but read aloud.


def fold(text: str) -> str:
    """In lower case, without accents or invisible marks, and with one kind of apostrophe."""
    if text.isascii():
        return text.lower().replace("`", "'")
    apart = unicodedata.normalize("NFKD", text.replace("´", "'")).casefold()
    visible = (c for c in _ACCENTS.sub("", apart) if unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFC", "".join(visible).translate(_PLAIN))


def is_punctuation(character: str) -> bool:
    return unicodedata.category(character).startswith("P") and character not in SIGNS


def is_hyphen(character: str) -> bool:
    return character in "-‐‑־"


def means(typed: str, speaker: str | None) -> bool:
    """Whether somebody who types this means the speaker, whom exports may show as `Speaker 1`."""
    return speaker is not None and fold(typed.strip()) in (
        fold(speaker),
        f"speaker {fold(speaker)}",
    )
