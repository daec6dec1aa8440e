"""The figures of an evaluation."""

import json
import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import reduce
from statistics import median
from typing import Any, NamedTuple, Self

from metrics import bootstrap
from metrics.counts import Counts
from metrics.timed import COLLAR
from sat.errors import SatError
from sat.scoring.mistakes import AlignedWord, Mistake, aligned, commonest
from sat.scoring.pairing import Pairing
from sat.scoring.scores import SPEAKERS, WORD_METRICS, Convention, Scores

VERSION = 1


class Spread(NamedTuple):
    least: float
    median: float
    most: float


@dataclass(frozen=True)
class Results:
    """Methods take a metric's name: one of the rates below, or a DER convention such as "full"."""

    recordings: Mapping[str, Scores] = field(repr=False)
    pairing: Pairing = field(repr=False)
    normaliser: str
    conventions: Mapping[str, Convention]
    baseline: Self | None = None
    word_collar: float = COLLAR

    @property
    def wer(self) -> float | None:
        return self.rate("wer")

    @property
    def wder(self) -> float | None:
        return self.rate("wder")

    @property
    def short_turn_wder(self) -> float | None:
        return self.rate("short_turn_wder")

    @property
    def cpwer(self) -> float | None:
        return self.rate("cpwer")

    @property
    def oracle_cpwer(self) -> float | None:
        return self.rate("oracle_cpwer")

    @property
    def tcpwer(self) -> float | None:
        return self.rate("tcpwer")

    @property
    def jer(self) -> float | None:
        return self.rate("jer")

    @property
    def speaker_count_mae(self) -> float | None:
        return self.rate(SPEAKERS)

    @property
    def der(self) -> dict[str, float | None] | None:
        return {name: self.rate(name) for name in self.conventions} if self._each("full") else None

    @property
    def metrics(self) -> list[str]:
        """The names of the metrics that the inputs allow."""
        names = *WORD_METRICS, *self.conventions, "jer", SPEAKERS
        return [name for name in names if self._each(name)]

    def counts(self, metric: str) -> Counts:
        return reduce(operator.add, self._each(metric).values())

    def rate(self, metric: str) -> float | None:
        return _number(self.counts(metric).rate) if self._each(metric) else None

    def interval(self, metric: str) -> bootstrap.Interval | None:
        """The 95% bootstrap interval, which needs two recordings or more."""
        return bootstrap.interval(list(self._each(metric).values()))

    def spread(self, metric: str) -> Spread | None:
        rates = [counts.rate for counts in self._each(metric).values() if counts.total]
        return Spread(min(rates), median(rates), max(rates)) if rates else None

    def worst(self, metric: str) -> list[str]:
        """Every recording's id, from the highest rate down."""
        rates = {name: _number(counts.rate) or 0 for name, counts in self._each(metric).items()}
        return sorted(self.recordings, key=lambda name: -rates.get(name, -1))

    def comparison(self) -> dict[str, bootstrap.Comparison]:
        """By metric, this system's rate minus the baseline's on the recordings both have."""
        found = {}
        for metric in self.metrics:
            ours, theirs = self._each(metric), self.baseline._each(metric) if self.baseline else {}
            if both := [(ours[name], theirs[name]) for name in ours if name in theirs]:
                found[metric] = bootstrap.compare([a for a, _ in both], [b for _, b in both])
        return {name: each for name, each in found.items() if math.isfinite(each.difference)}

    def alignment(self, recording: str) -> list[AlignedWord]:
        """One recording's words as they were scored, each beside its partner."""
        if recording not in self.pairing.pairs:
            raise SatError(f"recording: nothing was scored under the id {recording!r}")
        return aligned(self.pairing.pairs[recording], self.normaliser)

    def mistakes(self, most: int | None = 10) -> list[Mistake]:
        """The commonest substitutions, deletions, insertions and words with the wrong speaker."""
        return commonest((word for name in self.recordings for word in self.alignment(name)), most)

    def to_dict(self) -> dict[str, Any]:
        """What `sat evaluate --json` prints."""
        spreads = {name: self.spread(name) for name in self.metrics}
        comparison = {name: asdict(each) for name, each in self.comparison().items()}
        return self._figures({name: self.counts(name) for name in self.metrics}) | {
            "intervals": self._nested({name: self.interval(name) for name in self.metrics}),
            "spread": self._nested({name: s and s._asdict() for name, s in spreads.items()}),
            "recordings": {
                name: self._figures(scores) | _origins(self.pairing.pairs[name].origins)
                for name, scores in self.recordings.items()
            },
            "missing": list(self.pairing.missing),
            "unreferenced": list(self.pairing.unreferenced),
            "baseline": self.baseline and self.baseline.to_dict(),
            "comparison": self.baseline and self._nested(comparison),
            "normaliser": self.normaliser,
            "conventions": {name: rule._asdict() for name, rule in self.conventions.items()},
            "word_collar": self.word_collar,
            "version": VERSION,
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def _each(self, metric: str) -> dict[str, Counts]:
        return {name: s[metric] for name, s in self.recordings.items() if metric in s}

    def _figures(self, scores: Scores) -> dict[str, Any]:
        rates = {name: _number(counts.rate) for name, counts in scores.items()}
        counts = {name: _plain(counts) for name, counts in scores.items()}
        return self._nested(rates) | {"counts": self._nested(counts)}

    def _nested(self, values: Mapping[str, Any]) -> dict[str, Any]:
        der = {name: values[name] for name in self.conventions if name in values}
        plain = {name: values.get(name) for name in (*WORD_METRICS, "jer", SPEAKERS)}
        return plain | {"der": der or None}


def _number(rate: float) -> float | None:
    return None if math.isnan(rate) else rate


def _plain(counts: Counts) -> dict[str, float]:
    values = vars(counts) | {"errors": counts.errors, "total": counts.total}
    return {name: round(value, 6) for name, value in values.items()}


def _origins(origins: tuple[Sequence[str], Sequence[str]]) -> dict[str, str | None]:
    return {"reference": ", ".join(origins[0]), "hypothesis": ", ".join(origins[1]) or None}
