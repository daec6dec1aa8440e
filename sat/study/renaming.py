"""`sat.rename`: names for the speakers of stored transcripts."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Unpack

from sat import progress
from sat.errors import SatError, as_sat_error
from sat.files import StrPath
from sat.layout.passages import is_number
from sat.options import Setup, SetupKeywords
from sat.study import saving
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
    which names those who are still numbers; it needs each recording, beside it or as `audio`.
    """
    return in_transcripts(load(paths), names, voices, audio, Setup(**setup))


def load(paths: Paths) -> dict[Path, saving.Loaded]:
    return {stored.path: saving.load(stored.path) for stored in find(paths)}


def in_transcripts(
    loaded: Mapping[Path, saving.Loaded],
    names: Names | None,
    voices: StrPath | None,
    audio: StrPath | None,
    setup: Setup,
) -> list[Path]:
    if names is not None and not (
        isinstance(names, Mapping) and all(isinstance(new, str) for new in names.values())
    ):
        raise TypeError(f"names must map each old name to a new one as text, not {names!r:.60}")
    if not names and voices is None:
        raise SatError("give the names as OLD=NEW, or a file of --voices")
    transcripts = {file: each.transcript for file, each in loaded.items()}
    if audio and (len(transcripts) > 1 or voices is None):
        raise SatError("--audio goes with --voices and one transcript")
    speakers = {file: transcript.speakers for file, transcript in transcripts.items()}
    chosen = _given({str(old): new for old, new in (names or {}).items()}, speakers)
    if voices is not None:
        _add_recognised(chosen, transcripts, voices, audio, setup)
    changes = []
    for file, own in chosen.items():
        if own:
            with as_sat_error(SatError, file):
                after = transcripts[file].rename(own)
            merged = len({own.get(old, old) for old in speakers[file]}) < len(speakers[file])
            changes.append(saving.Change(loaded[file], after, merged))
    named = [file for file, own in chosen.items() if not all(map(is_number, own))]
    copies = [copy for file in named for copy in saving.backups(file)]
    written = saving.save(changes)
    saving.mention(copies)
    return written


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


def _add_recognised(
    chosen: dict[Path, dict[str, str]],
    transcripts: Mapping[Path, Transcript],
    voices: StrPath,
    audio: StrPath | None,
    setup: Setup,
) -> None:
    """A name that somebody typed, now or earlier, is never changed or given to a second speaker."""
    from sat.pipeline.enrolment import recognise
    from sat.pipeline.models import Models

    models = Models(setup)
    for file in progress.track(list(transcripts), "Listening for enrolled voices"):
        own, transcript = chosen[file], transcripts[file]
        labels = [own.get(label, label) for label in transcript.speakers]
        unnamed = [label for label in labels if is_number(label) and label not in own.values()]
        if not unnamed:
            continue
        with as_sat_error(SatError, file):
            heard = recognise(transcript, voices, models, audio)
        own |= {old: new for old, new in heard.items() if old in unnamed and new not in labels}
        if left := [label for label in unnamed if label not in own]:
            progress.notice(f"{file}: no enrolled voice is recognised in speaker {', '.join(left)}")
