"""BERT with a classifier of tokens as an int8 ONNX graph, from safetensors and with no torch."""

from pathlib import Path

import numpy as np

from sat import progress
from sat.models.graphs import ONNXRUNTIME, Graph, Weights, building

LAYERS, WIDTH, HEADS = 12, 768, 12


def convert(safetensors: Path, folder: Path) -> None:
    weights = Weights(safetensors)
    tables = weights / "bert.embeddings"
    np.save(folder / "words.npy", tables["word_embeddings.weight"].astype(np.float16))
    first_segment = tables["token_type_embeddings.weight"][0]
    np.save(folder / "positions.npy", tables["position_embeddings.weight"] + first_segment)
    inputs: dict[str, list[int | str]] = {"embedded": ["tokens", WIDTH], "mask": ["tokens"] * 2}
    with building(folder / "tagger.onnx", inputs, quantised=True) as (g, outputs):
        x = _normalise(g, "embedded", tables)
        for layer in progress.track(range(LAYERS), "Converting the tagger"):
            x = _layer(g, x, weights / f"bert.encoder.layer.{layer}")
        weight, bias = (weights / "classifier").affine
        outputs.append(g.Softmax(g.Add(g.MatMul(x, weight.T), bias), axis=-1))


def _layer(g: Graph, x: str, weights: Weights) -> str:
    """One of BERT's encoder layers (Devlin et al. 2019), on [tokens, WIDTH]."""

    def heads(name: str, *order: int) -> str:
        rows = g.linear(x, *(weights / f"attention.self.{name}").affine)
        return str(g.Transpose(g.Reshape(rows, [-1, HEADS, WIDTH // HEADS]), perm=order))

    def added(x: str, y: str, own: Weights) -> str:
        return _normalise(g, g.Add(x, g.linear(y, *(own / "dense").affine)), own)

    scores = g.MatMul(heads("query", 1, 0, 2), heads("key", 1, 2, 0))
    scores = g.Add(g.Mul(scores, np.float32((WIDTH // HEADS) ** -0.5)), "mask")
    attended = g.MatMul(g.Softmax(scores, axis=-1), heads("value", 1, 0, 2))
    rows = g.Reshape(g.Transpose(attended, perm=[1, 0, 2]), [-1, WIDTH])
    x = added(x, rows, weights / "attention.output")
    hidden = g.Gelu(g.linear(x, *(weights / "intermediate.dense").affine), domain=ONNXRUNTIME)
    return added(x, hidden, weights / "output")


def _normalise(g: Graph, x: str, weights: Weights) -> str:
    return str(g.LayerNormalization(x, *(weights / "LayerNorm").affine, epsilon=1e-12))
