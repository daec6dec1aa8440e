"""The review page of one transcript."""

import hashlib
import json
from importlib.resources import files
from typing import Any

from kaldi_stage.types import Samples
from sat.files import StrPath
from sat.formats.html.assembly import assemble, data_block
from sat.formats.html.sound import sound_blocks
from sat.formats.native import to_document
from sat.formats.passages import one_line, reading_order, title
from sat.transcript import Transcript

FOLDER = files("sat.formats.html") / "page"


def html(transcript: Transcript, audio: StrPath | Samples | None = None) -> str:
    return review_page(transcript, sound_blocks(transcript, audio))


def review_page(transcript: Transcript, sound: str, server: dict[str, Any] | None = None) -> str:
    """`server` tells a served page what more it can do; a page on disk may connect to nothing."""
    view = {
        "title": title(transcript),
        "duration": transcript.duration,
        "order": reading_order(transcript.words),
        "key": _key(transcript),
        "server": server,
    }
    data = {"transcript": to_document(transcript), "view": view}
    heading = one_line(title(transcript))
    return assemble(FOLDER, "review", heading, data, served=bool(server), blocks=sound)


def shows(page: bytes, transcript: Transcript) -> bool:
    """Whether a page was made from this transcript."""
    return data_block("transcript", to_document(transcript)).encode() in page


def _key(transcript: Transcript) -> str:
    """What the browser files edits under. Names are left out, so edits outlive `sat rename`."""
    slots: dict[str | None, int] = {name: slot for slot, name in enumerate(transcript.speakers)}
    words = [(w.text, w.start, w.end, slots.get(w.speaker)) for w in transcript.words]
    turns = [(turn.start, turn.end, slots[turn.speaker]) for turn in transcript.turns]
    return hashlib.sha256(json.dumps([title(transcript), words, turns]).encode()).hexdigest()
