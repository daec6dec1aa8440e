"""`sat.link`: one label for one voice, across transcripts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from kaldi_stage.types import Floats
from sat import progress
from sat.errors import SatError
from sat.formats.imports.transcripts import load
from sat.options import Setup, SetupKeywords
from sat.pipeline.models import Models
from sat.pipeline.voiceprints import voices_in
from sat.runtime.workers import Workers
from sat.speakers.voices.calibration import calibration_for
from sat.speakers.voices.linking import group_voices, is_name
from sat.store.writer import editing
from sat.study.folders import Paths, find
from sat.transcript import Turn

LEAST_SECONDS, MOST_SECONDS = 3.0, 40.0  # of a speaker talking alone
FIRST_LABEL = 101  # A shared number must be no recording's own.


# By their one label, each person who is in several transcripts: their earlier label in each.
People = Mapping[str, Mapping[Path, str]]


@dataclass(frozen=True)
class Linked:
    people: People
    files: tuple[Path, ...]  # written


@dataclass(frozen=True)
class Plan:
    people: People
    turns: Mapping[Path, tuple[Turn, ...]]  # as they were heard, to notice a change since


class _Speaker(NamedTuple):
    file: Path
    label: str
    vector: Floats


def link(paths: Paths, *, dry_run: bool = False, **setup: Unpack[SetupKeywords]) -> Linked:
    """Give each voice that recurs the name that it has in any transcript, or else one number.

    Names are never changed, and no voiceprint is stored. `dry_run` writes nothing.
    """
    found = plan(paths, Models(Setup(**setup)))
    return Linked(found.people, () if dry_run else apply(found))


def plan(paths: Paths, models: Models) -> Plan:
    """Listen to the recordings, and write nothing."""
    files = [stored.path for stored in find(paths)]
    if len(files) < 2:
        raise SatError(f"{files[0]}: is the only transcript; give several, or a folder")
    labels, turns, speakers = _listen(files, models)
    groups = group_voices(
        np.array([speaker.vector for speaker in speakers]),
        [speaker.file for speaker in speakers],
        [speaker.label for speaker in speakers],
        calibration_for(models.embedder),
    )
    members = defaultdict(list)
    for group, speaker in zip(groups, speakers, strict=True):
        members[group].append(speaker)
    return Plan(_labelled([own for own in members.values() if len(own) > 1], labels), turns)


def apply(plan: Plan) -> tuple[Path, ...]:
    """Give the labels, in every transcript or in none, and return the files written."""
    renames: dict[Path, dict[str, str]] = defaultdict(dict)
    for new, places in plan.people.items():
        for file, old in places.items():
            if old != new and not is_name(old):
                renames[file][old] = new
    with editing(renames) as edit:
        for file, own in renames.items():
            if edit.load(file).turns != plan.turns[file]:
                raise SatError(f"{file}: its speakers were changed meanwhile; run this again")
            edit.save(file, edit.load(file).rename(own))
    return tuple(edit.written)


def _listen(
    files: Sequence[Path], models: Models
) -> tuple[dict[Path, tuple[str, ...]], dict[Path, tuple[Turn, ...]], list[_Speaker]]:
    """Each transcript's labels and turns, and the voices. One with no recording is skipped."""
    labels, turns, speakers, failures = {}, {}, [], []
    embedder = models.embedder
    with Workers(models.threads) as run:
        for file in progress.track(files, "Listening"):
            transcript = load(file)
            labels[file], turns[file] = transcript.speakers, transcript.turns
            try:
                found = voices_in(transcript, labels[file], embedder, run, most=MOST_SECONDS)
            except SatError as error:
                if progress.cancels(error):
                    raise
                failures.append(SatError(f"{file}: {error}"))
                continue
            long = {label: v for label, v in found.items() if v.seconds >= LEAST_SECONDS}
            speakers += [_Speaker(file, label, voice.vector) for label, voice in long.items()]
    if len(files) - len(failures) < 2:
        raise failures[0]
    for failure in failures:
        progress.notice(f"Skipped {failure}")
    return labels, turns, speakers


def _labelled(
    groups: Sequence[Sequence[_Speaker]], labels: Mapping[Path, Collection[str]]
) -> dict[str, dict[Path, str]]:
    """Each group under its name, the number that an earlier run gave it, or a new number."""
    holders = defaultdict(set)
    for file, own in labels.items():
        for label in own:
            holders[label].add(file)
    fresh = (label for label in map(str, count(FIRST_LABEL)) if label not in holders)
    people: dict[str, dict[Path, str]] = defaultdict(dict)
    for group in sorted(groups, key=len, reverse=True):
        places = {speaker.file: speaker.label for speaker in group}
        names = [label for label in places.values() if is_name(label)]
        shared = [
            label
            for label in places.values()
            if label.isdecimal() and int(label) >= FIRST_LABEL and label not in people
        ]
        label = next(iter(names or shared), None) or next(fresh)
        # Somebody else may have that label in a transcript, and the two must not be merged.
        people[label] |= {
            file: old
            for file, old in places.items()
            if old == label or (file not in holders[label] and file not in people[label])
        }
    return dict(people)
