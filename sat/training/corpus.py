"""The recordings of a folder, their labels, and what the networks hear in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kaldi_stage.adaptation.examples import Example
from sat import progress
from sat.audio.folders import walk_media
from sat.errors import SatError
from sat.pipeline.entry import Pipeline
from sat.training.labels import read_labels
from sat.transcript import Turn, merge_turns

LABEL_SUFFIXES = (".rttm", ".csv", ".tsv", ".txt", ".lab")  # in order of preference
MOST_NAMED = 10  # unreadable lines in one message
SLACK = 0.05  # seconds by which a turn may outlast its recording without a word being said


@dataclass(frozen=True)
class Recording:
    name: str  # its path inside the folder
    example: Example

    @property
    def seconds(self) -> float:
        return self.example.segmentation.duration


def find_labels(folder: Path) -> dict[Path, tuple[Turn, ...]]:
    """The recordings that have usable labels; or, if none has, all of them with no turns."""
    if not folder.is_dir():
        raise SatError(f"{folder}: no such folder")
    audio: dict[Path, Path] = {}
    for path in walk_media(folder):
        if (first := audio.setdefault(path.with_suffix(""), path)) != path:
            progress.notice(f"{path.relative_to(folder)}: skipped: {first.name} has the same name")
    if not audio:
        raise SatError(f"{folder}: has no recordings in it")
    texts = {
        (path.parent, path.name.casefold()): path
        for parent in {path.parent for path in audio}
        for path in parent.iterdir()
    }
    labelled, causes = {}, {}
    for stem, path in audio.items():
        names = (f"{name}{suffix}" for suffix in LABEL_SUFFIXES for name in (stem.name, path.name))
        found = [texts[key] for name in names if (key := (path.parent, name.casefold())) in texts]
        try:
            labelled[path] = _first_usable(found, folder)
        except SatError as error:
            causes[path] = (str(error), bool(found))
    for path, (cause, has_file) in causes.items():
        if labelled or has_file:
            outcome = "skipped" if labelled else "no usable labels"
            progress.notice(f"{path.relative_to(folder)}: {outcome}: {cause}")
    return labelled or dict.fromkeys(audio.values(), ())


def _first_usable(paths: Sequence[Path], folder: Path) -> tuple[Turn, ...]:
    causes = []
    for path in paths:
        try:
            labels = read_labels(path)
        except SatError as error:
            causes.append(str(error).replace(str(path), path.name))
            continue
        bad = labels.unreadable
        named = ", ".join(map(str, bad[:MOST_NAMED])) + ", ..." * (len(bad) > MOST_NAMED)
        lines = f"{count(len(bad), 'unreadable line')} ({named}); expected 'start end speaker'"
        if labels.turns and len(labels.turns) >= len(bad):
            if bad:
                progress.notice(f"{path.relative_to(folder)}: left out {lines}")
            return labels.turns
        causes.append(f"{path.name} has {lines if bad else 'no start, end and speaker lines'}")
    raise SatError("; ".join(causes) or "no label file of the same name")


def listen(
    pipeline: Pipeline, folder: Path, labels: Mapping[Path, Sequence[Turn]], shared_ids: bool
) -> list[Recording]:
    """Run the networks, or replay what they gave before. A bad recording is skipped."""
    recordings: dict[str, Recording] = {}
    for path in progress.track(list(labels), "Extracting x-vectors"):
        name = path.relative_to(folder).as_posix()
        try:
            heard = pipeline.analyse(path, channels="mix")
            if heard.source.sha256 in recordings:
                raise SatError(f"a copy of {recordings[heard.source.sha256].name}")
            turns = _clip(labels[path], heard.segmentation.duration, name)
            if not heard.pieces.solo.any():
                raise SatError("no speech found")
        except SatError as error:
            progress.notice(f"{name}: skipped: {str(error).removeprefix(f'{path}: ')}")
            continue
        own = tuple(
            (t.start, t.end, t.speaker if shared_ids else f"{name}/{t.speaker}") for t in turns
        )
        example = Example(heard.segmentation, heard.pieces, own)
        recordings[heard.source.sha256] = Recording(name, example)
    if not recordings:
        raise SatError(f"{folder}: none of its recordings can be used")
    return list(recordings.values())


def _clip(turns: Sequence[Turn], duration: float, name: str) -> tuple[Turn, ...]:
    inside = [Turn(t.start, min(t.end, duration), t.speaker) for t in turns if t.start < duration]
    if 2 * len(inside) < len(turns):
        raise SatError(f"most turns start after its end at {duration:.1f} s; are they in seconds?")
    if late := sum(turn.end > duration + SLACK for turn in turns):
        progress.notice(f"{name}: clipped {count(late, 'turn')} at its end, {duration:.1f} s")
    return merge_turns(inside)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
