"""`sat rename`."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from sat.errors import SatError


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE.json", help="A transcript.")],
    pairs: Annotated[
        list[str], typer.Argument(metavar="OLD=NEW...", help='For example: 1=Host 2="First guest"')
    ],
) -> None:
    """Name the speakers, in a transcript and its exports. Two who get one name are merged."""
    from sat.cli.console import say
    from sat.formats import native
    from sat.study import exports

    transcript = native.load(file)
    names: dict[str, str] = {}
    for pair in pairs:
        old, new = _split(pair, transcript.speakers)
        if names.setdefault(old, new) != new:
            raise SatError(f"speaker {old!r} is given two names: {names[old]!r} and {new!r}")
    for path in exports.rename(file, transcript, names):
        say(f"Wrote {path}")


def _split(pair: str, speakers: Sequence[str]) -> tuple[str, str]:
    """The old name may be typed as the exports show it, such as `Speaker 1`, in any case."""
    if "=" not in pair:
        raise SatError(f"{pair!r} is not OLD=NEW; put quotes round a name that has spaces")
    known = next((name for name in speakers if pair.startswith(f"{name}=")), None)
    if known:
        return known, pair[len(known) + 1 :].strip()
    old, new = (part.strip() for part in pair.split("=", 1))
    alike = [
        name for name in speakers if _folded(old) in (_folded(name), _folded(f"Speaker {name}"))
    ]
    return alike[0] if len(alike) == 1 else old, new


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
