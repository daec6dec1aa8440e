"""What `sat live` does: record and show, then make the files as `sat transcribe` would."""

import errno
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from sat.audio.microphone import Microphone
from sat.batch import running as batch
from sat.batch.outputs import Destination
from sat.batch.plan import plan
from sat.cli.console import say
from sat.cli.live_display import show
from sat.cli.running import STDOUT
from sat.cli.summary import show_recording
from sat.errors import SatError
from sat.files import check_writable
from sat.formats import FORMATS
from sat.options import Options
from sat.pipeline.entry import Pipeline
from sat.pipeline.live import Live, live
from sat.pipeline.live_flow import Event
from sat.transcript import Transcript, Word

CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second.


def run(
    stream: Path | None,
    device: str | None,
    raw_rate: int | None,
    options: Options,
    where: Destination,
    name: str | None,
    jsonl: bool,
    keep_words: bool,
) -> None:
    sound, pipeline = _new_file(where, name), Pipeline(options)
    source = stream or Microphone(int(device) if device and device.isdecimal() else device)
    rate = options.sample_rate if raw_rate is None else raw_rate
    kept: list[Word] | None = [] if keep_words else None
    session = live(source, save=sound, raw=bool(raw_rate), sample_rate=rate, pipeline=pipeline)
    try:
        with session, _on_interrupt(session.stop):
            say(f"Recording to {sound}. Ctrl-C ends it.", "dim")
            _show(session, jsonl, kept)
    except SatError as error:
        if session.seconds:
            raise SatError(f"{error}; the sound so far is in {sound}") from error
        raise
    if not session.seconds:
        raise SatError("no sound came, so there is nothing to write")
    if kept:
        options = replace(options, words=Transcript(tuple(kept), language=session.language))
    row = batch.process(plan([sound], options)[0], where, pipeline)
    if row.error:
        raise SatError(row.error)
    show_recording(row, where.folder)


def _new_file(where: Destination, name: str | None) -> Path:
    """What would stop the files being written is found before the meeting, not after it."""
    if where.folder == STDOUT:
        raise SatError("sat live needs a folder for -o; --jsonl prints the words as data")
    stem = name or f"live-{datetime.now():%Y-%m-%d-%H%M%S}"
    if Path(stem).name != stem:
        raise SatError(f"--name {stem}: must be a bare name; -o chooses the folder")
    check_writable(where.folder)
    for suffix in (".wav", *(FORMATS[format].suffix for format in where.formats)):
        if (path := where.folder / f"{stem}{suffix}").exists():
            raise SatError(f"{path}: already exists; choose another --name")
    return where.folder / f"{stem}.wav"


def _show(session: Live, jsonl: bool, kept: list[Word] | None) -> None:
    def events() -> Iterator[Event]:
        for event in session:
            if kept is not None and event.type == "final":
                kept.extend(event.words)
            yield event

    try:
        show(events(), jsonl)
    except OSError as error:  # If the reader has gone, that ends the recording as Ctrl-C does.
        if error.errno not in CLOSED_PIPE:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        session.stop()
        show(events(), jsonl)


@contextmanager
def _on_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM calls `stop`. A second one interrupts as usual."""
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def first(number: int, frame: object) -> None:
        restore()
        stop()

    for number, handler in usual.items():
        if handler != signal.SIG_IGN:
            signal.signal(number, first)
    try:
        yield
    finally:
        restore()
