"""`sat search`."""

import json
import sys
from typing import Annotated

import typer

from sat.cli.transcripts import Paths, conclude
from sat.errors import SatError


def command(
    text: Annotated[str, typer.Argument(help="A word or a phrase, in any case or accents.")],
    paths: Paths,
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only what this speaker says.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """Print each sentence that holds a word or phrase, with its file, time and speaker."""
    from functools import cache

    from sat.cli.console import printable, say
    from sat.layout.passages import clock, shown_name
    from sat.study import folders, searching

    wanted, files = searching.pattern(text), folders.gather(paths)
    failures: list[SatError] = []
    results = folders.each(files, lambda file: searching.matches(wanted, file, speaker), failures)
    found = [match for matches in results for match in matches]
    if as_json:
        rows = [
            {"file": str(m.file), "start": m.start, "end": m.end}
            | {"speaker": m.speaker, "text": m.text}
            for m in found
        ]
        print(json.dumps(rows, ensure_ascii=False))
    else:
        name = cache(shown_name)
        lines = (f"{m.file} [{clock(m.start)}] {name(m.speaker)}: {m.text}" for m in found)
        sys.stdout.writelines(f"{s if s.isprintable() else printable(s)}\n" for s in lines)
    if not found and len(failures) < len(files):
        say(f"Nothing found for {text!r}" + (f" from the speaker {speaker!r}" if speaker else ""))
    conclude(failures, len(files))
