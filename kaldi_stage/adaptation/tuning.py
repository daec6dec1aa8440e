"""Tune a back-end's clustering on labelled recordings."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from kaldi_stage.adaptation.examples import Example
from kaldi_stage.backend import Backend
from kaldi_stage.diarizer import piece_speakers
from kaldi_stage.types import Floats

OFFSETS = np.arange(-8, 9) / 20  # from the back-end's own threshold, which is a cosine
FACTORS = (0.5, 2.0)  # tried on every other setting
NEIGHBOURS = (0.3, 0.5, 0.2)  # A threshold's cost counts in those of the next lower and higher.
MISCOUNT = 0.003  # What one speaker too many or too few adds to the cost, beside the confusion.
WORTHWHILE = 0.003  # Any other setting stays as it is for a smaller gain.


@dataclass(frozen=True)
class Sweep:
    """What each threshold does to the pieces of one voice."""

    thresholds: Floats
    confusion: Floats  # the share of their time that goes to the wrong speaker
    surplus: Floats  # speakers found less speakers present, per recording


def tune(backend: Backend, examples: Sequence[Example]) -> tuple[Backend, Sweep]:
    """Sweep the threshold, then try the other settings one at a time."""
    thresholds = backend.tuning.threshold + OFFSETS
    results = np.mean([_sweep(backend, example, thresholds) for example in examples], axis=0)
    best = safest(_cost(results))
    backend, cost = _with(backend, threshold=float(thresholds[best])), _cost(results[best])
    for name, value in asdict(backend.tuning).items():
        for factor in FACTORS if value and name != "threshold" else ():
            other = _with(backend, **{name: value * factor})
            other_cost = _cost(np.mean([_trial(other, example) for example in examples], axis=0))
            if other_cost < cost - WORTHWHILE:
                backend, cost = other, other_cost
    wrong, total, surplus, _ = results.T
    return backend, Sweep(thresholds, wrong / total, surplus)


def safest(costs: Floats) -> int:
    """Just below a good threshold there is often a cliff, where two speakers become one. Judging
    each with its neighbours finds the middle of a plateau; a tie leaves the threshold as it is."""
    smooth = np.correlate(np.pad(costs, 1, "edge"), NEIGHBOURS)
    return int(np.argmin(smooth + 1e-6 * np.abs(OFFSETS)))


def _with(backend: Backend, **settings: float) -> Backend:
    return replace(backend, tuning=replace(backend.tuning, **settings))


def _sweep(backend: Backend, example: Example, thresholds: Floats) -> Floats:
    """[thresholds, 4]. Where two thresholds give one result, those between are not tried."""
    results = np.zeros((len(thresholds), 4))

    def run(index: int) -> None:
        results[index] = _trial(_with(backend, threshold=thresholds[index]), example)

    def fill(low: int, high: int) -> None:
        if np.array_equal(results[low], results[high]):
            results[low:high] = results[low]
        elif high - low > 1:
            run(middle := (low + high) // 2)
            fill(low, middle)
            fill(middle, high)

    run(0)
    run(len(thresholds) - 1)
    fill(0, len(thresholds) - 1)
    return results


def _trial(backend: Backend, example: Example) -> Floats:
    """Seconds wrong, seconds in all, surplus speakers and its size. Far cheaper than a DER."""
    solo = example.pieces.solo
    chances = piece_speakers(example.segmentation, example.pieces, backend)[solo]
    shared = example.shared_seconds[solo]
    together = np.eye(chances.shape[1])[chances.argmax(axis=1)].T @ shared
    total = shared.max(axis=1).sum()
    right = together[linear_sum_assignment(together, maximize=True)].sum()
    surplus = chances.shape[1] - len(example.speakers)
    return np.array([total - right, total + 1e-9, surplus, abs(surplus)])


def _cost(results: Floats) -> Floats:
    wrong, total, _, miscount = results.T
    return np.asarray(wrong / total + MISCOUNT * miscount)
