"""From one side's files and folders to its annotations, by recording."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sat import progress
from sat.errors import SatError
from sat.formats import FORMATS, native, stm
from sat.formats.ctm import read_ctm
from sat.formats.diarizationlm import parse_utterances
from sat.formats.ids import field_id, recording_id
from sat.formats.imports import transcripts
from sat.formats.imports.words import read_document
from sat.formats.rttm import read_rttm
from sat.formats.seglst import parse_seglst
from sat.scoring.annotations import Annotation, of_segments, of_transcript
from sat.store import receipts
from sat.transcript import Transcript, Word


@dataclass(frozen=True)
class Side:
    """How to read one side's files."""

    text_field: str  # These two are fields of DiarizationLM's JSON.
    label_field: str
    preferred: tuple[tuple[str, ...], ...]  # Only the first group with the recording is read.


_LESSER = ("foreign", "ctm", "vtt", "srt")  # They name no recording, or seldom a speaker.
# A transcript that lies beside other references was most likely made by a run, so it comes last.
REFERENCE = Side(
    "ref_text", "ref_spk", (("rttm", "stm", "seglst", "utterances", *_LESSER), ("transcript",))
)

_SUFFIXES = ("rttm", "stm", "seglst", "json", "ctm", "srt", "vtt")
_Found = tuple[str, dict[str, Annotation]]  # a format, and recordings by id


def hypothesis(label_field: str) -> Side:
    usual = (("transcript",), ("rttm", "seglst", "stm", "utterances", *_LESSER))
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
    merged = {name: _merge(kinds, side) for name, kinds in found.items()}
    read = dict.fromkeys(origin for each in merged.values() for origin in each.origins)
    if outdated := [origin for origin in read if receipts.is_outdated(Path(origin))]:
        progress.notice(f"Left from a run with other settings, but scored: {', '.join(outdated)}")
    return merged


def _merge(kinds: dict[str, Annotation], side: Side) -> Annotation:
    groups = ([kinds[kind] for kind in group if kind in kinds] for group in side.preferred)
    best = next(filter(None, groups), None)
    if best is None:
        origin = next(iter(kinds.values())).origin
        raise SatError(f"{origin}: only DiarizationLM's JSON has a field like {side.label_field!r}")
    timed = next((each for each in best if each.turns is not None), best[0])
    worded = [each for each in best if each.text is not None] or best
    said = next((each for each in worded if each.attributed), worded[0])
    ignored = next((each.ignored for each in best if each.ignored), None)
    origins = tuple(dict.fromkeys(timed.origins + said.origins))
    return replace(said, turns=timed.turns, origins=origins, ignored=ignored)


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
        raise SatError(f"{folder}: no RTTM, STM, CTM, SRT, VTT or JSON files in this folder")
    fuller = {(p.parent, _stem(p)) for p in paths if _suffix(p) != "rttm" and not _is_lesser(p)}
    for path in paths:
        if path.name.endswith(FORMATS["diarizationlm"].suffix) and side is REFERENCE:
            continue  # Our export holds a hypothesis only.
        if _is_lesser(path) and (path.parent, _stem(path)) in fuller:
            continue
        try:
            yield _read_file(path, side)
        except _OtherJson as error:
            progress.notice(f"Skipped {error}")


class _OtherJson(SatError):
    """Sound JSON that holds something else, as any folder of results may."""


def _is_lesser(path: Path) -> bool:
    return _suffix(path) in _LESSER or path.name.endswith(FORMATS["whisperx"].suffix)


def _suffix(path: Path) -> str | None:
    """Kaldi names its files plain `rttm` and `stm`, and Notepad adds `.txt`."""
    last = path.name.lower().removesuffix(".txt").rpartition(".")[2]
    return last if last in _SUFFIXES else None


def _read_file(path: Path, side: Side) -> _Found:
    match _suffix(path):
        case "rttm":
            return "rttm", {
                name: Annotation([(t.start, t.end, t.speaker) for t in turns], None, (str(path),))
                for name, turns in read_rttm(path).items()
            }
        case "stm":
            return "stm", {
                name: replace(of_segments(segments, str(path)), ignored=ignored)
                for name, (segments, ignored) in stm.read_recordings(path).items()
            }
        case "ctm":
            return "ctm", {name: _from_words(words, path) for name, words in read_ctm(path).items()}
        case "srt" | "vtt" as kind:
            return kind, _foreign(transcripts.load(path), path)
        case None if path.exists():
            endings = ".rttm, .stm, .ctm, .srt, .vtt or .json"
            raise SatError(f"{path}: unknown format; the name must end in {endings}")
    return _from_json(read_document(path), path, side)


def _from_json(document: Any, path: Path, side: Side) -> _Found:
    if native.is_transcript(document):
        transcript = native.from_document(document, str(path))
        return _from_transcript(transcript, str(path), path.stem)
    if transcripts.is_foreign_document(document):
        return "foreign", _foreign(transcripts.from_document(document, path), path)
    if isinstance(document, list):
        found = parse_seglst(document, path).items()
        return "seglst", {name: of_segments(segments, str(path)) for name, segments in found}
    if isinstance(document, dict) and "utterances" in document:
        return "utterances", from_utterances(document, path, side)
    raise _OtherJson(f"{path}: not a sat transcript, SegLST, or the JSON of a tool that sat knows")


def from_utterances(document: Any, path: Path, side: Side) -> dict[str, Annotation]:
    found = {}
    for number, utterance in enumerate(parse_utterances(document, path), 1):
        name = f"{utterance.id}#{number}" if utterance.id in found else utterance.id
        text = utterance.labelled(side.text_field, side.label_field)
        found[name] = Annotation(None, text, (str(path),))
    return found


def _from_transcript(transcript: Transcript, origin: str, stem: str | None = None) -> _Found:
    name = stem if stem and not (transcript.id or transcript.source) else recording_id(transcript)
    return "transcript", {name: of_transcript(transcript, origin)}


def _from_words(words: list[Word], path: Path) -> Annotation:
    """A CTM gives no turns, since the gaps between its words would count as missed speech."""
    spaced = [replace(word, text=f" {word.text}") for word in words]
    return of_transcript(Transcript(tuple(sorted(spaced, key=lambda w: w.start))), str(path))


def _foreign(transcript: Transcript, path: Path) -> dict[str, Annotation]:
    """Another tool's file goes by its own name, and its words are scored in their own order."""
    return {_stem(path): of_transcript(transcript, str(path), reorder=False)}


def _stem(path: Path) -> str:
    return transcripts.recording_stem(path.with_suffix("") if path.suffix == ".txt" else path)
