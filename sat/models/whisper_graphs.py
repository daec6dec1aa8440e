"""Whisper's encoder as int8 ONNX, which is faster on a CPU than CTranslate2's.

There is one graph for each layer. It takes any block of the frames, with all frames' keys and
values, and returns that block's inputs to the next layer. So threads can share one window.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import hadamard

from kaldi_stage.types import Floats
from sat.models import pruning
from sat.models.graphs import ONNXRUNTIME, Graph, building

Tensors = Mapping[str, NDArray[Any]]
ROTATION = (hadamard(16) / 4).astype(np.float32)  # orthonormal


def convert_encoder(config: Mapping[str, Any], tensors: Tensors, folder: Path) -> None:
    """Write `stem.onnx`, then `0.onnx` up to the number of layers. `0` has no attention."""
    width, heads = config["d_model"], config["encoder_attention_heads"]
    layers = [f"encoder.layers.{layer}" for layer in range(config["encoder_layers"])]
    folder.mkdir()
    mel = {"mel": [config["num_mel_bins"], "steps"]}
    with building(folder / "stem.onnx", mel, quantised=True) as (g, outputs):
        outputs.append(_stem(g, "mel", tensors))
    ranks: list[int] = []
    for done in range(len(layers) + 1):
        inputs: dict[str, list[int | str]] = {"x": ["block", width], "log_count": ["block", 1]}
        if done:
            inputs["query"] = ["block", sum(ranks)]
            inputs |= {"key": [sum(ranks), "frames"], "value": [width, "frames"]}
        with building(folder / f"{done}.onnx", inputs, quantised=True) as (g, outputs):
            x = g.Identity("x")
            if done:
                x = _attend(g, x, tensors, layers[done - 1], ranks)
                x = _feed_forward(g, x, tensors, layers[done - 1])
            if done < len(layers):
                projected, ranks = _project(g, x, tensors, layers[done], heads)
                outputs += [x, *projected]
            else:
                outputs.append(g.LayerNormalization(x, *_affine(tensors, "encoder.layer_norm")))


def _stem(g: Graph, mel: str, tensors: Tensors) -> str:
    """[mel bins, steps] to [steps / 2, width], with the positions added."""
    x = g.Unsqueeze(mel, [0])
    for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        x = g.Conv(x, *_affine(tensors, name), strides=[stride], pads=[1, 1])
        x = g.Gelu(x, domain=ONNXRUNTIME)
    x = g.Transpose(g.Squeeze(x, [0]))
    positions = tensors["encoder.embed_positions.weight"].astype(np.float32)
    return str(g.Add(x, g.Slice(positions, [0], g.Shape(x, end=1))))


def _project(
    g: Graph, x: str, tensors: Tensors, layer: str, heads: int
) -> tuple[list[str], list[int]]:
    """The layer's queries, keys and values, and how many elements each head's queries have.

    A query's last element is 1, and a key's is the log of the count of frames that it stands for.
    """
    norm = _affine(tensors, f"{layer}.self_attn_layer_norm")
    query, key, value = (_affine(tensors, f"{layer}.self_attn.{name}_proj") for name in "qkv")
    scale = (len(query[0]) // heads) ** -0.5
    queries, keys, ranks = [], [], []
    for head in np.split(np.arange(len(query[0])), heads):
        own_query, own_key = (query[0][head] * scale, query[1][head] * scale), key[0][head]
        key_rows = pruning.folded(own_key, 0, *norm)
        key_rows[:, -1] = 0  # It adds the same to all of a query's scores.
        to_query, to_key = pruning.narrowed_head(pruning.folded(*own_query, *norm), key_rows)
        queries += [to_query @ np.column_stack(own_query), np.r_[0 * norm[0], np.float32(1)]]
        keys += [to_key @ own_key, 0 * norm[0]]
        ranks.append(len(to_query) + 1)
    rotated, query_rows = _rotate(g, g.LayerNormalization(x, *norm)), np.vstack(queries)
    is_last = np.isin(np.arange(sum(ranks)), np.cumsum(ranks) - 1).astype(np.float32)
    counted = g.Add(g.linear(rotated, _rotated(np.vstack(keys))), g.Mul("log_count", is_last))
    return [
        g.linear(rotated, _rotated(query_rows[:, :-1]), query_rows[:, -1]),
        g.Transpose(counted),
        g.Transpose(g.linear(rotated, _rotated(value[0]), value[1])),
    ], ranks


def _attend(g: Graph, x: str, tensors: Tensors, layer: str, ranks: list[int]) -> str:
    """Heads go one at a time, so that their scores stay in the processor's cache."""
    heads = len(ranks)
    queries = g.Split("query", ranks, axis=1, outputs=heads)
    keys = g.Split("key", ranks, outputs=heads)
    values = g.Split("value", num_outputs=heads, outputs=heads)
    attended = [
        g.FusedMatMul(g.Softmax(g.MatMul(query, key)), value, transB=1, domain=ONNXRUNTIME)
        for query, key, value in zip(queries, keys, values, strict=True)
    ]
    rows = g.Concat(*attended, axis=1)
    return str(g.Add(x, g.linear(rows, *_affine(tensors, f"{layer}.self_attn.out_proj"))))


def _feed_forward(g: Graph, x: str, tensors: Tensors, layer: str) -> str:
    """Neurons that copy one another are merged.

    Their outputs are too small for int8, though together they matter, so they stay in float32.
    """
    norm = _affine(tensors, f"{layer}.final_layer_norm")
    (first, bias), (second, last_bias) = (_affine(tensors, f"{layer}.fc{n}") for n in (1, 2))
    normal = g.LayerNormalization(x, *norm)
    copies, groups = pruning.copied_neurons(pruning.folded(first, bias, *norm), len(ROTATION))
    if len(copies):
        means = groups / groups.sum(axis=0)
        merged = g.MatMul(normal, first[copies].T @ means)
        merged = g.BiasGelu(merged, bias[copies] @ means, domain=ONNXRUNTIME)
        x = g.Add(x, g.MatMul(merged, groups.T @ second[:, copies].T))
    rest = np.delete(np.arange(len(first)), copies)
    wide = g.linear(_rotate(g, normal), _rotated(first[rest]))
    wide = g.BiasGelu(wide, bias[rest], domain=ONNXRUNTIME)
    return str(g.Add(x, g.linear(_rotate(g, wide), _rotated(second[:, rest]), last_bias)))


def _rotate(g: Graph, x: str) -> str:
    """Spread each channel over its neighbours, so that a few huge ones don't use up int8's range.

    Rotating the weights alike leaves the product the same, as in QuaRot (Ashkboos et al. 2024).
    """
    return str(g.Reshape(g.MatMul(g.Reshape(x, [-1, len(ROTATION)]), ROTATION), g.Shape(x)))


def _rotated(weight: Floats) -> Floats:
    return (weight.reshape(-1, len(ROTATION)) @ ROTATION).reshape(weight.shape)


def _affine(tensors: Tensors, name: str) -> tuple[Floats, Floats]:
    """A weight and its bias. Keys have no bias, so theirs is zero."""
    weight = tensors[f"{name}.weight"].astype(np.float32)
    return weight, tensors.get(f"{name}.bias", np.zeros(len(weight))).astype(np.float32)
