"""Which hypothesis speaker stands for which reference speaker."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from metrics.alignment import number

Ref = TypeVar("Ref", bound=Hashable)
Hyp = TypeVar("Hyp", bound=Hashable)


def best_map(ref: Sequence[Ref], hyp: Sequence[Hyp]) -> dict[Hyp, Ref]:
    """The one-to-one map of hypothesis labels under which most of the paired labels agree.

    A label that agrees with its partner nowhere is left out.
    """
    ref_names, hyp_names = list(dict.fromkeys(ref)), list(dict.fromkeys(hyp))
    together = np.zeros((len(ref_names), len(hyp_names)), dtype=np.int32)
    np.add.at(together, (*number(ref), *number(hyp)), 1)
    chosen = zip(*linear_sum_assignment(together, maximize=True), strict=True)
    return {hyp_names[h]: ref_names[r] for r, h in chosen if together[r, h]}
