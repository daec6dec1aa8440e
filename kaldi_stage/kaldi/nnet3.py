"""Read an nnet3 x-vector network as a chain of array operations."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from kaldi_stage.kaldi.stream import Stream, reading
from kaldi_stage.types import Floats

Layer = Callable[[Floats], Floats]  # [frames, dim] to [frames or fewer, dim]

NODE = re.compile(r"^\s*(?:input|component|output)-node name=(\S+)(.*)$", re.MULTILINE)
COMPONENT = re.compile(rb"<ComponentName> (\S+) <(\w+)> ")
TAP = re.compile(r"Offset\(([\w.-]+),(-?\d+)\)|Round\(([\w.-]+),1\)|([\w.-]+)")
AFFINE = {"AffineComponent", "NaturalGradientAffineComponent", "FixedAffineComponent"}
# Extraction only gathers sums for the pooling that follows, and dropout is for training.
PASSIVE = {
    "StatisticsExtractionComponent",
    "DropoutComponent",
    "GeneralDropoutComponent",
    "NoOpComponent",
}


def read_layers(path: Path, output: str | None = None) -> list[Layer]:
    """The layers from the input to the node `output`: by default, the first after the pooling."""
    with reading(path, "an nnet3 x-vector network"):
        stream = Stream(path.read_bytes()).start_object()
        stream.expect("<Nnet3>")
        config = stream.data[stream.at : stream.data.find(b"<NumComponents>")].decode()
        nodes = dict(NODE.findall(config))
        components = {m[1].decode(): _Component(stream, m) for m in COMPONENT.finditer(stream.data)}
        if not stream.data.rstrip().endswith(b"</Nnet3>"):
            raise ValueError("it ends too soon")
        chain = _chain(nodes, output or "output", components)
        kinds = [component.kind for _, component in chain]
        if "StatisticsPoolingComponent" not in kinds:
            raise ValueError("no statistics pooling comes before its output")
        if not output:
            chain = chain[: kinds.index("StatisticsPoolingComponent") + 2]
        return [layer for offsets, c in chain for layer in (partial(_splice, offsets), c.layer())]


class _Component:
    """One component's stretch of the file. Fields are found by name, as versions add others."""

    def __init__(self, stream: Stream, header: re.Match[bytes]) -> None:
        self.stream, self.start = stream, header.end()
        self.name, self.kind = header[1].decode(), header[2].decode()

    def field(self, name: str) -> Stream:
        data, token = self.stream.data, f"<{name}> ".encode()
        at = data.find(token, self.start, data.find(f"</{self.kind}>".encode(), self.start))
        if at < 0:
            raise ValueError(f"{self.name} has no <{name}>")
        self.stream.at = at + len(token)
        return self.stream

    def array(self, name: str) -> Floats:
        return self.field(name).array().astype(np.float32)

    def layer(self) -> Layer:
        if self.kind in AFFINE:
            weights, bias = self.array("LinearParams"), self.array("BiasParams")
            return lambda x: x @ weights.T + bias
        if self.kind == "RectifiedLinearComponent":
            return lambda x: np.maximum(x, 0)
        if self.kind == "BatchNormComponent":
            return self._batch_norm()
        if self.kind == "StatisticsPoolingComponent":
            return self._pooling()
        if self.kind in PASSIVE:
            return lambda x: x
        raise ValueError(f"{self.name} is a {self.kind}, which is not supported")

    def _batch_norm(self) -> Layer:
        if not self.field("Count").real():
            raise ValueError(f"{self.name} has no statistics, so the network was never trained")
        variance = np.maximum(self.array("StatsVar"), 0) + self.field("Epsilon").real()
        blocks = self.field("Dim").integer() // len(variance)
        scale = np.tile(self.field("TargetRms").real() / np.sqrt(variance), blocks)
        mean = np.tile(self.array("StatsMean"), blocks)
        return lambda x: (x - mean) * scale

    def _pooling(self) -> Layer:
        usual = {"InputPeriod": 1, "NumLogCountFeatures": 0}
        if any(self.field(name).integer() != value for name, value in usual.items()):
            raise ValueError(f"{self.name} skips or counts frames, which is not supported")
        if not self.field("OutputStddevs").flag():
            return lambda x: x.mean(axis=0, keepdims=True)
        floor = self.field("VarianceFloor").real()
        return lambda x: np.r_[x.mean(axis=0), np.sqrt(np.maximum(x.var(axis=0), floor))][None]


def _chain(
    nodes: dict[str, str], name: str, components: dict[str, _Component]
) -> list[tuple[list[int], _Component]]:
    """Walk back from a node to the input: each component, with the frame offsets that it reads."""
    chain = []
    while name != "input":
        if name not in nodes:
            raise ValueError(f"it has no node {name}")
        settings = dict(re.findall(r"([\w-]+)=(.*?)\s*(?=[\w-]+=|$)", nodes.pop(name)))
        source, offsets = _parse_input(name, settings.get("input", ""))
        if "component" in settings:
            if settings["component"] not in components:
                raise ValueError(f"it has no component {settings['component']}")
            chain.append((offsets, components[settings["component"]]))
        name = source
    return chain[::-1]


def _parse_input(node: str, descriptor: str) -> tuple[str, list[int]]:
    """`Append(Offset(a, -2), a)` gives ("a", [-2, 0])."""
    body = re.sub(r"^Append\((.*)\)$", r"\1", descriptor.replace(" ", ""))
    taps = TAP.findall(body)
    sources = {shifted or rounded or plain for shifted, _, rounded, plain in taps}
    if len(sources) != 1 or TAP.sub("", body).strip(","):
        raise ValueError(f"{node} reads {descriptor}; only a chain of layers is supported")
    return sources.pop(), [int(offset or 0) for _, offset, _, _ in taps]


def _splice(offsets: list[int], x: Floats) -> Floats:
    """Set the frames at `offsets` side by side, wherever all of them exist."""
    if len(offsets) == 1:
        return x
    first, count = min(offsets), max(0, len(x) - max(offsets) + min(offsets))
    return np.hstack([x[offset - first :][:count] for offset in offsets])
