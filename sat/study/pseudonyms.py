"""`sat.pseudonymise`: a copy of transcripts with the listed names taken out."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from sat import progress
from sat.aligning.files import notice_unreturned
from sat.errors import SatError
from sat.files import StrPath, as_path, keep_copy, write_atomic
from sat.formats import FORMATS, format_of, parse_formats, render
from sat.formats.imports.transcripts import load
from sat.layout.style import Style, StyleKeywords
from sat.models import store, tagger
from sat.store.tables import Silence
from sat.study import lists
from sat.study.copies import Copies
from sat.study.folders import Paths, find
from sat.study.identifiers.names import Names
from sat.study.identifiers.patterns import NUMBER_LANGUAGES
from sat.study.identifiers.survey import Unlisted
from sat.study.identifiers.tagging import Tagger
from sat.study.pseudonymiser import Pseudonymiser
from sat.study.rewriting import Place
from sat.text.lexicon import may_be_english
from sat.transcript import Transcript

DEFAULT_FORMATS = ("json", "txt")

_BY_CAPITALS = "People, places and organisations were looked for by their capitals alone"


@dataclass(frozen=True)
class Pseudonymised:
    files: tuple[Path, ...]  # written
    counts: Mapping[str, int]  # by listed name: in words, speakers and file names together
    unlisted: tuple[Unlisted, ...]  # What may identify somebody, and is still there.
    doubtful: Mapping[Path, tuple[Place, ...]]  # where a listed name may be an ordinary word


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

    `names` is a table, or a mapping from name to pseudonym. `suggest` is a file to write that
    list to, with what it seems to lack. A person must still read the copy.
    """
    chosen, layout = parse_formats(formats), Style(**style)
    if (output is None and suggest is None) or (output is not None and names is None):
        raise SatError("give --list and -o to write a copy, or --suggest FILE for a first list")
    listed = lists.Rules((), "") if names is None else lists.read(names, "names")
    folder = None if output is None else as_path(output, "output")
    suggest = None if suggest is None else as_path(suggest, "suggest")
    files = find(paths, without=folder, read_only=True)
    listed.check_files(stored.place for stored in files)
    if folder:
        keys = [Path(key) for key in (names, suggest) if key and not isinstance(key, Mapping)]
        _check_apart(folder, [*(stored.path for stored in files), *keys])
    if suggest and suggest.suffix.lower() == ".json":
        raise SatError(f"{suggest}: --suggest names the list to write, such as names.csv")
    pseudonymiser, languages = Pseudonymiser(listed), set()
    copies, contents = folder and Copies(folder), {}
    for stored in progress.track(files, "Pseudonymising"):
        notice_unreturned(stored.path)
        place, copy = pseudonymiser.copy(load(stored.path), stored)
        languages.add(copy.language)
        if copies:
            own = dict.fromkeys([*chosen, *map(format_of, copies.earlier(stored.path))])
            contents[stored.path] = {
                copies.folder / f"{place}{FORMATS[format].suffix}": _rendered(copy, format, layout)
                for format in own
            }
    if copies:
        pseudonymiser.check_direction()
        copies.write(contents)
        _mention_others(copies, pseudonymiser.names)
    _mention_languages(languages)
    english = any(map(may_be_english, languages))
    unlisted = pseudonymiser.survey.unlisted(_tagger(bool(suggest)) if english else None)
    if suggest is not None:
        _write_list(suggest, listed.rules, unlisted)
    written = tuple(path for own in contents.values() for path in own)
    return Pseudonymised(written, dict(pseudonymiser.counts), unlisted, pseudonymiser.doubtful)


def _tagger(may_download: bool) -> Tagger | None:
    """Only --suggest downloads it, so that a copy can be made on a machine with no network."""
    if not may_download and not store.is_built(tagger.converted_home()):
        progress.notice(f"{_BY_CAPITALS}; --suggest FILE downloads a model that finds more")
        return None
    try:
        return Tagger(tagger.converted())
    except SatError as error:
        if progress.cancels(error):
            raise
        progress.notice(f"{_BY_CAPITALS}: {error}")
        return None


def _mention_languages(languages: Collection[str | None]) -> None:
    for code in sorted(str(code) for code in languages if not may_be_english(code)):
        unsought = "dates in words" if code in NUMBER_LANGUAGES else "dates and numbers in words"
        progress.notice(f"In language {code!r}: {_BY_CAPITALS.lower()}, and {unsought} not at all")


def _rendered(transcript: Transcript, format: str, style: Style) -> bytes:
    """With no recording to find, a page has no sound and no file links to any, as is meant."""
    with progress.watching(Silence()):
        return render(transcript, format, style=style)


def _check_apart(folder: Path, private: Iterable[Path]) -> None:
    for path in private:
        if path.resolve().is_relative_to(folder.resolve()):
            raise SatError(f"{path}: holds real names, and lies in {folder}; choose another -o")


def _mention_others(copies: Copies, names: Names) -> None:
    if others := [str(path) for path in copies.present if path.name != ".DS_Store"]:
        shown = ", ".join(others[:5]) + (f" and {len(others) - 5} more" if others[5:] else "")
        progress.notice(f"Not written by this run, so not checked for names: {shown}")
    if names.in_label(copies.folder.name, {})[1] or names.hides_in(copies.folder.name):
        progress.notice(f"{copies.folder}: the folder's own name seems to hold a listed one")


def _write_list(path: Path, rules: Sequence[lists.Rule], unlisted: Sequence[Unlisted]) -> None:
    rows = ((each.text, each.pseudonym, each.kind, each.count, each.sentence) for each in unlisted)
    content = lists.dumps(rules, rows).encode(errors="replace")
    if path.is_file() and path.read_bytes() != content:
        keep_copy(path)
    write_atomic(path, content, private=True)
