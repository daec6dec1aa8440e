"""Reference against hypothesis on a timeline, with a row for each speaker."""

import warnings
from collections.abc import Hashable
from itertools import groupby
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from metrics.alignment import GAP, align
from metrics.der import Turns, speaker_map
from metrics.normalise import tokenise
from sat import progress
from sat.errors import SatError
from sat.files import replacing
from sat.scoring.pairing import Pair
from sat.scoring.results import Results

MOST_RECORDINGS = 24
TALLEST = 30  # rows; a recording with more speakers gets thinner rows

_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")
_COLOURS = {"reference": "#0072b2", "hypothesis": "#e69f00"}  # Safe for colour-blind readers.


def draw(report: Results, path: Path) -> None:
    format = path.suffix.lower().removeprefix(".")
    if format not in _FORMATS:
        raise SatError(f"{path}: a plot's name must end in .png, .svg or .pdf")
    names = report.worst("full" if report.der else "wder")
    if len(names) > MOST_RECORDINGS:
        progress.notice(f"{path}: drawing the worst {MOST_RECORDINGS} of {len(names)} recordings")
    pairs = {name: report.pairing.pairs[name] for name in names[:MOST_RECORDINGS]}
    # A name is never TeX, and one in a script that the font lacks is no reason to complain.
    with rc_context({"text.parse_math": False, "font.size": 8}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = _figure(pairs, report.normaliser)
        sources = [origin for pair in pairs.values() for side in pair.origins for origin in side]
        with replacing(path, sources=sources) as stream:
            figure.savefig(stream, format=format, dpi=120)


def _figure(pairs: dict[str, Pair], normaliser: str) -> Figure:
    rows = [_rows(pair, normaliser) for pair in pairs.values()]
    inches = [0.9 + 0.3 * min(len(each), TALLEST) for each in rows]
    figure = Figure(figsize=(12, sum(inches) + 0.3), layout="constrained")
    panels = figure.subplots(len(rows), squeeze=False, height_ratios=inches)[:, 0]
    for axes, (name, pair), each in zip(panels, pairs.items(), rows, strict=True):
        _draw_rows(axes, each)
        axes.set_title(name, loc="left")
        axes.set_xlabel("seconds" if pair.turns else "aligned words")
    keys = [Patch(color=colour, label=side) for side, colour in _COLOURS.items()]
    figure.legend(handles=keys, loc="outside upper right", ncols=2, frameon=False)
    return figure


def _word_turns(pair: Pair, normaliser: str) -> list[Turns]:
    """Without times, a word's place in the alignment stands for its time."""
    ref, hyp = (tokenise(*text, normaliser) for text in pair.text or ())
    sides: list[Turns] = []
    for text, indices in zip((ref, hyp), align(ref.words, hyp.words).T.tolist(), strict=True):
        said = [(place, text.speakers[i]) for place, i in enumerate(indices) if i != GAP]
        runs = [list(run) for _, run in groupby(said, key=lambda word: word[1])]
        sides.append([(run[0][0], run[-1][0] + 1, run[0][1]) for run in runs])
    return sides


def _rows(pair: Pair, normaliser: str) -> list[tuple[Turns, Turns]]:
    """Each reference speaker's turns with their partner's, then the hypothesis's left over."""
    ref, hyp = pair.turns or _word_turns(pair, normaliser)
    partners = speaker_map(ref, hyp, pair.uem if pair.turns else None)
    rows: dict[tuple[bool, Hashable], tuple[list, list]] = {}
    for turn in ref:
        rows.setdefault((True, turn[2]), ([], []))[0].append(turn)
    for turn in hyp:
        key = turn[2] in partners, partners.get(turn[2], turn[2])
        rows.setdefault(key, ([], []))[1].append(turn)
    return list(rows.values())


def _draw_rows(axes: Axes, rows: list[tuple[Turns, Turns]]) -> None:
    for row, sides in enumerate(rows):
        for top, turns, colour in zip((row - 0.4, row), sides, _COLOURS.values(), strict=True):
            bars = [(start, end - start) for start, end, _ in turns]
            axes.broken_barh(bars, (top, 0.4), color=colour, linewidth=0.2)
    labels = [" / ".join(str(turns[0][2])[:24] if turns else "-" for turns in row) for row in rows]
    axes.set_yticks(range(len(rows)), labels)
    axes.set_ylim(max(1, len(rows)) - 0.5, -0.5)
    axes.margins(x=0.005)
