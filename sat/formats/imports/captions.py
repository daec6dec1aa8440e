"""Who says what in the cues of a subtitle file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sat.formats.imports.cues import Caption
from sat.formats.imports.labels import (
    find_names,
    first_label,
    looks_named,
    speaker_of,
    split_label,
    visible,
)
from sat.formats.segments import Segment
from sat.text.punctuation import is_unspaced

_MEET_NAME = re.compile(r"(?:\A|^-\n)\((.+)\)\n", re.MULTILINE)  # Google Meet gives it a line.


def spoken_segments(cues: list[Caption]) -> list[Segment]:
    """A segment for each speaker in each cue. A cue with no name belongs to the last one named."""
    cues = [cue for cue in cues if visible(cue.text)]
    if 2 * sum(bool(_MEET_NAME.match(cue.text)) for cue in cues) > len(cues):
        cues = [part for cue in cues for part in _by_meet_name(cue)]
    names = _names(cues)
    segments, speaker = [], ""
    for cue in cues:
        speaker = visible(cue.voice) or speaker
        parts: list[tuple[str, str]] = []
        for line in cue.text.split("\n"):
            name, line = split_label(line, names)
            speaker = name or speaker
            if parts and not name:
                line = _joined(parts.pop()[1], line)
            parts.append((speaker, line))
        segments += [Segment(speaker_of(who), visible(s), cue.start, cue.end) for who, s in parts]
    return segments


def _joined(line: str, following: str) -> str:
    last, first = visible(line)[-1:], visible(following)[:1]
    unspaced = is_unspaced(last) and (is_unspaced(first) or not last.isalnum())
    return line + ("" if unspaced else " ") + following


def _names(cues: list[Caption]) -> set[str]:
    voices = {visible(cue.voice) for cue in cues} - {""}
    dialogue = (line for cue in cues for line in cue.text.split("\n") if line.startswith("- "))
    dashed = {label for label in map(first_label, dialogue) if label and looks_named(label)}
    return (voices or find_names([cue.text for cue in cues])) | dashed


def _by_meet_name(cue: Caption) -> Iterator[Caption]:
    unnamed, *parts = _MEET_NAME.split(cue.text)
    for voice, text in [("", unnamed), *zip(parts[::2], parts[1::2], strict=True)]:
        if text.strip():
            yield replace(cue, text=text.strip(), voice=voice)
