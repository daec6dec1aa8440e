"""`sat.align`: give a typed text times from its recording, or bring its corrections in."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from sat.aligning.alignment import apply_text, time_text
from sat.aligning.files import Task, mark_returned, plan
from sat.aligning.forcing import force_gaps
from sat.aligning.merging import Changes
from sat.aligning.speakers import labels_shown
from sat.audio.finder import find_recording, remember_recording
from sat.errors import SatError
from sat.files import StrPath, check_writable, file_hash
from sat.formats import native
from sat.formats.imports.documents import plain_lines
from sat.formats.imports.typed import Passage, parse_passages, read_passages
from sat.options import Keywords, Options
from sat.store.folders import own_file
from sat.store.writer import editing
from sat.transcript import Transcript

if TYPE_CHECKING:
    from sat.audio import Audio
    from sat.pipeline.entry import Pipeline

Text = StrPath | Iterable[str]  # a file, or its lines


def align(
    text: Text, audio: Audio | Transcript | None = None, **options: Unpack[Keywords]
) -> Transcript:
    """The transcript that has the words and names of `text`, a file or a list of lines.

    `audio` is the recording, or a transcript of it to correct, which needs no model. Without it,
    the transcript or recording beside the file is used. Nothing is written.
    """
    chosen = Options(**options)
    if isinstance(text, str | os.PathLike) and audio is None:
        task = plan(Path(text))
        audio = _correctable(task) or task.audio
    if audio is None:
        raise TypeError("align() needs audio or a transcript for a text that is no file")
    if isinstance(audio, Transcript):
        return corrected(text, audio)[0]
    from sat.pipeline.entry import Pipeline

    return timed(read_text(text), _name(text), audio, Pipeline(chosen), chosen)


def read_text(text: Text, known: Iterable[str] = ()) -> list[Passage]:
    """No model is loaded. The labels in `known` are names, however they look."""
    if isinstance(text, str | os.PathLike):
        passages = read_passages(Path(text), set(known))
    else:
        lines = list(text) if isinstance(text, Iterable) else [text]
        if not all(isinstance(line, str) for line in lines):
            raise TypeError(f"text must be a file or a list of lines, not {text!r:.40}")
        passages = parse_passages(plain_lines("\n".join(lines)), set(known))
    if not passages:
        raise SatError(f"{_name(text)}: has no words")
    return passages


def timed(
    passages: Sequence[Passage], name: str, audio: Audio, pipeline: Pipeline, options: Options
) -> Transcript:
    """Recognise the recording, and time the text by it. `name` is the text's, for messages."""
    with pipeline.open(audio, options) as job:
        heard = pipeline.run(job).transcript
        force = None
        if "parakeet" in heard.run.models and heard.language:
            recogniser = job.models.recognisers.for_language(heard.language)
            if locate := getattr(recogniser, "locate", None):
                run = job.runner(None, recogniser.key)
                force = partial(force_gaps, samples=job.samples, locate=locate, run=run)
        with job.timing("alignment"):
            aligned = time_text(passages, heard, job.samples, force, name)
        return job.sign(aligned, [heard])


def corrected(text: Text, stored: Transcript) -> tuple[Transcript, Changes]:
    return apply_text(read_text(text, labels_shown(stored)), stored, _name(text))


class Aligner:
    """Carries out tasks from `sat.aligning.files`, and stores the results."""

    def __init__(self, options: Options, pipeline: Pipeline | None = None) -> None:
        self._options, self._pipeline = options, pipeline

    def run(self, task: Task, overwrite: bool = False) -> tuple[Path, Changes | None]:
        """The file that has the result, and the changes if it is a corrected transcript.

        With `overwrite`, the recording is heard again though it has a transcript.
        """
        text_hash, target = file_hash(task.text), own_file(task.target)
        read_text(task.text)  # A bad file is found before any folder is made.
        check_writable(target.parent)
        if target.exists() and target != task.stored and not overwrite:
            raise SatError(
                f"{target}: is in the way, and not this recording's transcript;"
                " pass --overwrite, or choose another folder with -o"
            )
        changes = None
        if overwrite or not _correctable(task):
            self._store(target, _with_input(self._timed(task), task.text))
        else:
            changes = self._correct(task, target)
        mark_returned(text_hash, target)
        return target, changes

    def result(self, task: Task, overwrite: bool = False) -> Transcript:
        """What `run` would store."""
        stored = None if overwrite else _correctable(task)
        return corrected(task.text, stored)[0] if stored else self._timed(task)

    def _timed(self, task: Task) -> Transcript:
        from sat.pipeline.entry import Pipeline

        found = (task.audio,) if task.audio else find_recording(native.load(task.stored or ""))
        if not found:
            raise SatError(f"{task.stored}: its recording isn't found; give it with --audio")
        self._pipeline = self._pipeline or Pipeline(self._options)
        audio = list(found) if len(found) > 1 else found[0]
        return timed(read_text(task.text), str(task.text), audio, self._pipeline, self._options)

    def _store(self, target: Path, transcript: Transcript) -> None:
        with editing([target]) as edit:
            edit.save(target, transcript, backup=True)
        remember_recording(target.parent, find_recording(transcript))

    def _correct(self, task: Task, target: Path) -> Changes:
        assert task.stored
        with editing([task.stored, target]) as edit:
            stored = edit.load(task.stored)
            transcript, changes = corrected(task.text, stored)
            if any(changes) or target != task.stored:
                edit.save(target, _with_input(transcript, task.text), backup=True)
        if target != task.stored:
            remember_recording(target.parent, find_recording(stored, task.audio))
        return changes


def _correctable(task: Task) -> Transcript | None:
    """The stored transcript, unless it lacks words, or lacks real times that the sound can give."""
    stored = task.stored and native.load(task.stored)
    if not stored or (task.audio and all(word.estimated for word in stored.words)):
        return None
    return stored if stored.words else None


def _with_input(transcript: Transcript, text: Path) -> Transcript:
    return replace(transcript, inputs=(*transcript.inputs, text.absolute()))


def _name(text: Text) -> str:
    return os.fspath(text) if isinstance(text, str | os.PathLike) else "the text"
