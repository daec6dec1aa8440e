"""`sat.rename`: names for the speakers of stored transcripts."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Unpack

from sat import progress
from sat.errors import SatError, as_sat_error
from sat.files import StrPath
from sat.formats.imports.transcripts import load
from sat.layout.passages import is_number
from sat.options import Setup, SetupKeywords
from sat.store.writer import backups, editing
from sat.study.folders import Paths, find
from sat.text.folding import means
from sat.transcript import Transcript

Names = Mapping[str, str] | Mapping[int, str]


def rename(
    paths: Paths,
    names: Names | None = None,
    *,
    voices: StrPath | None = None,
    audio: StrPath | None = None,
    **setup: Unpack[SetupKeywords],
) -> list[Path]:
    """Rename speakers in each transcript and its exports, all or none, and return the files.

    `names` applies wherever a transcript has that speaker. `voices` is a file of enrolled voices,
    which names those who are still numbers; it needs each recording, or `audio`.
    """
    if names is not None and not (
        isinstance(names, Mapping) and all(isinstance(new, str) for new in names.values())
    ):
        raise TypeError(f"names must map each old name to a new one as text, not {names!r:.60}")
    given = {str(old): new for old, new in (names or {}).items()}
    return in_transcripts(paths, lambda speakers: given, voices, audio, Setup(**setup))


def in_transcripts(
    paths: Paths,
    names: Callable[[Collection[str]], Mapping[str, str]],
    voices: StrPath | None,
    audio: StrPath | None,
    setup: Setup,
) -> list[Path]:
    """`names` is told every speaker's present name, and gives the new ones."""
    files = [stored.path for stored in find(paths)]
    if audio and (len(files) > 1 or voices is None):
        raise SatError("--audio goes with --voices and one transcript")
    heard = {} if voices is None else _recognised(files, voices, audio, setup)
    with editing(files) as edit:
        speakers = {file: edit.load(file).speakers for file in files}
        given = names({name for own in speakers.values() for name in own})
        if not given and voices is None:
            raise SatError("give the names as OLD=NEW, or a file of --voices")
        chosen = _given(given, speakers)
        for file, (transcript, recognised) in heard.items():
            if transcript.turns != edit.load(file).turns:
                raise SatError(f"{file}: its speakers were changed meanwhile; run this again")
            _add_recognised(chosen[file], file, speakers[file], recognised)
        chosen = {file: own for file, own in chosen.items() if own}
        for file, own in chosen.items():
            with as_sat_error(SatError, file):
                after = edit.load(file).rename(own)
            edit.save(file, after, backup=len(after.speakers) < len(speakers[file]))
        named = [file for file, own in chosen.items() if not all(map(is_number, own))]
        copies = ", ".join(str(copy) for file in named for copy in backups(file))
    if copies:
        progress.notice(f"Earlier copies are left as they were: {copies}")
    return edit.written


def _given(
    names: Mapping[str, str], speakers: Mapping[Path, Collection[str]]
) -> dict[Path, dict[str, str]]:
    """By file, the names that apply to it. An old name may be typed as exports show it."""
    chosen: dict[Path, dict[str, str]] = {file: {} for file in speakers}
    for typed, new in names.items():
        meant = {file: _meant(typed, own) for file, own in speakers.items()}
        if not any(meant.values()):
            known = ", ".join(dict.fromkeys(name for own in speakers.values() for name in own))
            where = f"{next(iter(speakers))}: " if len(speakers) == 1 else ""
            raise SatError(
                f"{where}there is no speaker {typed!r}; the speakers are: {known or 'none'}"
            )
        for file, old in meant.items():
            if old and (other := chosen[file].setdefault(old, new)) != new:
                raise SatError(f"speaker {old!r} is given two names: {other!r} and {new!r}")
    return chosen


def _meant(typed: str, speakers: Collection[str]) -> str | None:
    alike = [typed] if typed in speakers else [name for name in speakers if means(typed, name)]
    return alike[0] if len(alike) == 1 else None


def _recognised(
    files: list[Path], voices: StrPath, audio: StrPath | None, setup: Setup
) -> dict[Path, tuple[Transcript, dict[str, str]]]:
    """Each transcript that has a numbered speaker, and the enrolled name of each voice in it."""
    from sat.pipeline.enrolment import recognise
    from sat.pipeline.models import Models

    models, heard = Models(setup), {}
    for file in progress.track(files, "Listening for enrolled voices"):
        if any(map(is_number, (transcript := load(file)).speakers)):
            with as_sat_error(SatError, file):
                heard[file] = transcript, recognise(transcript, voices, models, audio)
    return heard


def _add_recognised(
    own: dict[str, str], file: Path, speakers: Collection[str], heard: Mapping[str, str]
) -> None:
    """A name that somebody typed, now or earlier, is never changed or given to a second speaker."""
    labels = [own.get(label, label) for label in speakers]
    unnamed = [label for label in labels if is_number(label) and label not in own.values()]
    own |= {old: new for old, new in heard.items() if old in unnamed and new not in labels}
    if left := [label for label in unnamed if label not in own]:
        progress.notice(f"{file}: no enrolled voice is recognised in speaker {', '.join(left)}")
