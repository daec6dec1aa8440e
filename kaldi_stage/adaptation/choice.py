"""Choose among tuned back-ends. Stock wins unless held-out recordings show a real gain."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from metrics.counts import TurnErrors

SMALLEST_GAIN = 0.005  # of DER
CHANCE = 0.1  # A gain is real if a paired t-test over the recordings puts luck below this.


def choose(
    untouched: Sequence[TurnErrors], candidates: Mapping[str, Sequence[TurnErrors]]
) -> tuple[str | None, str]:
    """The winner's name, or None for stock as it is, and why. Errors come one per recording."""
    if len(untouched) < 2:
        return None, "one dev recording can't show that a gain holds for others"
    rates = {name: sum(errors, TurnErrors()).rate for name, errors in candidates.items()}
    before, best = sum(untouched, TurnErrors()).rate, min(rates, key=rates.__getitem__)
    gains = {
        name: np.array([a.errors - b.errors for a, b in zip(untouched, errors, strict=True)])
        for name, errors in candidates.items()
        if before - rates[name] >= SMALLEST_GAIN
    }
    if not gains:
        return None, f"nothing lowers dev DER by {100 * SMALLEST_GAIN:g} points or more"
    real = [name for name in gains if _luck(gains[name]) < CHANCE]
    best = min(real, key=rates.__getitem__, default=best)
    change = f"lowers dev DER from {before:.1%} to {rates[best]:.1%}"
    spread = f"{np.sum(gains[best] > 0)} of {len(untouched)} recordings better"
    if real:
        return best, f"it {change}, with {spread}"
    return None, f"'{best}' {change}, but so unevenly ({spread}) that it may be luck"


def _luck(gains: np.ndarray) -> float:
    error = gains.std(ddof=1) / len(gains) ** 0.5
    return float(special.stdtr(len(gains) - 1, -gains.mean() / (error + 1e-9)))
