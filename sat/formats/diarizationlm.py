"""What DiarizationLM reads: tagged text, and its JSON of utterances. Both number the speakers."""

import json

from sat.formats.passages import is_number, one_line
from sat.formats.scorers import recording_id
from sat.transcript import Transcript


def tagged(transcript: Transcript) -> str:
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
