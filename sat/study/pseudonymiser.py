"""Applying one list of names to transcripts, their speakers and their file names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise
from pathlib import Path

from sat.errors import SatError
from sat.layout.passages import is_number, one_line
from sat.store.folders import PSEUDONYMISED, Stored
from sat.study import lists
from sat.study.identifiers.names import Names
from sat.study.identifiers.survey import Survey
from sat.study.rewriting import Place, rewrite
from sat.text.phrases import Entry
from sat.transcript import Run, Transcript, Turn, Word

_LANGUAGE = re.compile("[a-z]{2,3}(-[A-Z]{2})?|multi")
_NOT_IN_A_PATH = re.compile(r'[<>:"/\\|?*]|^\.|\.$')
_TYPED = re.compile(r"\[[a-z]+( \d+)?\]")  # as --suggest writes them: [person 3]


class Pseudonymiser:
    """Makes any number of copies, and keeps count."""

    def __init__(self, listed: lists.Rules) -> None:
        # A name that is listed for some files must not stay in the others.
        elsewhere = (Entry(old, lists.shared(new)) for old, new in listed.for_some_files.items())
        self._listed, entries = listed, [*listed.entries, *elsewhere]
        self.names = Names(entries)
        self.counts = Counter({entry.old: 0 for entry in entries if not entry.keeps})
        self.doubtful: dict[Path, tuple[Place, ...]] = {}
        self.survey = Survey(entries, self.names)
        self._pseudonyms = dict.fromkeys(new for old, new, _ in listed.rules if new != old)
        self._said: set[str] = set()  # words and pairs of words, until a listed name is found
        self._places: dict[tuple[Path | None, Path], Path] = {}
        self._taken: set[str] = set()
        self._found = False
        for new in self._pseudonyms:
            if not _TYPED.fullmatch(new) and (held := self.names.in_label(new, {})[1]):
                raise SatError(
                    f"{listed.origin}: the pseudonym {new!r} holds the listed name"
                    f" {held[0].old!r}; choose another"
                )

    def copy(self, transcript: Transcript, stored: Stored) -> tuple[Path, Transcript]:
        """Where the copy goes, without a suffix, and the copy.

        It is built anew, so that a field gets into it only by being named here.
        """
        own = self._listed.own(stored.place)
        everything = "\n".join([transcript.text, *transcript.speakers])
        self._listed.check_titles(everything)
        self.survey.read(transcript)
        place, speakers = self._place(stored, own), self._speakers(transcript.speakers, own)
        said, places = rewrite(transcript.words, self.names, transcript.language, own)
        self._count([each.entry for each in places if each.new != each.written])
        if doubtful := tuple(each for each in places if each.doubtful):
            self.doubtful[stored.path] = doubtful
        if not self._found:
            words = re.findall(r"\w+", everything)
            self._said.update(words, map(" ".join, pairwise(words)))
        return place, Transcript(
            tuple(_copied(word, speakers) for word in said),
            tuple(Turn(turn.start, turn.end, speakers[turn.speaker]) for turn in transcript.turns),
            _language(transcript.language),
            run=Run(settings={PSEUDONYMISED: True}),
            id=place.name,
            translated_from=_language(transcript.translated_from),
            speaker_order=tuple(speakers[old] for old in transcript.speakers),
        )

    def check_direction(self) -> None:
        """With its columns the wrong way round, a list would leave every name in the copy."""
        for new in () if self._found else self._pseudonyms:
            opening = " ".join(re.findall(r"\w+", new)[:2])
            if new[:1].isalpha() and not new.islower() and opening in self._said:
                raise SatError(
                    f"{self._listed.origin}: no listed name occurs, but the pseudonym"
                    f" {new!r} does; real names go in the first column"
                )

    def _count(self, entries: Sequence[Entry]) -> None:
        self.counts.update(entry.old for entry in entries)
        self._found |= bool(entries)

    def _place(self, stored: Stored, own: Mapping[str, str]) -> Path:
        """No two files or subfolders get one name."""
        old, new = stored.place.with_suffix(""), Path()
        for part in (*reversed(old.parents[:-1]), old):
            key = stored.path if part is old else stored.folder, part
            if key not in self._places:
                name = _NOT_IN_A_PATH.sub("_", self._label(part.name, own))
                free = (new / each for each in _numbered(name, "-"))
                self._places[key] = next(p for p in free if str(p).casefold() not in self._taken)
                self._taken.add(str(self._places[key]).casefold())
            new = self._places[key]
        return new

    def _speakers(self, speakers: Sequence[str], own: Mapping[str, str]) -> dict[str, str]:
        """Two who get one pseudonym stay apart."""
        numbers = [old for old in speakers if is_number(old)]  # A long one may be a listed id.
        found = {old: old for old in numbers if len(old) <= 2 or not self.names.hides_in(old)}
        for old in speakers:
            if old not in found:
                free = _numbered(self._label(old, own), " ")
                found[old] = next(name for name in free if name not in found.values())
        return found

    def _label(self, label: str, own: Mapping[str, str]) -> str:
        """A speaker's or a file's name with pseudonyms, or nothing if a name won't come out."""
        label = one_line(unicodedata.normalize("NFC", label))
        new, used = self.names.in_label(label, own)
        self._count(used)
        rest = self.names.in_label(label, {entry.old: "+" for entry in used})[0] if used else new
        if self.names.hides_in(rest):
            return ""
        self.survey.read_label(label)
        return new.strip()


def _copied(word: Word, speakers: Mapping[str, str]) -> Word:
    return Word(
        word.text,
        word.start,
        word.end,
        word.speaker and speakers[word.speaker],
        word.confidence,
        word.speaker_confidence,
        language=_language(word.language),
        keep=word.keep,
        estimated=word.estimated,
    )


def _numbered(name: str, separator: str) -> Iterator[str]:
    """The name, then the name with 2, 3 and so on. Without one, plain numbers."""
    return (f"{name}{separator}{n}" if name and n > 1 else name or str(n) for n in count(1))


def _language(code: str | None) -> str | None:
    return code if code and _LANGUAGE.fullmatch(code) else None
