"""Parakeet's converted networks, loaded once for any number of threads."""

from pathlib import Path

import numpy as np

from kaldi_stage.network import open_session
from kaldi_stage.types import Floats
from sat.models.parakeet_shapes import STATE_WIDTH

BLANK = 8192  # The last token. The joint's further outputs are durations of 0 to 4 frames.
START = np.zeros(4 * STATE_WIDTH, np.float32)  # the predictor's state before any token
NO_CLASSES = np.zeros((0, 4), np.float32)  # These leave the adapter off.


class Networks:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self._encoder = open_session(folder / "encoder.onnx", device)
        # These two take a step at a time, for which a GPU is no help.
        self._predictor = open_session(folder / "predictor.onnx")
        self._joint = open_session(folder / "joint.onnx")
        self._embeddings = np.load(folder / "embeddings.npy", allow_pickle=False)

    def encode(self, mel: Floats, classes: Floats = NO_CLASSES) -> Floats:
        """[steps, MEL_BINS] to [frames, STATE_WIDTH]. `classes` are the adapter's input."""
        return self._encoder.run(None, {"mel": mel, "classes": classes})[0]

    def predict(self, tokens: list[int], states: Floats) -> tuple[Floats, Floats]:
        """For each row, what the text so far leads one to expect, and the state after it."""
        inputs = {"embedding": self._embeddings[tokens], "state": states}
        predictions, states = self._predictor.run(None, inputs)
        return predictions, states

    def join(self, frame: Floats, predictions: Floats) -> tuple[Floats, Floats]:
        """[rows, tokens] log-probabilities, and [rows, durations] scores."""
        scores = self._joint.run(None, {"summed": frame + predictions})[0]
        tokens = scores[:, : BLANK + 1]
        tokens = tokens - tokens.max(axis=1, keepdims=True)
        return tokens - np.log(np.exp(tokens).sum(axis=1, keepdims=True)), scores[:, BLANK + 1 :]
