"""Write an ONNX graph as a run of calls, and read the weights out of one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from kaldi_stage.types import Floats

ORT = "com.microsoft"  # onnxruntime's own operators


class Graph:
    """`graph("Add", x, array)` adds a node, and returns the name of its output."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant{len(self._constants)}"
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def save(self, path: Path, shape: list[int | str], output: str) -> None:
        """With one input of this shape, which the nodes call "x"."""
        ends = [
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, dims)]
            for name, dims in (("x", shape), (output, None))
        ]
        graph = helper.make_graph(self._nodes, path.stem, ends[0], ends[1], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(ORT, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)


def weights_of(graph: onnx.GraphProto, operator: str) -> Iterator[list[Floats]]:
    """The constant inputs of each node of this kind, in the order in which the nodes run."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Constant":
            constants[node.output[0]] = node.attribute[0].t
        elif node.op_type == operator:
            yield [numpy_helper.to_array(constants[i]) for i in node.input if i in constants]
