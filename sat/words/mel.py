"""The mel filters that both recognisers' spectrograms use."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from kaldi_stage.types import RATE


@cache
def mel_filters(bins: int, fft_size: int) -> csr_array:
    """Unit-area triangles on Slaney's scale: linear up to 1 kHz (15 mel), logarithmic above.

    Sparse, to keep clear of BLAS: its sums vary with its thread count, and int8 magnifies that.
    """
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / log_step, bins + 2)
    hertz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    grid = np.fft.rfftfreq(fft_size, 1 / RATE)
    corners = sliding_window_view(hertz, 3)
    rows = [np.interp(grid, c, [0, 2 / (c[2] - c[0]), 0]) for c in corners]
    return csr_array(np.array(rows, np.float32))
