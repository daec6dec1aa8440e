"""What clean text knows about English. `tools/fit_clean_text.py` makes `spoken_english.json`."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from sat.text.punctuation import word_set
from sat.text.stopwords import COMMON

ONES = "zero one two three four five six seven eight nine ten"
TEENS = "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = word_set(f"{ONES} {TEENS} {TENS} hundred thousand million billion")
DATES = word_set("""
    monday tuesday wednesday thursday friday saturday sunday january february march april may june
    july august september october november december
""")
# A phrase that stops at one of these is incomplete.
UNFINISHED = word_set("""
    a an the my your our their its and but or because if of to for from with at into about than i we
    they he she is are was were am be been have has had will would could should can i'm i've i'll
    i'd it's that's we're we've we'll they're you're there's very some
""")


@dataclass(frozen=True)
class Usage:
    """Words in lower case, by how they are used in 1.5 million words of conversation."""

    ordinary: frozenset[str]  # whole words that are no names
    stuttered: frozenset[str]  # said twice by accident, unlike "very" or "no"
    endings: dict[str, tuple[bool, frozenset[str]]]

    def can_end_clause(self, before: str, word: str) -> bool:
        """Whether a word that may also open a clause can end one here: "press it", "come in"."""
        usually, exceptions = self.endings.get(word, (False, frozenset()))
        return usually != (before in exceptions)


@cache
def usage() -> Usage:
    def words(lines: list[str]) -> frozenset[str]:
        return word_set(" ".join(lines))

    tables = json.loads((files("sat.text") / "spoken_english.json").read_bytes())
    endings = {
        word: (entry["usually"], words(entry["except_after"]))
        for word, entry in tables["ends_clause"].items()
    }
    return Usage(words(tables["ordinary"]), words(tables["stuttered"]), endings)


def is_common(stem: str) -> bool:
    """Whether a word in lower case, or the word that it contracts, is frequent and never a name."""
    root = stem.partition("'")[0]
    return root in COMMON and root not in DATES
