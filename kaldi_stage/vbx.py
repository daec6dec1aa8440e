"""VBx's speaker model (Landini et al. 2022), for vectors in the PLDA's diagonal space."""

import numpy as np

from kaldi_stage.types import Floats


def log_likelihoods(x: Floats, psi: Floats, shares: Floats, ratio: float = 1.0) -> Floats:
    """Fit each speaker to its `shares` [n, speakers] of `x` [n, dim], then score every vector.

    `ratio` is Fa / Fb. The result, [n, speakers], omits Fa and what all speakers have in common.
    """
    rho = x * np.sqrt(psi)  # eq. 18
    variance = 1 / (1 + ratio * shares.sum(axis=0)[:, None] * psi)  # eq. 17
    alpha = ratio * variance * (shares.T @ rho)  # eq. 16
    return rho @ alpha.T - (variance + alpha**2) @ psi / 2  # eq. 23
