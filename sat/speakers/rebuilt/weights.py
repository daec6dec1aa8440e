"""Read the weights out of an exported ONNX graph."""

from collections.abc import Iterator

import onnx
from onnx import numpy_helper

from kaldi_stage.types import Floats


def weights_of(graph: onnx.GraphProto, operator: str) -> Iterator[list[Floats]]:
    """The constant inputs of each node of this kind, in the order in which the nodes run."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Constant":
            constants[node.output[0]] = node.attribute[0].t
        elif node.op_type == operator:
            yield [numpy_helper.to_array(constants[i]) for i in node.input if i in constants]
