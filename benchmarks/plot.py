"""One picture: speed against errors for turns and for words, and the scorers' speed."""

from collections.abc import Iterable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

from benchmarks.results import Result, Results
from benchmarks.sections import diarization, scoring

OURS, THEIRS = "#0072b2", "#777777"


def draw(results: dict[str, Results], path: Path) -> None:
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    turns, words, scorers = figure.subplots(1, 3, width_ratios=(3, 3, 2))
    _scatter(turns, diarization.side_by_side(results["diarization"]).values(), "full")
    turns.set(title="Who spoke when", ylabel="DER, % (lower is better)")
    whole = (run for run in results["transcription"].values() if run.system != "sat words")
    _scatter(words, [run for run in whole if run.case == "turbo"], "wer")
    words.set(title="Words of a call", ylabel="WER, %")
    gains = list(scoring.speed_ups(results["scoring"]))
    labels = [f"{title}\n({theirs.system})" for title, _, theirs, _ in gains]
    scorers.bar_label(
        scorers.barh(labels, [gain[-1] for gain in gains], color=OURS), fmt=" {:.0f}×"
    )
    scorers.set(title="Scoring", xlabel="× the peer's speed", xmargin=0.25)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def _scatter(axes: Axes, runs: Iterable[Result], score: str) -> None:
    points = sorted((r.speed, 100 * r.scores[score], r.system) for r in runs if score in r.scores)
    for speed, error, system in points:
        colour = OURS if system.startswith("sat") else THEIRS
        axes.plot(speed, error, "o", color=colour, markersize=8)
        crowded = any(error < other < error + 3 and 0.5 < s / speed < 2 for s, other, _ in points)
        offset = 0, -16 if crowded else 8  # The name goes on the side that has no neighbour.
        axes.annotate(
            system, (speed, error), offset, textcoords="offset points", ha="center", color=colour
        )
    axes.set(xscale="log", xlabel="× real time", xmargin=0.35)
    axes.set_ylim(0, 1.25 * max([1, *(error for _, error, _ in points)]))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.xaxis.set_minor_formatter(NullFormatter())
