"""The adapter with which Parakeet follows one speaker, as nodes of its encoder's graph.

README.md, beside this file, is its model card.
"""

from pathlib import Path

import numpy as np

from kaldi_stage.types import Floats
from sat.models.graphs import Graph, Weights

WEIGHTS = Path(__file__).parent / "weights.safetensors"


class Adapter:
    """`classes` names a [frames, 4] input. With no rows, the adapter computes and adds nothing."""

    def __init__(self, g: Graph, classes: str, frames: str) -> None:
        self._g, self._classes, self._weights = g, classes, Weights(WEIGHTS)
        self._rows = g.Shape(classes, end=1)
        self._padding = g.Concat([0, 0], g.Sub(frames, self._rows), [0], axis=0)
        alone = g.Transpose(g.Slice(classes, [1], [3], [1]))  # [2, frames]: the target, the others
        self._averaging = g.Div(alone, g.Add(g.ReduceSum(alone, [1]), np.float32(1)))

    def adapt(self, x: str, layer: int) -> tuple[str, list[str]]:
        """A layer's new input, and what to add to its queries, its keys and its values."""
        g = self._g

        def tensor(name: str) -> Floats:
            return self._weights[name][layer]

        def matrix(name: str) -> Floats:
            return tensor(name) * tensor(f"{name}_step")

        def by_class(name: str, scale: Floats | float = 1) -> str:
            return str(g.MatMul(self._classes, tensor(f"class_{name}") * scale))

        deviation, up = tensor("deviation"), matrix("up")
        centred = g.Sub(g.Slice(x, [0], self._rows), tensor("mean"))
        down = g.MatMul(centred, matrix("down") / deviation[:, None])
        hidden = g.silu(g.Add(down, by_class("hidden")))
        voices = g.Reshape(g.MatMul(self._averaging, hidden), [1, -1])
        gate = g.Sigmoid(g.Add(g.MatMul(voices, matrix("gate")), by_class("gate")))
        gated = g.Mul(hidden, g.Mul(gate, np.float32(2)))
        for_input, for_attention = (
            g.Slice(gated, [start], [stop], [1])
            for start, stop in ((0, len(up)), (len(up), tensor("down").shape[1]))
        )
        change = g.Sum(
            g.MatMul(for_input, up * deviation),
            g.Mul(centred, by_class("scale")),
            by_class("shift", deviation),
        )
        parts = np.split(matrix("attention") * tensor("attention_size"), 3, axis=1)
        extras = [g.Pad(g.MatMul(for_attention, part), self._padding) for part in parts]
        return g.Add(x, g.Pad(change, self._padding)), extras
