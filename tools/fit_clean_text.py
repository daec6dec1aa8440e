"""Count how people stumble in English, for `sat/text/spoken_english.json`.

    python tools/fit_clean_text.py ../shared/data

It reads the training parts of the AMI and ICSI meeting corpora and of PriMock57, all CC BY 4.0.
"""

import json
import re
import tarfile
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import typer

from sat.text.fillers import is_filler
from sat.text.punctuation import ends_sentence, word_set
from sat.text.spoken_english import NUMBER_WORDS

TARGET = Path(__file__).parents[1] / "sat/text/spoken_english.json"
MIN_USES = 3  # of a word, or of its repetition, for it to count
LOWER_CASE = 0.75  # An ordinary word has this share of its uses inside sentences in lower case.
RESTARTED = 0.2  # A fragment has this share of its uses just before a word that it begins.
MIN_WHOLE_USES = {2: 100, 3: 2, 4: 1}  # by length, since most short strings are fragments
ENDS = 0.04  # Two words can end a clause if they end a sentence in this share of their uses.
PRIOR_USES = 6  # Each pair starts from this many uses at the rate of the rare pairs.
# These can end one clause and open the next: "if you press it it hurts", "come in in the morning".
OBJECTS = word_set("it you this")
AMBIGUOUS = OBJECTS | word_set("is do in on to for with at about")
OBJECT_RATE = 0.25  # the least rate for those, as an unknown word before one may be its verb
# Of the words that the corpora repeat, those that people repeat on purpose. Model-labelled.
MEANT = word_set("""
    yeah yes yep aye ja no nah ok okay alright right sure true exactly definitely absolutely oh ah
    huh uhhuh ha hah duh la tsk blah beep bleep ding dot hash etcetera bye hi hello thanks sorry
    please wait go look stop run push scroll very really quite pretty real too much many lots more
    far long big huge little small old new high good great bad hard easy well now never had double
    plus point delta meta slash apostrophe black french dave dan june mel midland nnn
""")


def speeches(archive: Path, name: str, column: int) -> Iterator[list[str]]:
    """All that each speaker says in each training file. `column` holds the speaker."""
    with tarfile.open(archive) as files:
        for member in files:
            if re.search(rf"train/{name}.*\.tsv", member.name):
                own = defaultdict(list)
                for line in files.extractfile(member).read().decode().splitlines():  # type: ignore[union-attr]
                    fields = line.split("\t")
                    own[fields[column]] += fields[-1].split()
                yield from ([w for w in said if not is_filler(w, "en")] for said in own.values())


def bare(word: str) -> str:
    return word.lower().strip('.,?!"-')


def ordinary(cased: list[list[str]], unbroken: list[list[str]]) -> set[str]:
    """Whole words that are no names. AMI writes fragments like any word; `unbroken` has none."""
    uses, lower, restarts = Counter[str](), Counter[str](), Counter[str]()
    for speech in cased:
        for before, text, after in zip(speech, speech[1:], speech[2:], strict=False):
            if (word := bare(text)).isalpha() and text[-1] != "-" and not ends_sentence(before):
                uses[word] += 1
                lower[word] += text.islower()
                restarts[word] += bare(after) != word and bare(after).startswith(word)
    whole = Counter(bare(text) for speech in unbroken for text in speech)
    return {
        word
        for word, count in uses.items()
        if lower[word] >= LOWER_CASE * count
        and len(word) > 1
        and count + whole[word] >= MIN_USES
        and (restarts[word] < RESTARTED * count or whole[word] > restarts[word])
        and whole[word] >= MIN_WHOLE_USES.get(len(word), 0)
    }


def stuttered(corpus: list[list[str]], words: set[str]) -> set[str]:
    """The words that people say twice without meaning to."""
    repeats = Counter(
        bare(first)
        for speech in corpus
        for first, second in pairwise(speech)
        if bare(first) == bare(second) and not ends_sentence(first)
    )
    often = {word for word, count in repeats.items() if count >= MIN_USES}
    known = {word for word in often if word.split("'")[0].removesuffix("n") in words | {"a", "i"}}
    return (known | (often & words)) - MEANT - NUMBER_WORDS


def endings(corpus: list[list[str]], word: str) -> dict[str, object]:
    """Whether `word` usually can end a clause, and the words after which it is the other way."""
    uses, ends = Counter[str](), Counter[str]()
    for speech in corpus:
        for before, text in pairwise(speech):
            if text.startswith(word) and bare(text) == word and before[-1].isalpha():
                uses[bare(before)] += 1
                ends[bare(before)] += ends_sentence(text)
    rare = [before for before, count in uses.items() if count <= MIN_USES]
    rate = sum(map(ends.__getitem__, rare)) / sum(map(uses.__getitem__, rare))
    prior = max(rate, OBJECT_RATE * (word in OBJECTS))
    shares = {
        before: (ends[before] + PRIOR_USES * prior) / (count + PRIOR_USES)
        for before, count in uses.items()
        if count > MIN_USES
    }
    usually = prior >= ENDS
    others = (before for before, share in shares.items() if (share >= ENDS) != usually)
    return {"usually": usually, "except_after": lines(others)}


def lines(words: Iterable[str]) -> list[str]:
    return textwrap.wrap(" ".join(sorted(words)), 92, break_on_hyphens=False)


def main(data: Path) -> None:
    ami = list(speeches(data / "ami-text/words.tar.xz", "", 2))
    icsi, primock = (
        list(speeches(data / "dialogue-text/utterances.tar.xz", name, 0))
        for name in ("icsi", "primock")
    )
    corpus, words = ami + icsi + primock, ordinary(ami + primock, icsi + primock)
    tables = {
        "about": "Made by tools/fit_clean_text.py from AMI, ICSI and PriMock57 (CC BY 4.0).",
        "ordinary": lines(words),
        "stuttered": lines(stuttered(corpus, words)),
        "ends_clause": {word: endings(corpus, word) for word in sorted(AMBIGUOUS)},
    }
    TARGET.write_text(json.dumps(tables, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    typer.run(main)
