"""The lines above and below a typed transcript that nobody said: a title, a date, "End"."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from sat.aligning.matching import Matching
from sat.formats.imports.labels import looks_named
from sat.formats.imports.typed import Passage
from sat.text.punctuation import ends_clause, ends_sentence

HEARD_SHARE = 0.6  # A passage with this share of its words matched was said.
MOST_LINES = 20
LONGEST_TITLE = 20  # words


def unspoken_passages(passages: Sequence[Passage], matching: Matching) -> set[int]:
    """Those that are outside all that was heard, and that don't look like the dialogue."""
    tokens = Counter(token.passage for token in matching.typed)
    equal = Counter(t.passage for _, (t, heard) in matching.matched() if t.key == heard.key)
    said = [n for n, count in tokens.items() if equal[n] >= min(HEARD_SHARE * count, LONGEST_TITLE)]
    if not said:
        return set()
    dialogue = passages[said[0] : said[-1] + 1]
    speakers = {passage.speaker for passage in dialogue}
    punctuated = 2 * sum(ends_sentence(passage.text) for passage in dialogue) >= len(dialogue)

    def is_title(index: int) -> bool:
        passage = passages[index]
        if passage.time is not None or (passage.labelled and passage.speaker in speakers):
            return False
        if passage.speaker is None and None not in speakers:
            return True
        unfinished = not (ends_sentence(passage.text) or ends_clause(passage.text))
        unlike = punctuated or passage.labelled or looks_named(passage.text)
        return tokens[index] <= LONGEST_TITLE and unfinished and unlike

    above = [index for index in range(min(said[0], MOST_LINES)) if is_title(index)]
    found = set(above)
    for index in range(above[0], min(said[0], MOST_LINES)) if above else ():
        passage = passages[index]
        # Among the header's fields, "Interviewer: Ann Lee" has the label of a speaker.
        is_field = index < above[-1] or (looks_named(passage.text) and tokens[index] > 1)
        follows_field = (
            index - 1 in found and passage.speaker not in speakers and not passage.labelled
        )
        if follows_field or (is_field and not ends_sentence(passage.text)):
            found.add(index)
    below = takewhile(is_title, range(len(passages) - 1, said[-1], -1))
    return found | {index for index in below if not equal[index] and punctuated}
