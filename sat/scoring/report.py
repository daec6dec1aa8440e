"""What `sat.evaluate` returns: the figures, which can also draw and print themselves."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sat.files import StrPath
from sat.scoring.results import Results


class Report(Results):
    """Rates are fractions pooled over recordings, or None where the inputs don't allow them."""

    def plot(self, path: StrPath) -> None:
        """Draw reference against hypothesis, as PNG, SVG or PDF according to the suffix."""
        from sat.scoring.timeline import draw

        draw(self, Path(path))

    def __rich_console__(self, *_: object) -> Iterable[Any]:
        from sat.scoring.tables import tables

        return tables(self)
