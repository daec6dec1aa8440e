"""The forms in which a transcript comes to be refined, read from a file and written back alike."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from refine import tagged
from sat.errors import SatError
from sat.files import read_text
from sat.formats import native, srt, vtt
from sat.formats.diarizationlm import parse_utterances
from sat.formats.imports import transcripts, words
from sat.formats.imports.spelling import split_words
from sat.layout.cues import PAUSE, Cue
from sat.layout.order import OVERLAP
from sat.layout.passages import shown_name
from sat.refining.vendors import with_speakers
from sat.transcript import Transcript, Word

# Ours or another tool's, DiarizationLM's parsed JSON, or tagged text.
Document = Transcript | dict[str, Any] | str


def read_document(path: Path) -> Document:
    """The file's content, checked, so that a fault shows before a model is fetched."""
    if transcripts.is_captions(path):
        return checked(transcripts.load(path), path)
    if path.suffix.lower() != ".json" and not (text := read_text(path)).lstrip().startswith("{"):
        return checked(text, path)
    parsed = words.read_document(path)
    if native.is_transcript(parsed) or transcripts.is_foreign_document(parsed):
        return checked(transcripts.from_document(parsed, path), path)
    if not isinstance(parsed, dict) or "utterances" not in parsed:
        raise SatError(f"{path}: is neither a transcript nor DiarizationLM's utterances")
    return checked(parsed, path)


def checked(document: Document, path: Path) -> Document:
    if isinstance(document, str):
        split_title(document, path)
    elif isinstance(document, dict):
        for utterance in parse_utterances(document, path):
            utterance.labelled("hyp_text", "hyp_spk")
    elif (document.turns or document.words) and not any(w.speaker for w in document.words):
        raise SatError(f"{path}: has no words with speakers to refine")
    return document


def split_title(text: str, place: object) -> tuple[str, str]:
    first = tagged.TAG.search(text)
    if first is None:
        raise SatError(f"{place}: has no tag such as <speaker:1>")
    return text[: first.start()], text[first.start() :]


def in_own_form(refined: Document, before: Document, path: Path) -> bytes:
    """A file like `path`, which held `before` and is not in sat's own JSON."""
    if isinstance(refined, str):
        text = refined
    elif isinstance(refined, dict):
        text = _json(refined)
    elif not isinstance(before, Transcript) or _said(refined) == _said(before):
        return path.read_bytes()
    elif transcripts.is_captions(path):
        text = _captions(refined, path)
    else:
        document = with_speakers(words.read_document(path), before.words, refined.words)
        if _said(transcripts.from_document(document, path)) != _said(refined):
            raise SatError(
                f"{path}: its layout can't hold the new speakers;"
                " convert it with `sat export -f json` and refine that"
            )
        text = _json(document)
    return text.encode(errors="backslashreplace")


def _said(transcript: Transcript) -> dict[str | None, str]:
    """Each speaker's letters and digits."""
    by_speaker = groupby(
        sorted(transcript.words, key=lambda w: w.speaker or ""), lambda w: w.speaker
    )
    return {
        who: "".join(filter(str.isalnum, "".join(w.text for w in own))) for who, own in by_speaker
    }


def _json(document: Any) -> str:
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def _captions(refined: Transcript, path: Path) -> str:
    """Speakers are named as in the input: by WebVTT's voice tags, or in the text."""
    voices = vtt.VOICE.search(read_text(path)) is not None
    shown = _cues(refined, path, named=not voices)
    return (
        vtt.from_cues(shown, voices) if ".vtt" in path.name.lower()[-8:] else srt.from_cues(shown)
    )


def _cues(refined: Transcript, path: Path, named: bool) -> Iterator[Cue]:
    for run in _cue_words(refined, path):
        label = f"{shown_name(speaker)}: " if (speaker := run[0].speaker) and named else ""
        line = label + "".join(word.text for word in run).strip()
        yield Cue(run[0].start, run[-1].end, speaker, (line,), 0.0)


def _cue_words(refined: Transcript, path: Path) -> list[list[Word]]:
    """The file's own cues. Words that moved join their new speaker's cue, if it is next to them."""
    remaining, last_moved = iter(refined.words), False
    runs: list[list[Word]] = []
    for segment in sorted(transcripts.read_captions(path), key=lambda each: each.start or 0.0):
        own = [next(remaining) for _ in split_words(segment.text)]
        for speaker, group in groupby(own, lambda word: word.speaker):
            run, moved = list(group), speaker != (segment.speaker or None)
            goes_on = runs and runs[-1][-1].speaker == speaker and (moved or last_moved)
            if goes_on and -OVERLAP < run[0].start - runs[-1][-1].end < PAUSE:
                runs[-1] += run
            else:
                runs.append(run)
            last_moved = moved
    return runs
