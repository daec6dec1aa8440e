"""Write a checkpoint as an ONNX file, with its weights in half precision."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from safetensors.torch import load_file

from kaldi_stage.embedding import OWN_FEATURES
from kaldi_stage.xvector.network import BINS, XVectorNetwork


def export(checkpoint: Path, output: Path) -> None:
    network = XVectorNetwork().eval()
    saved = load_file(checkpoint)
    network.load_state_dict({name: saved[f"network.{name}"] for name in network.state_dict()})
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # The tracing exporter calls itself deprecated.
        torch.onnx.export(
            network,
            (torch.zeros(1, 100, BINS),),
            traced,
            input_names=["fbank"],
            output_names=["xvector"],
            dynamic_axes={"fbank": {0: "N", 1: "T"}, "xvector": {0: "N"}},
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    _halve(model.graph)
    onnx.helper.set_model_props(model, {OWN_FEATURES: "fbank with its mean"})
    partial = output.with_suffix(".partial")
    partial.write_bytes(model.SerializeToString())
    partial.replace(output)


def _halve(graph: onnx.GraphProto) -> None:
    """Store each matrix as float16, behind a cast that the runtime folds away on loading."""
    for weights in graph.initializer:
        if len(weights.dims) > 1 and weights.data_type == onnx.TensorProto.FLOAT:
            name, half = weights.name, onnx.numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
