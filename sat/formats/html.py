"""The review page of one transcript."""

import hashlib
import json
import re
from importlib.resources import files
from typing import Any

from kaldi_stage.types import Samples
from sat.editor.assembly import assemble, data_block
from sat.editor.doubts import DOUBTFUL
from sat.editor.privacy import public_run, withheld
from sat.editor.sound import Packed, sound_blocks
from sat.files import StrPath
from sat.formats.native import to_document
from sat.layout import order
from sat.layout.passages import one_line, title
from sat.text import direction, punctuation
from sat.transcript import Transcript, Turn, Word

FOLDER = files("sat.editor") / "page"
TRANSCRIPT_BLOCK = re.compile(rb'<script type="application/json" id="transcript-data">([^<]*)')
# The page groups words again after each edit, by the exports' own constants.
RULES = {
    "sentenceEnds": punctuation.SENTENCE_ENDS,
    "openers": punctuation.OPENERS,
    "closers": punctuation.CLOSERS,
    "abbreviation": punctuation.ABBREVIATION.pattern,
    "unspaced": punctuation.UNSPACED.pattern.encode().decode("unicode_escape").strip("[]"),
    "rightToLeft": direction.RIGHT_TO_LEFT.pattern,
    "rightToLeftLanguages": sorted(direction.LANGUAGES),
    "order": {name: getattr(order, name) for name in ("OVERLAP", "HELD", "BREATH", "LONGEST")},
}


def html(transcript: Transcript, audio: StrPath | Samples | Packed | None = None) -> str:
    return review_page(transcript, sound_blocks(transcript, audio))


def review_page(transcript: Transcript, sound: str, server: dict[str, Any] | None = None) -> str:
    """`server` has a served page's addresses. A page on disk connects to nothing, and is public."""
    document = to_document(transcript)
    heading = server["name"] if server else title(transcript)
    view = {
        "title": heading,
        "duration": transcript.duration,
        "doubtful": DOUBTFUL,
        "withheld": None if server else withheld(document["run"]),
        "firstKey": _first_key(transcript),
        "server": server,
    }
    data = {"transcript": document if server else _public(document), "view": view, "rules": RULES}
    return assemble(FOLDER, "review", one_line(heading), data, served=bool(server), blocks=sound)


def shows(page: bytes, transcript: Transcript) -> bool:
    """Whether a page was made from this transcript, with or without its private settings."""
    found, document = TRANSCRIPT_BLOCK.search(page), to_document(transcript)
    return found is not None and any(
        found[0] + b"</script>" == data_block("transcript", shown).encode()
        for shown in (_public(document), document)
    )


def _public(document: dict[str, Any]) -> dict[str, Any]:
    return document | {"run": public_run(document["run"])}


def _first_key(transcript: Transcript) -> str:
    """What the first version of the page filed its edits under, in the browser."""
    spans: list[Turn | Word] = [*transcript.turns, *transcript.words]
    spans.sort(key=lambda span: span.start)
    names = dict.fromkeys(span.speaker for span in spans if span.speaker is not None)
    slots: dict[str | None, int] = {name: slot for slot, name in enumerate(names)}
    words = [(w.text, w.start, w.end, slots.get(w.speaker)) for w in transcript.words]
    turns = [(turn.start, turn.end, slots[turn.speaker]) for turn in transcript.turns]
    return hashlib.sha256(json.dumps([title(transcript), words, turns]).encode()).hexdigest()
