"""Putting the files in `page/` and a transcript together as one self-contained page."""

import hashlib
import json
import re
from base64 import b64encode
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from kaldi_stage.types import Samples
from sat.files import StrPath
from sat.formats.html.sound import sound_blocks
from sat.formats.native import to_document
from sat.formats.passages import one_line, reading_order, title
from sat.transcript import Transcript

FOLDERS = [files("sat") / "formats/html/page", files("sat") / "server/page"]
IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)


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
    data = [_transcript_block(transcript), _data_block("view", view), sound]
    return _page("review", one_line(title(transcript)), "\n".join(data), served=bool(server))


def home_page(server: dict[str, Any]) -> str:
    return _page("home", "Transcribe", _data_block("server", server), served=True)


def shows(page: bytes, transcript: Transcript) -> bool:
    """Whether a page was made from this transcript."""
    return _transcript_block(transcript).encode() in page


def _page(name: str, heading: str, data: str, *, served: bool) -> str:
    style = _source("theme.css") + _source(f"{name}.css")
    script = "\n".join(_modules(f"{name}.js", {}).values())
    connect = "'self'" if served else "'none'"
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:;"
        f" media-src blob: file: 'self'; connect-src {connect}; base-uri 'none'; form-action 'none'"
    )
    return Template(_source("frame.html")).substitute(
        policy=policy,
        title=escape(heading),
        style=style,
        icons=_source("icons.svg"),
        body=_source(f"{name}.html"),
        data=data,
        script=script,
    )


def _source(name: str) -> str:
    return next(p for folder in FOLDERS if (p := folder / name).is_file()).read_text("utf-8")


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module after those that it imports. They share one scope, so their names must differ."""
    if name not in found:
        code = _source(name)
        for imported in IMPORT.findall(code):
            _modules(imported, found)
        found[name] = re.sub(r"(?m)^export ", "", IMPORT.sub("", code))
    return found


def _hash(code: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def _transcript_block(transcript: Transcript) -> str:
    return _data_block("transcript", to_document(transcript))


def _data_block(name: str, value: Any) -> str:
    """With no `<` in it, nothing in the data can end the element."""
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}-data">{text}</script>'


def _key(transcript: Transcript) -> str:
    """What the browser files edits under. Names are left out, so edits outlive `sat rename`."""
    slots: dict[str | None, int] = {name: slot for slot, name in enumerate(transcript.speakers)}
    words = [(w.text, w.start, w.end, slots.get(w.speaker)) for w in transcript.words]
    turns = [(turn.start, turn.end, slots[turn.speaker]) for turn in transcript.turns]
    return hashlib.sha256(json.dumps([title(transcript), words, turns]).encode()).hexdigest()
