"""`sat.pseudonymise`: a copy of transcripts with the listed names taken out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Unpack

from sat import progress
from sat.errors import SatError
from sat.files import StrPath, as_path, keep_copy, write_atomic
from sat.formats import FORMATS, format_of, native, parse_formats, render
from sat.layout.passages import is_number, one_line
from sat.layout.style import Style, StyleKeywords
from sat.study import lists
from sat.study.copies import Copies
from sat.study.folders import Paths, Stored, find
from sat.study.phrases import Entry, Phrases, tokens
from sat.study.rewriting import rewrite
from sat.study.suggestions import Survey, Unlisted
from sat.transcript import Transcript, Turn, Word

DEFAULT_FORMATS = ("json", "txt")

_LANGUAGE = re.compile("[a-z]{2,3}(-[A-Z]{2})?|multi")
_NOT_IN_A_PATH = re.compile(r'[<>:"/\\|?*]|^\.|\.$')


@dataclass(frozen=True)
class Pseudonymised:
    files: tuple[Path, ...]  # written
    counts: Mapping[str, int]  # by listed name: in words, speakers and file names together
    unlisted: tuple[Unlisted, ...]  # What may identify somebody, and is still there.


def pseudonymise(
    paths: Paths,
    names: lists.Listed | None = None,
    output: StrPath | None = None,
    *,
    formats: str | Iterable[str] = DEFAULT_FORMATS,
    suggest: StrPath | None = None,
    **style: Unpack[StyleKeywords],
) -> Pseudonymised:
    """Copy each transcript to the folder `output` with pseudonyms, and leave the sources alone.

    `names` is a two-column table, or a mapping from name to pseudonym. `suggest` is a file to
    write that list to, with what it seems to lack. A person must still read the copy.
    """
    chosen, layout = parse_formats(formats), Style(**style)
    if (output is None and suggest is None) or (output is not None and names is None):
        raise SatError("give --list and -o to write a copy, or --suggest FILE for a first list")
    listed = lists.Entries((), "") if names is None else lists.read(names, "names")
    folder = None if output is None else as_path(output, "output")
    suggest = None if suggest is None else as_path(suggest, "suggest")
    files, pseudonyms = find(paths, without=folder), Pseudonyms(listed)
    if folder:
        keys = [Path(key) for key in (names, suggest) if key and not isinstance(key, Mapping)]
        _check_apart(folder, [*(stored.path for stored in files), *keys])
    if suggest and suggest.suffix.lower() == ".json":
        raise SatError(f"{suggest}: --suggest names the list to write, such as names.csv")
    copies, contents = folder and Copies(folder), {}
    for stored in progress.track(files, "Pseudonymising"):
        place = pseudonyms.place(stored)
        copy = pseudonyms.copy(native.load(stored.path), place.name)
        if copies:
            own = dict.fromkeys([*chosen, *map(format_of, copies.earlier(stored.path))])
            contents[stored.path] = {
                copies.folder / f"{place}{FORMATS[format].suffix}": _rendered(copy, format, layout)
                for format in own
            }
    unlisted = pseudonyms.survey.unlisted()
    if copies:
        pseudonyms.check_direction()
        copies.write(contents)
        _mention_others(copies, pseudonyms)
    if suggest is not None:
        _write_list(suggest, listed.entries, unlisted)
    counts = {entry.old: pseudonyms.counts[entry] for entry in listed.entries if not entry.keeps}
    return Pseudonymised(tuple(path for own in contents.values() for path in own), counts, unlisted)


class Pseudonyms:
    """Applies one list to any number of transcripts, and keeps count."""

    def __init__(self, listed: lists.Entries) -> None:
        self._listed, self._phrases = listed, Phrases(listed.entries, thorough=True)
        self.counts, self.survey = Counter[Entry](), Survey(listed.entries, self._phrases)
        names = self._names = [entry for entry in listed.entries if not entry.keeps]
        self._backwards: Entry | None = None  # one whose pseudonym is in a transcript already
        self._letters = {key for entry in names if len(key := _letters(entry.old)) > 2}
        self._places: dict[tuple[Path | None, Path], Path] = {}
        self._taken: set[str] = set()
        for entry in names:
            if found := self._phrases.apply(entry.new)[1]:
                raise SatError(
                    f"{listed.origin}: the pseudonym {entry.new!r} holds the listed name"
                    f" {found[0].old!r}; choose another"
                )

    def copy(self, transcript: Transcript, name: str) -> Transcript:
        """A transcript built anew, so that a field gets into it only by being named here."""
        text = "\n".join(paragraph.text for paragraph in transcript.paragraphs)
        everything = "\n".join([text, *transcript.speakers])
        self._listed.check_titles(everything)
        if not self.counts and not self._backwards:
            self._backwards = next((e for e in self._names if _has_name(everything, e.new)), None)
        self.survey.read(text, transcript.language)
        speakers = self._speakers(transcript.speakers)
        said, counts = rewrite(transcript.words, self._phrases, transcript.language)
        self.counts += counts
        words = tuple(
            Word(
                word.text,
                word.start,
                word.end,
                word.speaker and speakers[word.speaker],
                word.confidence,
                word.speaker_confidence,
                language=word.language and _language(word.language),
            )
            for word in said
        )
        turns = tuple(Turn(t.start, t.end, speakers[t.speaker]) for t in transcript.turns)
        order = tuple(speakers[old] for old in transcript.speakers)
        language = _language(transcript.language)
        return Transcript(words, turns, language, id=name, speaker_order=order)

    def place(self, stored: Stored) -> Path:
        """Where a copy goes, without a suffix. No two files or subfolders get one name."""
        old, new = stored.place.with_suffix(""), Path()
        for part in (*reversed(old.parents[:-1]), old):
            key = stored.path if part is old else stored.folder, part
            if key not in self._places:
                name = _NOT_IN_A_PATH.sub("_", self._label(part.name))
                free = (new / each for each in _numbered(name, "-"))
                self._places[key] = next(p for p in free if str(p).casefold() not in self._taken)
                self._taken.add(str(self._places[key]).casefold())
            new = self._places[key]
        return new

    def check_direction(self) -> None:
        """With its columns the wrong way round, a list would leave every name in the copy."""
        if self._backwards and not self.counts:
            raise SatError(
                f"{self._listed.origin}: no listed name occurs, but the pseudonym"
                f" {self._backwards.new!r} does; real names go in the first column"
            )

    def holds_name(self, label: str) -> bool:
        """Whether a name is anywhere in it, as `anna` is in `interviewannafinal`."""
        letters = _letters(label)
        return any(name in letters for name in self._letters)

    def _speakers(self, speakers: Sequence[str]) -> dict[str, str]:
        """Two who get one pseudonym stay apart."""
        numbers = [old for old in speakers if is_number(old)]  # A long one may be a listed id.
        found = {old: old for old in numbers if len(old) <= 2 or not self.holds_name(old)}
        for old in speakers:
            if old not in found:
                free = _numbered(self._label(old), " ")
                found[old] = next(name for name in free if name not in found.values())
        return found

    def _label(self, label: str) -> str:
        """A speaker's or a file's name with pseudonyms, or nothing if a name won't come out."""
        label = one_line(unicodedata.normalize("NFC", label))
        new, used = self._phrases.apply(label)
        self.counts.update(used)
        rest = new
        for entry in used:
            rest = rest.replace(entry.new, "+")
        if self.holds_name(rest):
            return ""
        self.survey.read(label.replace("_", " "))
        return new


def _numbered(name: str, separator: str) -> Iterator[str]:
    """The name, then the name with 2, 3 and so on. Without one, plain numbers."""
    return (f"{name}{separator}{n}" if name and n > 1 else name or str(n) for n in count(1))


def _has_name(text: str, name: str) -> bool:
    return (
        name[0].isalpha()
        and not name.islower()
        and bool(re.search(rf"\b{re.escape(name)}\b", text))
    )


def _letters(text: str) -> str:
    return "".join(token.key for token in tokens(text))


def _language(code: str | None) -> str | None:
    return code if code and _LANGUAGE.fullmatch(code) else None


def _rendered(transcript: Transcript, format: str, style: Style) -> bytes:
    """With no recording to find, a page has no sound and no file links to any, as is meant."""
    with progress.watching(_Unheard()):
        return render(transcript, format, style=style)


class _Unheard(progress.Watcher):
    def notice(self, text: str) -> None:
        pass


def _check_apart(folder: Path, private: Iterable[Path]) -> None:
    for path in private:
        if path.resolve().is_relative_to(folder.resolve()):
            raise SatError(f"{path}: holds real names, and lies in {folder}; choose another -o")


def _mention_others(copies: Copies, pseudonyms: Pseudonyms) -> None:
    if others := [str(path) for path in copies.present if path.name != ".DS_Store"]:
        shown = ", ".join(others[:5]) + (f" and {len(others) - 5} more" if others[5:] else "")
        progress.notice(f"Not written by this run, so not checked for names: {shown}")
    if pseudonyms.holds_name(copies.folder.name):
        progress.notice(f"{copies.folder}: the folder's own name seems to hold a listed one")


def _write_list(path: Path, entries: Sequence[Entry], unlisted: Sequence[Unlisted]) -> None:
    """The list so far, then each suggestion with the pseudonym of what it resembles, or its own."""
    known = {entry.old: entry.new for entry in entries}
    fresh = (name for n in count(1) if (name := f"[name {n}]") not in known.values())
    added = [Entry(u.text, known[u.near] if u.near else next(fresh)) for u in unlisted]
    content = lists.dumps([*entries, *added]).encode(errors="replace")
    if path.is_file() and path.read_bytes() != content:
        keep_copy(path)
    write_atomic(path, content, private=True)
