"""Live events on standard output: as JSON lines, as plain text, or redrawn on a terminal."""

import json
import sys
from collections.abc import Iterable, Sequence
from itertools import groupby

from rich.live import Live
from rich.text import Text

from sat.cli.console import console, printable
from sat.layout.passages import clock, ends_sentence, shown_name
from sat.pipeline.live_flow import Event
from sat.transcript import Word

COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
LINE_WORDS = (25, 60)  # A line ends with the next sentence after the first count, or at the second.


def show(events: Iterable[Event], jsonl: bool) -> None:
    if jsonl:
        for event in events:
            print(json.dumps(event.to_dict(), ensure_ascii=False), flush=True)
    elif sys.stdout.isatty() and console.is_terminal:
        _redraw(events)
    else:
        _append(events)


def _append(events: Iterable[Event]) -> None:
    """Final words alone, since a pipe can take nothing back."""
    line: list[Word] = []
    for word in (word for event in events if event.type == "final" for word in event.words):
        text = word.text
        if not line or _breaks(line, word):
            text, line = "\n" * bool(line) + _heading(word) + text.lstrip(), []
        line.append(word)
        print("\n".join(map(printable, text.split("\n"))), end="", flush=True)
    print(end="\n" * bool(line), flush=True)


def _redraw(events: Iterable[Event]) -> None:
    """Finished lines scroll away. Only the last, with the partial words dimmed, is drawn again."""
    line: list[Word] = []
    speakers: dict[str | None, int] = {}

    def drawn(final: Sequence[Word], partial: Sequence[Word] = ()) -> Text:
        text = Text()
        marked = [*((word, "") for word in final), *((word, "dim") for word in partial)]
        for speaker, own in groupby(marked, lambda pair: pair[0].speaker):
            colour = COLOURS[speakers.setdefault(speaker, len(speakers)) % len(COLOURS)]
            for index, (word, style) in enumerate(own):
                if not index:
                    text.append("\n" * bool(text) + printable(_heading(word)), f"bold {colour}")
                text.append(printable(word.text if index else word.text.lstrip()), style)
        return text

    with Live(console=console, auto_refresh=False, redirect_stdout=False) as screen:
        for event in events:
            for word in event.words if event.type == "final" else ():
                if line and _breaks(line, word):
                    console.print(drawn(line))
                    line = []
                line.append(word)
            if event.type == "partial":
                screen.update(drawn(line, event.words), refresh=True)


def _breaks(line: Sequence[Word], word: Word) -> bool:
    most = LINE_WORDS[0] if ends_sentence(line[-1].text) else LINE_WORDS[1]
    return word.speaker != line[-1].speaker or len(line) >= most


def _heading(word: Word) -> str:
    return f"[{clock(word.start)}] {shown_name(word.speaker)}: "
