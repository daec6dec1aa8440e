"""The review page of one transcript."""

import re
from dataclasses import replace
from importlib.resources import files
from typing import Any

from kaldi_stage.types import Samples
from sat.editor.assembly import assemble, data_block
from sat.editor.doubts import bars
from sat.editor.privacy import public_run, withheld
from sat.editor.sound import Packed, sound_blocks
from sat.files import StrPath
from sat.formats.native import to_document
from sat.layout import order
from sat.layout.guesses import guesses
from sat.layout.passages import one_line, title
from sat.layout.readable import disfluent
from sat.text import direction, phrases, punctuation
from sat.transcript import Run, Transcript

FOLDER = files("sat.editor") / "page"
TRANSCRIPT_BLOCK = re.compile(rb'<script type="application/json" id="transcript-data">([^<]*)')
# The page groups, finds and replaces words by the commands' own constants.
RULES = {
    "sentenceEnds": punctuation.SENTENCE_ENDS,
    "openers": punctuation.OPENERS,
    "closers": punctuation.CLOSERS,
    "abbreviation": punctuation.ABBREVIATION.pattern,
    "unspaced": punctuation.UNSPACED.pattern.encode().decode("unicode_escape").strip("[]"),
    "unbreakable": phrases.Phrases.unbreakable.pattern,
    "genitiveS": sorted(phrases.GENITIVE_S),
    "rightToLeft": direction.RIGHT_TO_LEFT.pattern,
    "rightToLeftLanguages": sorted(direction.LANGUAGES),
    "order": {
        name: getattr(order, name) for name in ("OVERLAP", "HELD", "BREATH", "PATIENCE", "LONGEST")
    },
}


def html(transcript: Transcript, audio: StrPath | Samples | Packed | None = None) -> str:
    return review_page(transcript, sound_blocks(transcript, audio))


def review_page(transcript: Transcript, sound: str, server: dict[str, Any] | None = None) -> str:
    """`server` has a served page's addresses. A page on disk connects to nothing, and is public."""
    document = to_document(transcript)
    shown = document if server else _public(document)
    notices = replace(transcript, run=Run(notices=shown["run"]["notices"]))
    heading = server["name"] if server else title(transcript)
    view = {
        "title": heading,
        "duration": transcript.duration,
        "doubtful": bars(transcript),
        "disfluent": sorted(disfluent(transcript.words, transcript.language)),
        "guesses": guesses(notices),
        "withheld": None if server else withheld(document["run"]),
        "server": server,
    }
    data = {"transcript": shown, "view": view, "rules": RULES}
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
