"""What training found, as text, JSON and a plot."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field

from kaldi_stage.adaptation.tuning import Sweep
from metrics.counts import TurnErrors
from sat.training.splits import Summary

VERSION = 1
STOCK = "stock"
FEW_SPEAKERS = 20  # With fewer, the report says what to expect.


@dataclass(frozen=True)
class Candidate:
    tuning: Mapping[str, float]
    dev: TurnErrors  # with no collar, and overlap scored
    sweep: Sweep | None


@dataclass(frozen=True)
class TrainingReport:
    chosen: str
    reason: str
    splits: Mapping[str, Summary]
    candidates: Mapping[str, Candidate] = field(default_factory=dict)
    test: Mapping[str, Mapping[str, TurnErrors]] = field(default_factory=dict)  # by convention
    seconds: Mapping[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        return "\n\n".join(self._paragraphs())

    def _paragraphs(self) -> Iterator[str]:
        yield _table(
            ("Split", "Recordings", "Hours", "Speakers", "Turns", "Overlap"),
            (
                (name, len(s.recordings), f"{s.hours:.2f}", s.speakers, s.turns, f"{s.overlap:.1%}")
                for name, s in self.splits.items()
            ),
        )
        if self.candidates:
            yield _table(
                ("On dev", "DER", "Confusion", *self.candidates[STOCK].tuning),
                (
                    (name, *_rates(c.dev)[:2], *(f"{value:.3g}" for value in c.tuning.values()))
                    for name, c in self.candidates.items()
                ),
            )
        yield f"Chose {self.chosen}: {self.reason}.{self._advice()}"
        if self.test:
            yield _table(
                ("On test", "Convention", "DER", "Confusion", "Missed", "False alarm"),
                (
                    (name, rule, *_rates(scores[rule]))
                    for rule in self.test[STOCK]
                    for name, scores in self.test.items()
                ),
            )
        if self.seconds:
            yield "Extraction took {extraction:.1f} s; fitting and tuning, {fitting:.1f} s.".format(
                **self.seconds
            )

    def _advice(self) -> str:
        speakers = self.splits["train"].speakers
        if self.chosen != STOCK or not 0 < speakers < FEW_SPEAKERS:
            return ""
        return (
            f"\nA back-end trained on a handful of speakers ({speakers} here) often does worse on "
            "new ones. More speakers help more than more hours."
        )

    def to_json(self) -> str:
        document = {"format": "sat-training-report", "version": VERSION, **asdict(self)}
        return json.dumps(document, indent=1, default=lambda array: array.tolist()) + "\n"

    def files(self) -> dict[str, str]:
        """What goes into the bundle, by file name."""
        files = {"report.txt": f"{self}\n", "report.json": self.to_json()}
        return files | ({"sweep.svg": self._plot()} if self.candidates else {})

    def _plot(self) -> str:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(8, 6), layout="constrained")
        above, below = figure.subplots(2, sharex=True, height_ratios=(2, 1))
        for name, candidate in self.candidates.items():
            if sweep := candidate.sweep:
                steps, width = sweep.thresholds, 3 if name == self.chosen else 1
                at = [sweep.thresholds.tolist().index(candidate.tuning["threshold"])]
                above.plot(steps, 100 * sweep.confusion, "o-", markevery=at, lw=width, label=name)
                below.plot(steps, sweep.surplus, "o-", markevery=at, lw=width)
        above.set(title="The threshold on dev; dots mark the choices", ylabel="Wrong speaker (%)")
        above.set_ylim(bottom=0)
        above.legend()
        below.axhline(0, color="grey", lw=0.5)
        below.set(xlabel="Threshold (speakers merge to the left)", ylabel="Surplus speakers")
        below.set_yscale("symlog", linthresh=2)
        below.yaxis.set_major_formatter("{x:g}")
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None})
        return text.getvalue()


def _rates(errors: TurnErrors) -> list[str]:
    parts = errors.errors, errors.confusion, errors.missed, errors.false_alarm
    return [f"{part / errors.scored:.1%}" if errors.scored else "-" for part in parts]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([a.ljust(first), *map(str.rjust, rest, widths)]) for a, *rest in cells
    )
