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
from sat.models.graphs import ONNXRUNTIME, Graph, building

Tensors = Mapping[str, NDArray[Any]]
ROTATION = (hadamard(16) / 4).astype(np.float32)  # orthonormal


def convert_encoder(config: Mapping[str, Any], tensors: Tensors, folder: Path) -> None:
    """Write `stem.onnx`, then `0.onnx` up to the number of layers. `0` has no attention."""
    width, heads = config["d_model"], config["encoder_attention_heads"]
    layers, size = config["encoder_layers"], width // heads
    folder.mkdir()
    mel = {"mel": [config["num_mel_bins"], "steps"]}
    with building(folder / "stem.onnx", mel, quantised=True) as (g, outputs):
        outputs.append(_stem(g, "mel", tensors))
    attention: dict[str, list[int | str]] = {
        "query": [heads, "block", size],
        "key": [heads, size + 1, "frames"],
        "value": [heads, "frames", size],
    }
    for done in range(layers + 1):
        inputs = {"x": ["block", width], **(attention if done else {})}
        with building(folder / f"{done}.onnx", inputs, quantised=True) as (g, outputs):
            x = _layer(g, tensors, f"encoder.layers.{done - 1}", heads) if done else g.Identity("x")
            if done < layers:
                outputs += [x, *_project(g, x, tensors, f"encoder.layers.{done}", heads)]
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


def _project(g: Graph, x: str, tensors: Tensors, layer: str, heads: int) -> list[str]:
    """The layer's queries, keys and values, by head."""
    normal = g.LayerNormalization(x, *_affine(tensors, f"{layer}.self_attn_layer_norm"))
    rotated, parts = _rotate(g, normal), []
    for name, order in (("q", [1, 0, 2]), ("k", [1, 2, 0]), ("v", [1, 0, 2])):
        weight, bias = _affine(tensors, f"{layer}.self_attn.{name}_proj")
        scale = (len(weight) // heads) ** -0.5 if name == "q" else 1
        rows = g.linear(rotated, _rotated(weight) * scale, bias * scale)
        parts.append(g.Transpose(g.Reshape(rows, [0, heads, -1]), perm=order))
    return parts


def _layer(g: Graph, tensors: Tensors, layer: str, heads: int) -> str:
    """Attention, then the feed-forward network.

    The keys have one more element than the queries, which is added to their scores. Heads go one
    at a time, so that their scores stay in the processor's cache.
    """
    query = g.Pad("query", [0, 0, 0, 0, 0, 1], np.float32(1))
    split = (g.Split(each, num_outputs=heads, outputs=heads) for each in (query, "key", "value"))
    attended = [g.MatMul(g.Softmax(g.MatMul(q, k)), v) for q, k, v in zip(*split, strict=True)]
    rows = g.Squeeze(g.Concat(*attended, axis=2), [0])
    x = g.Add("x", g.linear(rows, *_affine(tensors, f"{layer}.self_attn.out_proj")))
    normal = g.LayerNormalization(x, *_affine(tensors, f"{layer}.final_layer_norm"))
    weight, bias = _affine(tensors, f"{layer}.fc1")
    wide = g.BiasGelu(g.linear(_rotate(g, normal), _rotated(weight)), bias, domain=ONNXRUNTIME)
    weight, bias = _affine(tensors, f"{layer}.fc2")
    return str(g.Add(x, g.linear(_rotate(g, wide), _rotated(weight), bias)))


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
