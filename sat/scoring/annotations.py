"""One side of an evaluation: what its files say about each recording."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from sat import progress
from sat.errors import SatError
from sat.formats import FORMATS, native
from sat.formats.diarizationlm import parse_utterances
from sat.formats.ids import field_id, recording_id
from sat.formats.passages import reading_order
from sat.formats.rttm import read_rttm
from sat.formats.seglst import parse_seglst
from sat.formats.segments import Segment
from sat.formats.stm import read_stm
from sat.formats.text import read_json
from sat.transcript import Transcript

Turns = Sequence[tuple[float, float, str]]
Text = tuple[Sequence[str], Sequence[str]]  # words or whole segments, and the speaker of each


@dataclass(frozen=True)
class Annotation:
    """A part is None where the format doesn't hold it, and empty where nobody spoke."""

    turns: Turns | None = None
    text: Text | None = None
    origin: str = ""
    language: str | None = None


@dataclass(frozen=True)
class Side:
    """How to read one side's files."""

    text_field: str  # These two are fields of DiarizationLM's JSON.
    label_field: str
    preferred: tuple[tuple[str, ...], ...]  # Only the first group with the recording is read.


# A transcript that lies beside other references was most likely made by a run, so it comes last.
REFERENCE = Side("ref_text", "ref_spk", (("rttm", "stm", "seglst", "utterances"), ("transcript",)))

_SUFFIXES = ("rttm", "stm", "seglst", "json")
_Found = tuple[str, dict[str, Annotation]]  # a format, and recordings by id


def hypothesis(label_field: str) -> Side:
    usual = (("transcript",), ("rttm", "seglst", "stm", "utterances"))
    return Side("hyp_text", label_field, usual if label_field == "hyp_spk" else (("utterances",),))


def load(
    sources: Iterable[Path | Transcript], side: Side, others: Sequence[Path] = ()
) -> dict[str, Annotation]:
    """Annotations by recording id. What lies in a folder but belongs to `others` is left out."""
    found: dict[str, dict[str, Annotation]] = {}
    for kind, recordings in _read_all(sources, side, others):
        for name, annotation in recordings.items():
            first = found.setdefault(field_id(name), {}).setdefault(kind, annotation)
            if first is not annotation:
                raise SatError(
                    f"{annotation.origin}: the recording {name!r} is also in {first.origin}; "
                    "keep one of them"
                )
    return {name: _merge(kinds, side) for name, kinds in found.items()}


def _merge(kinds: dict[str, Annotation], side: Side) -> Annotation:
    groups = ([kinds[kind] for kind in group if kind in kinds] for group in side.preferred)
    best = next(filter(None, groups), None)
    if best is None:
        origin = next(iter(kinds.values())).origin
        raise SatError(f"{origin}: only DiarizationLM's JSON has a field like {side.label_field!r}")
    timed = next((each for each in best if each.turns is not None), best[0])
    worded = next((each for each in best if each.text is not None), best[0])
    origin = ", ".join(dict.fromkeys([timed.origin, worded.origin]))
    return Annotation(timed.turns, worded.text, origin, worded.language)


def _read_all(
    sources: Iterable[Path | Transcript], side: Side, others: Sequence[Path]
) -> Iterator[_Found]:
    for source in sources:
        if isinstance(source, Transcript):
            yield _from_transcript(source, "a Transcript")
        elif source.is_dir():
            yield from _read_folder(source, side, others)
        else:
            yield _read_file(source, side)


def _read_folder(folder: Path, side: Side, others: Sequence[Path]) -> Iterator[_Found]:
    root = folder.resolve()
    foreign = {path.resolve() for path in others} - {root, *root.parents}
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if _suffix(path) and path.is_file()
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        if foreign.isdisjoint([path.resolve(), *path.resolve().parents])
    ]
    if not paths:
        raise SatError(f"{folder}: no RTTM, STM or JSON files in this folder")
    for path in paths:
        if path.name.endswith(FORMATS["diarizationlm"].suffix) and side is REFERENCE:
            continue  # Our export holds a hypothesis only.
        try:
            yield _read_file(path, side)
        except _OtherJson as error:
            progress.notice(f"Skipped {error}")


class _OtherJson(SatError):
    """Sound JSON that holds something else, as any folder of results may."""


def _suffix(path: Path) -> str | None:
    """Kaldi names its files plain `rttm` and `stm`, and Notepad adds `.txt`."""
    last = path.name.lower().removesuffix(".txt").rpartition(".")[2]
    return last if last in _SUFFIXES else None


def _read_file(path: Path, side: Side) -> _Found:
    match _suffix(path):
        case "rttm":
            return "rttm", {
                name: Annotation([(t.start, t.end, t.speaker) for t in turns], None, str(path))
                for name, turns in read_rttm(path).items()
            }
        case "stm":
            return "stm", _from_segments(read_stm(path), path)
        case None if path.exists():
            raise SatError(f"{path}: unknown format; the name must end in .rttm, .stm or .json")
    return _from_json(read_json(path), path, side)


def _from_json(document: Any, path: Path, side: Side) -> _Found:
    if native.is_transcript(document):
        transcript = native.from_document(document, str(path))
        return _from_transcript(transcript, str(path), path.stem)
    if isinstance(document, list):
        return "seglst", _from_segments(parse_seglst(document, path), path)
    if isinstance(document, dict) and "utterances" in document:
        return "utterances", from_utterances(document, path, side)
    raise _OtherJson(f"{path}: not a sat transcript, SegLST or DiarizationLM's JSON")


def from_utterances(document: Any, path: Path, side: Side) -> dict[str, Annotation]:
    found = {}
    for number, utterance in enumerate(parse_utterances(document, path), 1):
        name = f"{utterance.id}#{number}" if utterance.id in found else utterance.id
        text = utterance.labelled(side.text_field, side.label_field)
        found[name] = Annotation(None, text, str(path))
    return found


def _from_transcript(transcript: Transcript, origin: str, stem: str | None = None) -> _Found:
    in_order = [transcript.words[index] for index in reading_order(transcript.words)]
    runs = groupby(in_order, key=lambda word: word.speaker or "unknown")
    said = [("".join(word.text for word in words), speaker) for speaker, words in runs]
    text = [words for words, _ in said], [speaker for _, speaker in said]
    turns = [(turn.start, turn.end, turn.speaker) for turn in transcript.turns]
    name = stem if stem and not (transcript.id or transcript.source) else recording_id(transcript)
    timed, worded = turns or not said, said or not turns  # With neither, it was silence.
    parts = turns if timed else None, text if worded else None
    return "transcript", {name: Annotation(*parts, origin, transcript.language)}


def _from_segments(recordings: dict[str, list[Segment]], path: Path) -> dict[str, Annotation]:
    found = {}
    for name, segments in recordings.items():
        turns = [
            (s.start, s.end, s.speaker)
            for s in segments
            if s.start is not None and s.end is not None
        ]
        text = [s.text for s in segments], [s.speaker for s in segments]
        found[name] = Annotation(turns if len(turns) == len(segments) else None, text, str(path))
    return found
