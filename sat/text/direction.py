"""Text that runs from right to left, such as Hebrew and Arabic."""

import re

SCRIPTS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
RIGHT_TO_LEFT = re.compile(f"[{SCRIPTS}]")
LANGUAGES = frozenset(["ar", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"])
# Unicode's embeddings, which players know better than the newer isolates.
LRE, RLE, PDF = "\u202a", "\u202b", "\u202c"


def is_rtl(text: str, language: str | None = None) -> bool:
    """Whether a passage reads from the right. Its first letter can't tell: it may be a brand's."""
    if not has_rtl(text):
        return False
    if language in LANGUAGES:
        return True
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    return 2 * sum(map(has_rtl, words)) >= len(words)


def has_rtl(text: str) -> bool:
    return not text.isascii() and RIGHT_TO_LEFT.search(text) is not None


def directed(line: str, rtl: bool) -> str:
    """A line that shows in its passage's direction, whatever the viewer takes that to be."""
    if not line or not (rtl or has_rtl(line)):
        return line
    return f"{RLE if rtl else LRE}{line}{PDF}"
