"""A Kaldi x-vector network, run with numpy."""

import re
from pathlib import Path

import numpy as np

from kaldi_stage.embedding import SHORTEST, probe
from kaldi_stage.kaldi.mfcc import mfcc, read_mfcc_options, sliding_cmn
from kaldi_stage.kaldi.nnet3 import read_layers
from kaldi_stage.kaldi.stream import reading
from kaldi_stage.types import RATE, Floats, ModelError


class Extractor:
    """A SpeakerNetwork. Its x-vectors keep their length, which Kaldi's `mean.vec` expects."""

    def __init__(self, network: Path, config: Path) -> None:
        """`extract.config` and `min_chunk_size` are read if they lie beside the network."""
        extract, chunk = network.with_name("extract.config"), network.with_name("min_chunk_size")
        self.files = {"final.raw": network, "mfcc.conf": config}  # what a copy needs
        self.files |= {path.name: path for path in (extract, chunk) if path.is_file()}
        with reading(extract, "an nnet3 config"):
            nodes = re.findall(r"input=(\S+)", extract.read_text()) if extract.is_file() else []
        with reading(chunk, "a number of frames"):
            self._fewest = int(chunk.read_text()) if chunk.is_file() else 25
        self._layers = read_layers(network, *nodes[-1:])
        self._options = read_mfcc_options(config)
        try:
            self.fingerprint = self(probe())
        except ValueError:
            cause = f"its {self._options.num_ceps} cepstra are not the input of {network}"
            raise ModelError(f"{config}: {cause}") from None

    def __call__(self, samples: Floats) -> Floats:
        from scipy.signal import resample_poly  # Slow to import, and most runs never get here.

        samples = np.resize(samples, max(len(samples), SHORTEST))
        samples = resample_poly(samples, self._options.sample_frequency, RATE)
        x = sliding_cmn(mfcc(samples, self._options))
        missing = max(0, self._fewest - len(x))
        x = np.pad(x, ((missing // 2, missing - missing // 2), (0, 0)), "edge")
        for layer in self._layers:
            x = layer(x)
        return x[0]
