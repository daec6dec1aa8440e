"""What may identify somebody and is not on the list: help for a reader, and no substitute."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from sat.study.identifiers import entities, patterns
from sat.study.identifiers.grouping import Pseudonyms, Relatives
from sat.study.identifiers.names import Names, replaced
from sat.study.identifiers.spelling import Span
from sat.study.identifiers.tagging import Tagger
from sat.study.rewriting import excerpt, is_cased
from sat.text.fillers import is_filler
from sat.text.lexicon import english, may_be_english
from sat.text.phrases import Entry, longest_first
from sat.text.punctuation import ends_sentence, word_set
from sat.text.tokens import key_of, tokens
from sat.transcript import Transcript

MOST_WORDS = 100  # in a sentence; a longer one is cut, so that the tagger reads it all
MOST_ROUNDS = 5
# A speaker's or a file's name is left alone if it is these, or ordinary words that are no names.
ROLES = word_set("""
    doctor dr host chair judge coach guest speaker spk int interviewerin befragte befragter
    sprecher sprecherin patientin arzt entrevistador entrevistadora enqueteur enquetrice
""")
_READ_OUT = re.compile(
    r"\b(?:\w|\d+|dot|double|oh|zero|one|two|three|four|five|six|seven|eight|nine)\b"
)


@dataclass(frozen=True)
class Unlisted:
    text: str
    count: int
    near: str | None  # the listed name that it resembles, or is a part of
    kind: str  # such as person, place, organisation, date or phone
    pseudonym: str  # the one suggested
    sentence: str  # one in which it is said


class _Text(NamedTuple):
    """A sentence, or else a speaker's or a file's name."""

    text: str
    language: str | None = None
    cased: bool = True
    is_label: bool = False


class Survey:
    """Reads any number of transcripts, and then says what the list lacks."""

    def __init__(self, entries: Sequence[Entry], names: Names) -> None:
        self._entries = entries
        self._listed_in = cache(lambda each: tuple(names.find(*each[:3])))
        self._texts = Counter[_Text]()
        self._relatives = Relatives(entries)
        self._pseudonyms = {entry.new for entry in entries}

    def read(self, transcript: Transcript) -> None:
        paragraphs = [paragraph.text for paragraph in transcript.paragraphs]
        cased = is_cased(transcript.words)
        for paragraph in paragraphs:
            self._texts.update(_Text(s, transcript.language, cased) for s in _sentences(paragraph))

    def read_label(self, label: str) -> None:
        self._texts[_Text(label.replace("_", " "), is_label=True)] += 1

    def unlisted(self, tagger: Tagger | None) -> tuple[Unlisted, ...]:
        """Near spellings first, then the commonest.

        A pseudonym changes what the tagger makes of the words round it. So the sentences that
        would change are read again as the copy would have them, until nothing new is found.
        """
        plain = self._plain_words()
        kinds: dict[str, Counter[str]] = defaultdict(Counter)
        seen: set[_Text] = set()
        fresh, rows = list(self._texts), list[Unlisted]()
        for round_ in range(MOST_ROUNDS):
            seen.update(fresh)
            known = len(kinds)
            for text, kind in self._candidates(fresh, _entities(fresh, tagger, plain)):
                kinds[text][kind] += 1
            if round_ and len(kinds) == known:
                break
            rows, copies = self._tried({t: own.most_common(1)[0][0] for t, own in kinds.items()})
            fresh = [copy for copy in copies if copy not in seen]
        return tuple(sorted(rows, key=lambda each: (not each.near, -each.count, each.text)))

    def _tried(self, kinds: dict[str, str]) -> tuple[list[Unlisted], list[_Text]]:
        """The suggestions that would replace something, and the texts with them all accepted."""
        suggested = Pseudonyms(kinds, self._relatives, self._pseudonyms)
        names = Names(suggested.entries)
        counts, examples, copies = Counter[str](), dict[str, str](), dict[_Text, None]()
        for each, times in self._texts.items():
            found = (self._listed_in(each), names.find(*each[:3]))
            chosen = [
                f for f in longest_first(f for own in found for f in own) if not f.entry.keeps
            ]
            for start, end, entry, *_ in chosen:
                counts[entry.old] += times
                examples.setdefault(entry.old, excerpt(each.text, start, end))
            copies[each._replace(text=replaced(each.text, chosen, {}))] = None
        used = [entry.old for entry in suggested.entries if counts[entry.old]]
        return [
            Unlisted(text, counts[text], *row, examples[text])
            for text, row in suggested.numbered(used).items()
        ], list(copies)

    def _candidates(
        self, texts: Sequence[_Text], found: Sequence[list[Span]]
    ) -> Iterator[tuple[str, str]]:
        """The text and kind of each span that the list doesn't cover. Rules go before `found`."""
        for each, named in zip(texts, found, strict=True):
            listed = {at for f in self._listed_in(each) for at in range(f.start, f.end)}
            listed |= {at for f in re.finditer(r"\[.*?\]", each.text) for at in range(*f.span())}
            spans = patterns.find(
                re.sub(r"\[.*?\]", lambda f: "|" * len(f[0]), each.text), each.language
            )
            for span in [*named, *self._near_spellings(each)]:
                if all(span.end <= other.start or other.end <= span.start for other in spans):
                    spans.append(span)
            for start, end, kind in spans:
                text = each.text[start:end]
                starts = (start + token.start for token in tokens(text, in_parts=True))
                if not listed.issuperset(starts) and text not in self._pseudonyms:
                    proper = kind in ("person", "place", "organisation") and text.islower()
                    yield text.title() if proper else text, kind

    def _near_spellings(self, each: _Text) -> Iterator[Span]:
        """Words in lower case that resemble a listed name, and are no English words."""
        for key, start, end in tokens(each.text) if self._entries else ():
            if key not in english().words and self._relatives.resembling(key):
                yield Span(start, end, "name")

    def _plain_words(self) -> set[str]:
        """The words that these texts write in lower case, and English's frequent ones."""
        words = {word for each in self._texts for word in re.findall(r"\w+", each.text)}
        return {key_of(word) for word in words if word.islower()} | (
            english().frequent - english().names
        )


def _entities(texts: Sequence[_Text], tagger: Tagger | None, plain: set[str]) -> list[list[Span]]:
    found = {each: _names_in_label(each.text) for each in texts if each.is_label}
    if tagger:
        own = [each for each in texts if not each.is_label and may_be_english(each.language)]
        shown = [entities.recased(each.text, each.cased) for each in own]
        found.update(zip(own, entities.tagged([t.text for t in own], shown, tagger), strict=True))
    return [found[t] if t in found else entities.capitalised(t.text, plain) for t in texts]


def _sentences(paragraph: str) -> Iterator[str]:
    words, first = paragraph.split(), 0
    for n, word in enumerate(words, 1):
        last = n == len(words) or n - first == MOST_WORDS
        if last or (ends_sentence(word) and not _goes_on(word, words[n])):
            yield " ".join(words[first:n])
            first = n


def _goes_on(word: str, following: str) -> bool:
    """Whether a full stop lies in a date ("14. März", "April. Um, 2011") or a dictation."""
    read_out = all("'" not in each and _READ_OUT.search(each.lower()) for each in (word, following))
    return read_out or word[:-1].isdigit() or (word.istitle() and is_filler(following, "en"))


def _names_in_label(label: str) -> list[Span]:
    """Each run of words that are neither roles nor ordinary words."""
    lexicon, spans = english(), list[Span]()
    for found in re.finditer(r"\[.*?\]|[^\W\d]+(?:['’]\w+)?", label):
        key, (start, end) = key_of(found[0]), found.span()
        ordinary = key in lexicon.words and (key not in lexicon.names or found[0].islower())
        code = label[end : end + 1].isdigit() and found[0].isupper()  # P01
        if not (ordinary or code or key in ROLES | entities.TITLES or len(key) < 2 or "[" in key):
            if spans and label[spans[-1].end : start] in (" ", "-"):
                start = spans.pop().start
            spans.append(Span(start, end, "person"))
    return spans
