"""CAM++ (Wang et al. 2023) with time first, in a third of the nodes. Its x-vectors are the same.

The exported graph works out each layer's context mask for every frame, though it only changes
once a segment. Weights stay in float32: int8 moves an x-vector to a cosine of 0.99 from its own.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx

from kaldi_stage.embedding import BINS
from kaldi_stage.types import Floats
from sat.models.graphs import Graph, building
from sat.speakers.rebuilt.weights import weights_of

BLOCKS = ((12, 1), (24, 2), (16, 2))  # layers and dilation
SEGMENT = 100  # frames of 20 ms that share a context
EPSILON = 1e-5  # the batch norms'
ZERO, ONE = np.int64(0), np.int64(1)

Weights = Iterator[list[Floats]]


def rebuild(source: Path, target: Path) -> None:
    with building(target, {"x": [1, "frames", BINS]}, quantised=False) as (g, outputs):
        outputs.append(_network(g, onnx.load(source).graph))


def _network(g: Graph, exported: onnx.GraphProto) -> str:
    convs, norms = weights_of(exported, "Conv"), weights_of(exported, "BatchNormalization")
    x = _front(g, convs)  # [frames, 128]
    frames = g.Gather(g.Shape(x), ZERO)
    time = g.Range(ZERO, frames, ONE)
    segment = g.Div(time, np.int64(SEGMENT))
    pooling = _pooling(g, segment)
    for layers, dilation in BLOCKS:
        taps = g.Add(g.Unsqueeze(time, [1]), np.arange(3) * dilation)
        for _ in range(layers):
            hidden = g.Relu(_normed_linear(g, x, next(norms), *next(convs)))
            local = _convolve(g, hidden, next(convs)[0], taps, dilation)
            mask = g.Gather(_mask(g, g.MatMul(pooling, hidden), convs), segment)
            x = g.Concat(x, g.Mul(local, mask), axis=1)
        x = _normed_linear(g, x, next(norms), *next(convs))
    statistics = _statistics(g, g.Relu(x), frames)
    (kernel,), (gain, shift) = next(convs), _affine(*next(norms))
    return g.Gemm(statistics, kernel[..., 0].T * gain, shift)


def _front(g: Graph, convs: Weights) -> str:
    """The 2-D residual layers and the first time-delay layer, which halves the frame rate."""

    def conv(x: str, stride: int = 1) -> str:
        kernel, bias = next(convs)
        return g.Conv(x, kernel, bias, strides=[stride, 1], pads=[kernel.shape[-1] // 2] * 4)

    x = g.Relu(conv(g.Unsqueeze(g.Transpose("x", perm=[0, 2, 1]), [1])))
    for stride in (2, 1, 2, 1):
        inner = conv(g.Relu(conv(x, stride)))
        x = g.Relu(g.Add(inner, conv(x, stride) if stride > 1 else x))
    x = g.Relu(conv(x, 2))  # [1, channels, bands, frames]
    kernel, bias = next(convs)
    kernel = kernel.reshape(len(kernel), -1, BINS // 8, kernel.shape[-1])
    x = g.Relu(g.Conv(x, kernel, bias, strides=[1, 2], pads=[0, 2, 0, 2]))
    return g.Transpose(g.Squeeze(x, [0, 2]))


def _pooling(g: Graph, segment: str) -> str:
    """[segments, frames]: takes frames to their segment's mean plus the mean of them all."""
    segments = g.Range(ZERO, g.Add(g.ReduceMax(segment, keepdims=0), ONE), ONE)
    member = g.Cast(g.Equal(g.Unsqueeze(segments, [1]), segment), to=onnx.TensorProto.FLOAT)
    own = g.Div(member, g.ReduceSum(member, [1]))
    return g.Add(own, g.Reciprocal(g.ReduceSum(member)))


def _normed_linear(
    g: Graph, x: str, norm: list[Floats], kernel: Floats, bias: Floats | float = 0.0
) -> str:
    """Batch norm, ReLU and a linear layer: relu(a x + b) is |a| max(±x, -b / |a|) + b."""
    gain, shift = _affine(*norm)
    size, matrix = np.maximum(np.abs(gain), 1e-12), kernel[..., 0].T
    x = g.Max(g.Mul(x, np.sign(gain)) if gain.min() < 0 else x, -shift / size)
    return g.Gemm(x, matrix * size[:, None], shift @ matrix + bias)


def _affine(gain: Floats, shift: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    gain = gain / np.sqrt(variance + EPSILON)
    return gain, shift - mean * gain


def _convolve(g: Graph, x: str, kernel: Floats, taps: str, dilation: int) -> str:
    rows = g.Flatten(g.Gather(g.Pad(x, [dilation, 0, dilation, 0]), taps))
    return g.MatMul(rows, kernel.T.reshape(-1, len(kernel)))


def _mask(g: Graph, context: str, convs: Weights) -> str:
    for activation in ("Relu", "Sigmoid"):
        kernel, bias = next(convs)
        context = getattr(g, activation)(g.Gemm(context, kernel[..., 0].T, bias))
    return context


def _statistics(g: Graph, x: str, frames: str) -> str:
    """[1, 2 × channels]: the mean and the unbiased deviation over time."""
    mean = g.ReduceMean(x, [0])
    squares = g.ReduceSumSquare(g.Sub(x, mean), [0])
    deviation = g.Sqrt(g.Div(squares, g.Cast(g.Sub(frames, ONE), to=onnx.TensorProto.FLOAT)))
    return g.Concat(mean, deviation, axis=1)
