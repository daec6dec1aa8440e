"""DiarizationLM's tagged text, and its JSON of utterances. Both number the speakers."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sat.errors import SatError
from sat.extras import require_refine
from sat.formats.ids import recording_id
from sat.formats.json_values import read_json
from sat.layout.passages import is_number, one_line
from sat.transcript import Transcript


@dataclass(frozen=True)
class Utterance:
    """One whole conversation, despite the format's name for it."""

    id: str
    fields: dict[str, Any]  # The document's own object, not a copy.
    place: str

    def labelled(self, text_field: str, label_field: str) -> tuple[list[str], list[str]]:
        """The words of one field and as many labels from another."""
        words, labels = self._split(text_field), self._split(label_field)
        if len(words) != len(labels):
            raise SatError(
                f"{self.place}: {text_field} has {len(words)} words "
                f"but {label_field} has {len(labels)} labels"
            )
        return words, labels

    def _split(self, name: str) -> list[str]:
        value = self.fields.get(name)
        if value is None:
            present = ", ".join(key for key, other in self.fields.items() if other is not None)
            raise SatError(f"{self.place}: the field {name!r} is missing (it has {present})")
        if isinstance(value, str):
            return value.split()
        if isinstance(value, list) and all(isinstance(item, str | int) for item in value):
            return [str(item).strip() for item in value]
        raise SatError(f"{self.place}: the field {name!r} must be text, separated by spaces")


def read_utterances(path: Path) -> list[Utterance]:
    return parse_utterances(read_json(path), path)


def parse_utterances(document: Any, path: Path) -> list[Utterance]:
    items = document.get("utterances") if isinstance(document, dict) else None
    if not isinstance(items, list):
        raise SatError(f'{path}: expected DiarizationLM\'s JSON, {{"utterances": [...]}}')
    return [_parse(item, number, path) for number, item in enumerate(items, 1)]


def _parse(item: Any, number: int, path: Path) -> Utterance:
    place = f"{path}: utterance {number}"
    if not isinstance(item, dict):
        raise SatError(f"{place}: expected an object with fields such as hyp_text and hyp_spk")
    name = item.get("utterance_id")
    if name is None or name == "":
        return Utterance(str(number), item, place)
    return Utterance(str(name), item, f"{place} ({name!r})")


def tagged(transcript: Transcript) -> str:
    require_refine()
    from refine.tagged import encode

    return encode(*_numbered_words(transcript)).strip() + "\n"


def utterances(transcript: Transcript) -> str:
    words, speakers = _numbered_words(transcript)
    utterance = {
        "utterance_id": recording_id(transcript),
        "hyp_text": "".join(words).strip(),
        "hyp_spk": " ".join(speakers),
    }
    return json.dumps({"utterances": [utterance]}, ensure_ascii=False, indent=2) + "\n"


def _numbered_words(transcript: Transcript) -> tuple[list[str], list[str]]:
    """The words between spaces, each with its leading space, and their speakers' numbers."""
    paragraphs = transcript.paragraphs
    names = dict.fromkeys(paragraph.speaker for paragraph in paragraphs)
    numbered = all(name and is_number(name) for name in names)
    numbers = {name: str(name if numbered else n) for n, name in enumerate(names, 1)}
    pairs = [(f" {w}", numbers[p.speaker]) for p in paragraphs for w in one_line(p.text).split()]
    return [word for word, _ in pairs], [number for _, number in pairs]
