"""Parakeet's three networks as ONNX, from NVIDIA's safetensors and with no torch.

The encoder is a FastConformer (Rekesh et al. 2023). The predictor and the joint make up a
token-and-duration transducer (Xu et al. 2023). Frames are rows throughout: [frames, width].
"""

from pathlib import Path

import numpy as np

from kaldi_stage.types import Floats
from sat import progress
from sat.models.adapter import Adapter
from sat.models.graphs import ONNXRUNTIME, Graph, Weights, building
from sat.models.parakeet_shapes import LONGEST_FRAMES, MEL_BINS, STATE_WIDTH

LAYERS, WIDTH, HEADS = 24, 1024, 8
HEAD_WIDTH = WIDTH // HEADS
EPSILON = 1e-5  # of every normalisation
END = np.iinfo(np.int64).max  # of a slice


def convert(safetensors: Path, folder: Path, quantised: bool) -> None:
    weights = Weights(safetensors)
    heard = {"mel": ("steps", MEL_BINS), "classes": ("adapted", 4)}
    with building(folder / "encoder.onnx", heard, quantised) as (g, outputs):
        x = _subsample(g, "mel", weights / "encoder.subsampling")
        frames = g.Shape(x, end=1)
        adapter = Adapter(g, "classes", frames)
        for layer in progress.track(range(LAYERS), "Converting Parakeet"):
            x, extras = adapter.adapt(x, layer)
            x = _conformer(g, x, extras, frames, weights / f"encoder.layers.{layer}")
        outputs.append(g.linear(x, *(weights / "encoder_projector").affine))

    rows = "rows", STATE_WIDTH
    inputs = {"embedding": rows, "state": ("rows", 4 * STATE_WIDTH)}
    with building(folder / "predictor.onnx", inputs, quantised) as (g, outputs):
        outputs += _predict(g, "embedding", "state", weights / "decoder")
    np.save(folder / "embeddings.npy", weights["decoder.embedding.weight"])

    with building(folder / "joint.onnx", {"summed": rows}, quantised) as (g, outputs):
        outputs.append(
            g.linear(g.Relu("summed"), *(weights / "joint.head").affine, after_silu=True)
        )


def _subsample(g: Graph, mel: str, weights: Weights) -> str:
    """Three strided convolutions: 10 ms steps to 80 ms frames."""
    halving = {"strides": [2, 2], "pads": [1] * 4}
    x = g.Relu(g.Conv(g.Unsqueeze(mel, [0, 1]), *(weights / "layers.0").affine, **halving))
    for layer in (2, 5):
        kernels, bias = (weights / f"layers.{layer}").affine
        x = g.Conv(x, kernels, bias, group=len(kernels), **halving)
        x = g.Relu(g.Conv(x, *(weights / f"layers.{layer + 1}").affine))
    x = g.Flatten(g.Transpose(x, perm=[0, 2, 1, 3]), axis=2)
    weight, bias = (weights / "linear").affine
    return str(g.Add(g.MatMul(x, weight.T), bias))  # Its inputs' range is too wide for bytes.


def _conformer(g: Graph, x: str, extras: list[str], frames: str, weights: Weights) -> str:
    def norm(name: str) -> str:
        return str(g.LayerNormalization(x, *(weights / f"norm_{name}").affine, epsilon=EPSILON))

    x = g.Add(x, _feed_forward(g, x, weights, "feed_forward1"))
    x = g.Add(x, _attend(g, norm("self_att"), extras, frames, weights / "self_attn"))
    x = g.Add(x, _convolve(g, norm("conv"), weights / "conv"))
    x = g.Add(x, _feed_forward(g, x, weights, "feed_forward2"))
    return norm("out")


def _feed_forward(g: Graph, x: str, weights: Weights, name: str) -> str:
    """A few inputs are huge and have tiny weights. Evening them out halves int8's error here."""
    first, second = (weights[f"{name}.linear{number}.weight"] for number in (1, 2))
    sizes = np.sqrt(np.square(first).mean(axis=0)).clip(min=1e-6)
    gain, bias = (weights / f"norm_{name}").affine
    even = g.LayerNormalization(x, gain * sizes, bias * sizes, epsilon=EPSILON)
    wide = g.silu(g.linear(even, first / sizes))
    return g.linear(wide, second / 2, after_silu=True)  # a half step


def _attend(g: Graph, x: str, extras: list[str], frames: str, weights: Weights) -> str:
    """Attention with relative positions (Dai et al. 2019, section 3.3).

    `extras` are the adapter's additions to the queries, the keys and the values.
    """

    def heads(rows: str, *order: int) -> str:
        return str(g.Transpose(g.Reshape(rows, [-1, HEADS, HEAD_WIDTH]), perm=order))

    scale = np.float32(HEAD_WIDTH**-0.5)
    query = g.Add(g.linear(x, weights["q_proj.weight"] * scale), g.Mul(extras[0], scale))
    query = heads(query, 1, 0, 2)
    key = heads(g.Add(g.linear(x, weights["k_proj.weight"]), extras[1]), 1, 2, 0)
    value = heads(g.Add(g.linear(x, weights["v_proj.weight"]), extras[2]), 1, 0, 2)
    by_content = g.MatMul(g.Add(query, weights["bias_u"][:, None] * scale), key)
    keys = _relative_keys(weights["relative_k_proj.weight"])
    by_distance = _by_distance(g, g.Add(query, weights["bias_v"][:, None] * scale), keys, frames)
    attended = g.MatMul(g.Softmax(g.Add(by_content, by_distance), axis=-1), value)
    rows = g.Reshape(g.Transpose(attended, perm=[1, 0, 2]), [-1, WIDTH])
    return g.linear(rows, weights["o_proj.weight"])


def _relative_keys(projection: Floats) -> Floats:
    """[HEADS, 2 * LONGEST_FRAMES, HEAD_WIDTH], for distances from LONGEST_FRAMES downwards."""
    distances = np.arange(LONGEST_FRAMES, -LONGEST_FRAMES, -1)
    angles = distances[:, None] / 10_000 ** (np.arange(0, WIDTH, 2) / WIDTH)
    waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, WIDTH)
    keys = (waves @ projection.T).astype(np.float32)
    return keys.reshape(-1, HEADS, HEAD_WIDTH).transpose(1, 0, 2)


def _by_distance(g: Graph, query: str, keys: Floats, frames: str) -> str:
    """[HEADS, frames, frames]. Rows that are read one shorter each slide along by a distance."""
    near = g.Slice(keys, g.Sub([LONGEST_FRAMES], frames), g.Add([LONGEST_FRAMES], frames), [1])
    scores = g.FusedMatMul(query, near, transB=1, domain=ONNXRUNTIME)  # [HEADS, frames, 2 * frames]
    slid = g.Slice(g.Reshape(scores, [HEADS, -1]), frames, [END], [1])
    return str(g.Slice(g.Reshape(slid, g.Concat([HEADS], frames, [-1], axis=0)), [0], frames, [2]))


def _convolve(g: Graph, x: str, weights: Weights) -> str:
    signal, gate = np.split(weights["pointwise_conv1.weight"][..., 0], 2)
    gated = g.Mul(g.linear(x, signal), g.Sigmoid(g.linear(x, gate)))
    norm = weights / "norm"  # A batch norm, which folds into the convolution before it.
    gain = norm["weight"] / np.sqrt(norm["running_var"] + np.float32(EPSILON))
    kernels = (weights["depthwise_conv.weight"] * gain[:, None, None])[:, :, None]
    # onnxruntime's fast depthwise kernel is for images, so the frames pass as one row of pixels.
    image = g.Transpose(g.Reshape(gated, [1, 1, -1, WIDTH]), perm=[0, 3, 1, 2])
    bias, reach = norm["bias"] - norm["running_mean"] * gain, kernels.shape[-1] // 2
    image = g.Conv(image, kernels, bias, group=WIDTH, pads=[0, reach] * 2)
    rows = g.Reshape(g.Transpose(image, perm=[0, 2, 3, 1]), [-1, WIDTH])
    return g.linear(g.silu(rows), weights["pointwise_conv2.weight"][..., 0], after_silu=True)


def _predict(g: Graph, x: str, state: str, weights: Weights) -> list[str]:
    """One step of two LSTM layers: the prediction, and each layer's new output and cell."""
    before, after, lstm = g.Split(state, axis=1, num_outputs=4, outputs=4), [], weights / "lstm"
    for layer in range(2):
        output, cell = before[2 * layer : 2 * layer + 2]
        parts = [
            g.linear(source, lstm[f"weight_{name}_l{layer}"], lstm[f"bias_{name}_l{layer}"])
            for source, name in ((x, "ih"), (output, "hh"))
        ]
        admit, keep, new, emit = g.Split(g.Add(*parts), axis=1, num_outputs=4, outputs=4)
        cell = g.Add(g.Mul(g.Sigmoid(keep), cell), g.Mul(g.Sigmoid(admit), g.Tanh(new)))
        x = g.Mul(g.Sigmoid(emit), g.Tanh(cell))
        after += [x, cell]
    return [g.linear(x, *(weights / "decoder_projector").affine), g.Concat(*after, axis=1)]
