"""pyannote's segmentation network with its LSTMs in int8 and its convolutions in two dimensions."""

from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper

from kaldi_stage.segmentation import WINDOW_SAMPLES
from kaldi_stage.types import Floats
from sat.models.graphs import LARGEST_WEIGHT, ONNXRUNTIME, Graph, building
from sat.speakers.rebuilt.weights import weights_of

STRIDE = 10  # samples between the outputs of the sinc filters
POOL = 3
LSTM = {"direction": "bidirectional", "hidden_size": 128}


def rebuild(source: Path, target: Path) -> None:
    with building(target, {"x": ["windows", 1, WINDOW_SAMPLES]}, quantised=False) as (g, outputs):
        outputs.append(_network(g, onnx.load(source).graph))


def _network(g: Graph, exported: onnx.GraphProto) -> str:
    norms = weights_of(exported, "InstanceNormalization")
    x = g.Unsqueeze(g.InstanceNormalization("x", *next(norms)), [2])
    x = g.Abs(g.Conv(x, _filters(exported)[:, None], strides=[1, STRIDE]))
    for conv in [None, *weights_of(exported, "Conv")]:
        if conv:
            x = g.Conv(x, conv[0][:, :, None], conv[1])
        x = g.MaxPool(x, kernel_shape=[1, POOL], strides=[1, POOL])
        x = g.LeakyRelu(g.InstanceNormalization(x, *next(norms)))
    x = g.Transpose(g.Squeeze(x, [2]), perm=[2, 0, 1])  # [frames, windows, channels]
    for index, weights in enumerate(weights_of(exported, "LSTM")):
        # The first one's input has no bound: one click would coarsen its whole batch in int8.
        x = _int8_lstm(g, x, *weights) if index else g.LSTM(x, *weights, **LSTM)
        x = g.Reshape(g.Transpose(x, perm=[0, 2, 1, 3]), [0, 0, -1])
    x = g.Transpose(x, perm=[1, 0, 2])
    layers = zip(weights_of(exported, "MatMul"), weights_of(exported, "Add"), strict=True)
    for index, ((matrix,), (bias,)) in enumerate(layers):
        x = g.Add(g.MatMul(g.LeakyRelu(x) if index else x, matrix), bias)
    return x


def _filters(exported: onnx.GraphProto) -> Floats:
    """[filters, 1, taps]. The exporter left their convolution inside a branch."""
    branches = [each.g for node in exported.node if node.op_type == "If" for each in node.attribute]
    name = next(n.input[1] for branch in branches for n in branch.node if n.op_type == "Conv")
    tensors = [tensor for graph in (exported, *branches) for tensor in graph.initializer]
    return numpy_helper.to_array(next(each for each in tensors if each.name == name))


def _int8_lstm(g: Graph, x: str, inputs: Floats, recurrent: Floats, bias: Floats) -> str:
    (w, w_scales), (r, r_scales) = _to_int8(inputs), _to_int8(recurrent)
    zeros = np.zeros(w_scales.shape, np.int8)
    unused = [""] * 4  # lengths, the two first states, and peepholes
    scales = w_scales, zeros, r_scales, zeros
    return g.DynamicQuantizeLSTM(x, w, r, bias, *unused, *scales, domain=ONNXRUNTIME, **LSTM)


def _to_int8(weights: Floats) -> tuple[NDArray[np.int8], Floats]:
    """[directions, outputs, inputs] to [directions, inputs, outputs], and each output's scale."""
    scales = np.abs(weights).max(axis=2) / LARGEST_WEIGHT
    return np.rint(weights.swapaxes(1, 2) / scales[:, None]).astype(np.int8), scales
