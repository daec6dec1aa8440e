"""Passages of AMI, ICSI and PriMock57, styled as recognisers write, for the refiner."""

import random
import re
import tarfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

PAUSE = 1.0  # Seconds of silence that end a sentence without a full stop.
BRIEF = 3  # Words in a backchannel.
DEV_CALLS = 5
FILLERS = {"uh", "um", "er", "erm", "mm", "hmm", "mmm"}
OPENERS = {"yeah", "okay", "oh", "well", "no", "yes", "right", "so", "sure", "yep"}
SPELLINGS = {"i": "I", "OK": "okay", "uhhuh": "uh-huh", "huh": "hmm", "'kay": "okay"}
WORD = re.compile(r"([\w'](?:[\w'.-]*\w)?'?)[^\w.,?!]*([.,?!]?)")


@dataclass(slots=True)
class Sentence:
    speaker: str
    words: list[tuple[str, str]]  # Each word, capitalised only if it always is, and its mark.
    covered: bool = False  # A backchannel said while someone else talks.


Corpus = dict[str, list[Sentence]]


def read_corpora(data: Path, split: str) -> dict[str, Corpus]:
    """Training text leaves out the AMI meetings that the `meetings` set is cut from."""
    scored = {path.name.partition("_")[0] for path in (data / "meetings").iterdir()}
    corpora: dict[str, Corpus] = {"primock": {}, "ami": {}, "icsi": {}}
    for name, rows in _tables(data / "ami-text/words.tar.xz", split):
        if split != "train" or name not in scored:
            corpora["ami"][name] = _from_timed_words(rows)
    for name, rows in _tables(data / "dialogue-text/utterances.tar.xz", split):
        corpora[name.partition("-")[0]][name] = _from_utterances(rows)
    if split != "train":  # PriMock57 has no development set, so its test set is shared out.
        tables = sorted(_tables(data / "dialogue-text/utterances.tar.xz", "test"))
        held = [(name, _from_utterances(rows)) for name, rows in tables if "primock" in name]
        corpora["primock"] = dict(held[:DEV_CALLS] if split == "dev" else held[DEV_CALLS:])
    return {name: dict(sorted(corpus.items())) for name, corpus in corpora.items()}


def read_switchboard(transcript: Path) -> Corpus:
    """The calls of NLTK's Switchboard sample. They are for testing alone."""
    text = re.sub(r"\[.*?\]|\{.*?\}|<.*?>|[#()]|\*.*", "", transcript.read_text())  # Notes.
    return {
        f"sw{number}": _from_utterances(
            [
                [speaker, sentence]
                for speaker, said in re.findall(r"([AB])\.\d+: (.*)", call)
                for sentence in re.split(r"(?<=[.?!]) ", said)
            ]
        )
        for number, call in enumerate(text.strip().split("\n\n"))
    }


def _tables(archive: Path, split: str) -> Iterator[tuple[str, list[list[str]]]]:
    with tarfile.open(archive) as tar:
        for member in tar:
            path = Path(member.name)
            if path.parent.name == split and (file := tar.extractfile(member)):
                lines = file.read().decode().splitlines()
                yield path.name.partition(".")[0], [line.split("\t") for line in lines]


def _words(text: str, opening: bool) -> list[tuple[str, str]]:
    words = []
    for word, mark in WORD.findall(text.replace("_", "")):  # AMI spells out T_V_.
        word = word.lower() if opening and word[1:] == word[1:].lower() else word
        stem, apostrophe, rest = word.partition("'")
        words.append((SPELLINGS.get(word) or SPELLINGS.get(stem, stem) + apostrophe + rest, mark))
        opening = mark not in ("", ",")
    return words


def _from_timed_words(rows: Sequence[list[str]]) -> list[Sentence]:
    """In order of their start, as a transcript has overlapping speech."""
    sentences: list[Sentence] = []
    ends: list[float] = []
    latest: dict[str, int] = {}
    for start, end, speaker, text in rows:
        at = latest.get(speaker)
        if at is None or float(start) - ends[at] >= PAUSE or sentences[at].words[-1][1] in {*".?!"}:
            at = len(sentences)
        if words := _words(text, at == len(sentences)):
            if at == len(sentences):
                sentences.append(Sentence(speaker, []))
                ends.append(0.0)
            sentences[at].words += words
            ends[at], latest[speaker] = float(end), at
    reached = 0.0
    for sentence, end_time in zip(sentences, ends, strict=True):
        sentence.covered = len(sentence.words) <= BRIEF and end_time <= reached
        reached = max(reached, end_time)
    return sentences


def _from_utterances(rows: Sequence[list[str]]) -> list[Sentence]:
    """These have no times, so any brief utterance that answers no question counts as covered."""
    sentences, asked = [], False
    for speaker, text in rows:
        if words := _words(text, True):
            sentences.append(Sentence(speaker, words, len(words) <= BRIEF and not asked))
            asked = words[-1][1] == "?"
    return sentences


def passage(
    sentences: Sequence[Sentence], size: int, rng: random.Random
) -> tuple[list[str], list[str]]:
    """Up to `size` words from a random place, and their speakers, in a randomly drawn style."""
    first = rng.randrange(max(1, len(sentences) - size // 8))
    chosen = sentences[first : first + size // 2 + 1]
    if rng.random() < 0.2:  # Two-party talk is the commonest use and the scarcest text.
        pair = dict(Counter(each.speaker for each in chosen[:30]).most_common(2))
        chosen = [each for each in chosen if each.speaker in pair]
    rows = _heard(chosen, size + 8, rng)
    skip = rng.randrange(min(8, len(rows) // 2 + 1))  # A window opens in mid-sentence.
    return _written(rows, rng)[skip:][:size], [row[2] for row in rows[skip:][:size]]


def _heard(sentences: Sequence[Sentence], size: int, rng: random.Random) -> list[list[str]]:
    """A word, mark and speaker for each word heard. Recognisers miss backchannels and fillers."""
    unheard = rng.choice((0.0, rng.uniform(0.3, 1), rng.uniform(0.7, 1)))
    tidied, lost = rng.choice((0.0, 0.4, 1.0)), rng.uniform(0, 0.04)
    rows: list[list[str]] = []
    for sentence in sentences:
        if len(rows) >= size:
            break
        if sentence.covered and rng.random() < unheard:
            continue
        own = [
            [word, mark, sentence.speaker]
            for word, mark in sentence.words
            if rng.random() >= (tidied if word in FILLERS else lost)
        ]
        if own:
            own[-1][1] = sentence.words[-1][1] or rng.choice(("", "."))
            at = len(rows) - (rng.randrange(8) if sentence.covered and rng.random() < 0.15 else 0)
            rows[max(at, 0) : max(at, 0)] = own
    return rows


def _written(rows: Sequence[list[str]], rng: random.Random) -> list[str]:
    """Each word with its leading space. Recognisers punctuate by ear, and some not at all."""
    if rng.random() < 0.1:
        return [" " + word.lower() for word, _, _ in rows]
    run_on, joined, split = rng.uniform(0, 0.7) ** 3, rng.uniform(0, 0.35), rng.uniform(0, 0.15)
    no_comma, stop, misheard = rng.uniform(0, 0.8), rng.random(), rng.uniform(0, 0.04)
    okay, words, opening = rng.choice(("okay", "okay", "OK")), [], True
    for at, (word, mark, speaker) in enumerate(rows):
        chance, changing = rng.random(), at + 1 < len(rows) and rows[at + 1][2] != speaker
        if mark in ("", ",") and opening and word in OPENERS:
            stands = chance < (stop if word in ("okay", "sure") else stop / 4)
            mark = "." if stands else "," if chance < 0.5 + stop / 2 else mark
        elif mark == ",":
            mark = "." if chance < split else "" if chance > 1 - no_comma else mark
        elif mark and chance < (run_on if changing else joined / (3 if mark == "?" else 1)):
            mark = rng.choice(("", ","))
        elif mark == "?" and chance > 0.95:
            mark = "."
        elif not mark and chance < split / 20:
            mark = rng.choice(".,")
        word = rng.choice(rows)[0] if rng.random() < misheard else word
        word = okay if word == "okay" else word
        words.append(" " + (word[0].upper() + word[1:] if opening else word) + mark)
        restarts = not mark and rng.random() < (0.5 if changing else 0.01)
        opening = restarts or mark not in ("", ",")
    return words
