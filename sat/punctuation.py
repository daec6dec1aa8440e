"""Where sentences, clauses and words end, in any script."""

import re

SENTENCE_ENDS = tuple(".?!…。？！؟।")
CLAUSE_ENDS = tuple(",;:-–—，、；：،")
OPENERS = "¿¡“‘„«([{「『（《〈【"
CLOSERS = "\"'”’»)]」』） "
# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff"
    r"\uff00-\uffef\U00020000-\U0003ffff]"
)
