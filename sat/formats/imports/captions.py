"""Finding who speaks in subtitles that were made elsewhere."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from sat.formats.rows import span
from sat.formats.segments import Segment
from sat.layout.passages import one_line

INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]")
# "Ann Lee: ", or WhisperX's "[SPEAKER_00]: ". The colon of "10:30" has no space after it.
LABEL = re.compile(r"(?:- |>> )?(?:\[([^\]\n]+)\]|([^:\n?!]{1,40})):(?:\s+|$)")


@dataclass(frozen=True)
class Caption:
    start: float
    end: float
    text: str
    voice: str = ""


def spoken_segments(captions: list[Caption], path: Path) -> list[Segment]:
    """A cue with no name belongs to the last one named."""
    texts = [normalize("NFC", INVISIBLE.sub("", caption.text)).strip() for caption in captions]
    said = [(caption, text) for caption, text in zip(captions, texts, strict=True) if text]
    voices = {one_line(caption.voice) for caption, _ in said} - {""}
    names = voices or _names([_label(text)[0] for _, text in said])
    dialogue = (line for _, text in said for line in text.split("\n") if line.startswith("- "))
    names |= {name for name, _ in map(_label, dialogue) if name and _looks_named(name)}
    segments, speaker = [], ""
    for number, (caption, text) in enumerate(said, 1):
        speaker = one_line(caption.voice) or speaker
        parts: list[tuple[str, str]] = []
        for line in text.split("\n"):
            name, rest = _label(line)
            if name in names:
                speaker, line = name, rest
            if parts and name not in names:
                line = f"{parts.pop()[1]} {line}"
            parts.append((speaker, line))
        times = span(caption.start, caption.end, f"{path}: cue {number}")
        segments += [Segment(who, one_line(words), *times) for who, words in parts]
    return segments


def _label(text: str) -> tuple[str, str]:
    found = LABEL.match(text)
    return (one_line(found[1] or found[2]), text[found.end() :]) if found else ("", text)


def _names(labels: list[str]) -> set[str]:
    """Which of the cues' openings are names, and not the likes of "The answer is:". A heuristic."""
    counts = Counter(filter(None, labels))
    if all(labels):
        return set(counts)
    names = {label for label in counts if counts[label] > 1 or _looks_named(label)}
    if labels[0]:
        return names | {labels[0]}
    return names if counts.total() > 2 else set()  # The first cue may be a title, or music.


def _looks_named(label: str) -> bool:
    words = label.split()
    return len(words) <= 3 and not any(word[0].islower() for word in words)
