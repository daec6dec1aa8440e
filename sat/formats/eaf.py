"""ELAN's annotation format, EAF 3.0: a tier of utterances for each speaker."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, iterparse, tostring

from sat.audio.finder import find_recording, sound_files
from sat.formats.tiers import Interval, joined, tier_names
from sat.layout.order import in_reading_order
from sat.layout.passages import UNPRINTABLE, by_speaker, one_line, sentences
from sat.transcript import Transcript, merge_turns

DOCUMENT = {
    "AUTHOR": "",
    "DATE": "1970-01-01T00:00:00Z",  # It is required, and equal content must give equal bytes.
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
TYPE = "utterance"
# ELAN draws a waveform for the first, and takes any other kind of sound as `audio/*`.
MEDIA = {".wav": "audio/x-wav", ".mp4": "video/mp4", ".mov": "video/quicktime"}
MEDIA |= dict.fromkeys((".mpg", ".mpeg"), "video/mpeg")
MEDIA |= dict.fromkeys((".mkv", ".webm", ".avi", ".m4v", ".wmv"), "video/*")


def dumps(transcript: Transcript) -> str:
    root = Element("ANNOTATION_DOCUMENT", DOCUMENT)
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    for link, _ in sound_files(transcript):
        SubElement(header, "MEDIA_DESCRIPTOR", _media(link))
    tiers = _tiers(transcript)
    times = sorted(time for spans in tiers.values() for span in spans for time in span[:2])
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(times) // 2)
    order = SubElement(root, "TIME_ORDER")
    slots: dict[float, list[str]] = {}  # Each edge has its own, so that moving one moves no other.
    for number, time in enumerate(times, 1):
        slots.setdefault(time, []).append(f"ts{number}")
        value = str(round(time * 1000))
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=value)
    count = 0
    for name, spans in tiers.items():
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF=TYPE, PARTICIPANT=name, TIER_ID=name)
        for start, end, text in spans:
            count += 1
            annotation = SubElement(
                SubElement(tier, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{count}",
                TIME_SLOT_REF1=slots[start].pop(0),
                TIME_SLOT_REF2=slots[end].pop(0),
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = text
    kind = {"GRAPHIC_REFERENCES": "false", "LINGUISTIC_TYPE_ID": TYPE, "TIME_ALIGNABLE": "true"}
    SubElement(root, "LINGUISTIC_TYPE", kind)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def linked(transcript: Transcript, path: Path) -> Transcript:
    """With the way from the EAF file at `path` to each file of the sound, in place of its name.

    Where a file isn't found, the way that `path` has now is kept.
    """
    if not (source := transcript.source):
        return transcript
    names = [name for name, _ in sound_files(transcript)]
    beside = [source.path.parent / Path(name).name for name in names if source.path]
    files = find_recording(transcript) or (*transcript.inputs, *beside)
    known = [*_ways(path, files), *_present_links(path)]
    links: list[str] = []
    for name in names:  # Two tracks can have one name, in two folders.
        fitting = (way for way in known if PurePosixPath(way).name == name and way not in links)
        links.append(next(fitting, name))
    settings = {"tracks": [{"name": link} for link in links]}
    return replace(transcript, run=replace(transcript.run, settings=settings))


def _ways(path: Path, files: Iterable[Path]) -> Iterator[str]:
    for file in filter(os.path.isfile, files):
        with suppress(ValueError):  # On Windows, no relative way leads to another drive.
            yield Path(os.path.relpath(file.absolute(), path.parent.resolve())).as_posix()


def _present_links(path: Path) -> Iterator[str]:
    with suppress(OSError, ParseError), path.open("rb") as file:
        for _, element in iterparse(file):
            if element.tag == "HEADER":
                break
            yield element.get("RELATIVE_MEDIA_URL", "").removeprefix("./")


def _media(link: str) -> dict[str, str]:
    """ELAN opens the relative link. The absolute one is required, and would name one's folders."""
    path = PurePosixPath(UNPRINTABLE.sub("_", link))
    return {
        "MEDIA_URL": f"file:///{path.name}",
        "MIME_TYPE": MEDIA.get(path.suffix.lower(), "audio/*"),
        "RELATIVE_MEDIA_URL": str(path) if link.startswith("../") else f"./{path}",
    }


def _tiers(transcript: Transcript) -> dict[str, list[Interval]]:
    """Each speaker's sentences; their turns, where there are no words."""
    own: dict[str | None, list[Interval]] = {speaker: [] for speaker in transcript.speakers}
    for speaker, words in by_speaker(in_reading_order(transcript.words)).items():
        own[speaker] = [(each.start, each.end, one_line(each.text)) for each in sentences(words)]
    for turn in () if transcript.words else merge_turns(transcript.turns):
        own[turn.speaker].append((turn.start, turn.end, ""))
    return {name: joined(own[speaker]) for speaker, name in tier_names(own).items()}
