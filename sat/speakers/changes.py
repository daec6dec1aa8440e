"""What the text says about a change of speaker between two words."""

from math import exp

from sat.text.punctuation import CLOSERS, ends_clause, ends_sentence
from sat.transcript import Word

# What a change costs, in nats: with no pause, and after a long one.
AFTER_SENTENCE = 0.1
AFTER_CLAUSE = (3.8, 1.7)
INSIDE_CLAUSE = (4.4, 0.3)
PAUSE_SECONDS = 0.3  # Each pause of this length leaves 1/e of the difference between the two.
QUESTION = 1.2  # A change costs this much less after a question...
REPLY = 0.6  # ...and before a word that stands by itself, as "No." and "Sí," do.
QUESTION_MARKS = tuple("?？؟")


def change_cost(before: Word, after: Word) -> float:
    if ends_sentence(before.text):
        asked = before.text.rstrip(CLOSERS).endswith(QUESTION_MARKS)
        replied = ends_sentence(after.text) or ends_clause(after.text)
        return AFTER_SENTENCE - QUESTION * asked - REPLY * replied
    running, paused = AFTER_CLAUSE if ends_clause(before.text) else INSIDE_CLAUSE
    return paused + (running - paused) * exp(-max(0, after.start - before.end) / PAUSE_SECONDS)
