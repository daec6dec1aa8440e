"""Building an ONNX graph whose weights go to disk as they come, so that few are in memory."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors import safe_open

from kaldi_stage.types import Floats

OPSET, IR_VERSION = 18, 9
ONNXRUNTIME = "com.microsoft"  # the domain of its own operators
PAGE = 1 << 16  # bytes; a weight that starts on one can be mapped on any system
# AVX2 adds pairs of byte products in 16 bits, which larger weights would overflow.
LARGEST_WEIGHT = 64
SILU_FLOOR = 0.279  # SiLU gives nothing below minus this.

Value = str | np.ndarray[Any, Any] | np.generic | list[int]  # a node's output, or a constant


class Weights:
    """The tensors under one prefix. The file is mapped anew for each, so its pages aren't held."""

    def __init__(self, path: Path, prefix: str = "") -> None:
        self._path, self._prefix = path, prefix

    def __truediv__(self, name: str) -> "Weights":
        return Weights(self._path, f"{self._prefix}{name}.")

    def __getitem__(self, name: str) -> Floats:
        with safe_open(self._path, framework="numpy") as file:
            return np.asarray(file.get_tensor(self._prefix + name))

    @property
    def affine(self) -> tuple[Floats, Floats]:
        return self["weight"], self["bias"]


class Graph:
    """`graph.Add(x, y)` adds that operator and gives the name of its output."""

    def __init__(self, weights: IO[bytes], quantised: bool) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._weights, self._quantised = weights, quantised
        self._names = (f"v{number}" for number in count())
        self._bytes: dict[str, tuple[str, Value, str]] = {}

    def __getattr__(self, operator: str) -> Any:
        def add(*inputs: Value, outputs: int = 1, **attributes: Any) -> Any:
            names = [next(self._names) for _ in range(outputs)]
            known = [value if isinstance(value, str) else self._constant(value) for value in inputs]
            self.nodes.append(helper.make_node(operator, known, names, **attributes))
            return names if outputs > 1 else names[0]

        return add

    def silu(self, x: str) -> str:
        return str(self.QuickGelu(x, alpha=1.0, domain=ONNXRUNTIME))

    def linear(
        self, x: str, weight: Floats, bias: Floats | None = None, after_silu: bool = False
    ) -> str:
        """[rows, in] by `weight`, [out, in]. In int8, each row and output has its own scale."""
        if self._quantised:
            if x not in self._bytes:
                self._bytes[x] = self._to_bytes(x, after_silu)
            data, zero, row_scales = self._bytes[x]
            scales = np.abs(weight).max(axis=1).clip(min=1e-12) / LARGEST_WEIGHT
            whole = np.rint(weight / scales[:, None]).astype(np.int8).T
            product = self.MatMulIntegerToFloat(
                data, whole, np.float32(1), scales, zero, domain=ONNXRUNTIME
            )
            y = self.Mul(product, row_scales)
        else:
            y = self.MatMul(x, weight.T)
        return str(y if bias is None else self.Add(y, bias))

    def _to_bytes(self, x: str, after_silu: bool) -> tuple[str, Value, str]:
        """The rows in uint8, the value that stands for zero, and [rows, 1] scales."""
        zero = 16 if after_silu else 128  # SiLU's outputs need little room below zero.
        top = self.ReduceMax(x if after_silu else self.Abs(x), [1], keepdims=0)
        least = np.float32(SILU_FLOOR / zero if after_silu else 1e-12)
        scales = self.Max(self.Div(top, np.float32(255 - zero)), least)
        zeros = self.Expand(np.uint8(zero), self.Shape(scales))
        data = self.QuantizeLinear(x, scales, zeros, axis=0)
        return data, np.uint8(zero), self.Unsqueeze(scales, [1])

    def _constant(self, value: Value) -> str:
        array, name = (
            np.asarray(value, np.int64 if isinstance(value, list) else None),
            next(self._names),
        )
        if array.nbytes < PAGE:
            self.constants.append(numpy_helper.from_array(array, name))
            return name
        offset = self._weights.seek(-self._weights.tell() % PAGE, 1)
        self._weights.write(np.ascontiguousarray(array).data)
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = onnx.TensorProto(name=name, dims=array.shape, data_type=kind)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        place = {
            "location": Path(self._weights.name).name,
            "offset": offset,
            "length": array.nbytes,
        }
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self.constants.append(tensor)
        return name


@contextmanager
def building(
    path: Path, inputs: Mapping[str, Sequence[int | str]], quantised: bool
) -> Iterator[tuple[Graph, list[str]]]:
    """A graph to fill, and the list for its outputs. `inputs` gives each float input's shape."""
    outputs: list[str] = []
    with path.with_suffix(".weights").open("wb") as weights:
        yield (graph := Graph(weights, quantised)), outputs

    def floats(name: str, shape: Sequence[int | str] | None = None) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    ends = [floats(*pair) for pair in inputs.items()], [floats(name) for name in outputs]
    body = helper.make_graph(graph.nodes, path.stem, *ends, graph.constants)
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(ONNXRUNTIME, 1)]
    model = helper.make_model(body, opset_imports=opsets, ir_version=IR_VERSION)
    path.write_bytes(model.SerializeToString())
