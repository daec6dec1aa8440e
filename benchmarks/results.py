"""Measurements, kept on disk as they come, and the Markdown made from them."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from sat.files import write_atomic


@dataclass(frozen=True)
class Result:
    """One system on one case. Times are seconds; rates among the scores are fractions."""

    system: str
    case: str
    files: list[str]
    audio: float
    wall: float
    cpu: float
    megabytes: float
    scores: dict[str, float] = field(default_factory=dict)

    @property
    def speed(self) -> float:
        return self.audio / self.wall


Results = dict[tuple[str, str], Result]  # by system and case


def load(path: Path) -> Results:
    stored = json.loads(path.read_bytes()) if path.exists() else []
    return {(each["system"], each["case"]): Result(**each) for each in stored}


def save(path: Path, result: Result) -> None:
    """Add a result, in place of any earlier one for its system and case."""
    results = load(path) | {(result.system, result.case): result}
    write_atomic(path, json.dumps([asdict(each) for each in results.values()], indent=1))


def time_ratio(one: Result | None, other: Result | None) -> float:
    """NaN unless both ran, and on the same files."""
    return one.wall / other.wall if one and other and one.files == other.files else math.nan


def cell(value: float | None, pattern: str) -> str:
    return "-" if value is None or math.isnan(value) else pattern.format(value)


def percent(result: Result | None, score: str) -> str:
    return cell(100 * result.scores.get(score, math.nan) if result else None, "{:.1f}")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
