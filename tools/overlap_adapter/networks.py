"""Parakeet in torch, frozen, and the adapter that is trained on it.

`sat/models/parakeet_graphs.py` and `sat/models/adapter` build the same networks in ONNX.
"""

from collections.abc import Mapping
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

LAYERS, WIDTH, HEADS = 24, 1024, 8
BLANK = 8192
CLASSES = 4  # silence, the target alone, others alone, both
RESIDUAL_UNITS, ATTENTION_UNITS = 128, 32  # of the adapter's hidden layer
UNITS = RESIDUAL_UNITS + ATTENTION_UNITS

Tensors = Mapping[str, Tensor]


class Adapter(nn.Module):
    """Each tensor has a row for each layer. Until it is trained, it changes nothing."""

    def __init__(self) -> None:
        super().__init__()
        shapes = {
            "class_scale": (CLASSES, WIDTH),
            "class_shift": (CLASSES, WIDTH),
            "class_hidden": (CLASSES, UNITS),
            "class_gate": (CLASSES, UNITS),
            "down": (WIDTH, UNITS),
            "gate": (2 * UNITS, UNITS),
            "up": (RESIDUAL_UNITS, WIDTH),
            "attention": (ATTENTION_UNITS, 3 * WIDTH),
        }
        for name, shape in shapes.items():
            self.register_parameter(name, nn.Parameter(torch.zeros(LAYERS, *shape)))
        nn.init.normal_(self.down, std=WIDTH**-0.5)
        nn.init.normal_(self.class_hidden, std=0.5)
        # The sizes of the frozen values, so that one learning rate suits every layer.
        self.register_buffer("mean", torch.zeros(LAYERS, WIDTH))
        self.register_buffer("deviation", torch.ones(LAYERS, WIDTH))
        self.register_buffer("attention_size", torch.ones(LAYERS, 3 * WIDTH))

    def by_layer(self) -> list[Tensors]:
        rows = {k: v.unbind() for k, v in (*self.named_parameters(), *self.named_buffers())}
        return [{name: own[layer] for name, own in rows.items()} for layer in range(LAYERS)]


def adapt(x: Tensor, classes: Tensor, a: Tensors) -> tuple[Tensor, Tensor]:
    """A layer's new input, and what to add to its queries, keys and values."""
    z = (x - a["mean"]) / a["deviation"]
    hidden = F.silu(z @ a["down"] + classes @ a["class_hidden"])
    alone = classes[..., 1:3].mT  # [batch, 2, frames]
    voices = (alone / (alone.sum(-1, keepdim=True) + 1) @ hidden).flatten(1)[:, None]
    hidden = hidden * 2 * torch.sigmoid(voices @ a["gate"] + classes @ a["class_gate"])
    change = hidden[..., :RESIDUAL_UNITS] @ a["up"]
    change = change + z * (classes @ a["class_scale"]) + classes @ a["class_shift"]
    attention = hidden[..., RESIDUAL_UNITS:] @ (a["attention"] * a["attention_size"])
    return x + change * a["deviation"], attention


def conformer(
    x: Tensor, w: Tensors, waves: Tensor, classes: Tensor | None, adapter: Tensors | None
) -> Tensor:
    """One layer, on [batch, frames, WIDTH]."""

    def norm(name: str) -> Tensor:
        return F.layer_norm(x, (WIDTH,), w[f"norm_{name}.weight"], w[f"norm_{name}.bias"])

    def feed_forward(name: str) -> Tensor:
        wide = F.silu(F.linear(norm(name), w[f"{name}.linear1.weight"]))
        return F.linear(wide, w[f"{name}.linear2.weight"]) / 2

    x, extra = (x, 0) if adapter is None else adapt(x, classes, adapter)
    x = x + feed_forward("feed_forward1")
    x = x + _attend(F.linear(norm("self_att"), w["qkv"]) + extra, w, waves)
    x = x + _convolve(norm("conv"), w)
    x = x + feed_forward("feed_forward2")
    return norm("out")


def _attend(qkv: Tensor, w: Tensors, waves: Tensor) -> Tensor:
    frames = qkv.shape[1]
    query, key, value = qkv.unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
    distances = F.linear(waves, w["self_attn.relative_k_proj.weight"]).unflatten(-1, (HEADS, -1))
    by_content = (query + w["self_attn.bias_u"][:, None]) @ key.mT
    by_distance = (query + w["self_attn.bias_v"][:, None]) @ distances.permute(1, 2, 0)
    by_distance = by_distance.flatten(2)[..., frames:].unflatten(-1, (frames, -1))[..., :frames]
    shares = ((by_content.float() + by_distance) * query.shape[-1] ** -0.5).softmax(-1)
    return F.linear((shares @ value).transpose(1, 2).flatten(2), w["self_attn.o_proj.weight"])


def _convolve(x: Tensor, w: Tensors) -> Tensor:
    frames, reach = x.shape[1], len(w["taps"]) // 2
    padded = F.pad(F.glu(F.linear(x, w["conv.pointwise_conv1.weight"])), (0, 0, reach, reach))
    x = sum(padded[:, at : at + frames] * tap for at, tap in enumerate(w["taps"]))
    return F.linear(F.silu(x + w["taps_bias"]), w["conv.pointwise_conv2.weight"])


@cache
def _waves(frames: int, device: torch.device) -> Tensor:
    distances = torch.arange(frames, -frames, -1, device=device)
    angles = distances[:, None] / 10_000 ** (torch.arange(0, WIDTH, 2, device=device) / WIDTH)
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


def _layer_weights(weights: Tensors, layer: int, dtype: torch.dtype) -> Tensors:
    prefix = f"encoder.layers.{layer}."
    w = {k.removeprefix(prefix): v.squeeze() for k, v in weights.items() if k.startswith(prefix)}
    w["qkv"] = torch.cat([w.pop(f"self_attn.{part}_proj.weight") for part in "qkv"])
    gain = w["conv.norm.weight"] / (w["conv.norm.running_var"] + 1e-5).sqrt()
    w["taps"] = (w["conv.depthwise_conv.weight"].T * gain).contiguous()
    w["taps_bias"] = w["conv.norm.bias"] - w["conv.norm.running_mean"] * gain
    return {name: v.to(dtype) if v.numel() >= WIDTH**2 else v for name, v in w.items()}


class Parakeet:
    def __init__(self, weights: Tensors, dtype: torch.dtype) -> None:
        """`weights` are NVIDIA's, and `dtype` is for the large matrices."""
        self.layers = [_layer_weights(weights, layer, dtype) for layer in range(LAYERS)]
        self.rest = {k: v for k, v in weights.items() if not k.startswith("encoder.layers.")}
        self.conformer = conformer  # A caller may compile it.

    def _affine(self, name: str) -> tuple[Tensor, Tensor]:
        return self.rest[f"{name}.weight"], self.rest[f"{name}.bias"]

    def subsample(self, mel: Tensor) -> Tensor:
        def part(name: str) -> tuple[Tensor, Tensor]:
            return self._affine(f"encoder.subsampling.{name}")

        x = F.conv2d(mel[:, None], *part("layers.0"), stride=2, padding=1).relu_()
        for layer in (2, 5):
            x = F.conv2d(x, *part(f"layers.{layer}"), stride=2, padding=1, groups=x.shape[1])
            x = F.conv2d(x, *part(f"layers.{layer + 1}")).relu_()
        return F.linear(x.transpose(1, 2).flatten(2), *part("linear")).float()

    def encode(
        self, mel: Tensor, classes: Tensor | None = None, adapter: Adapter | None = None
    ) -> list[Tensor]:
        """Each layer's input, and last the encoder's output."""
        states = [self.subsample(mel).requires_grad_(torch.is_grad_enabled())]
        waves = _waves(states[0].shape[1], mel.device)
        parts = [None] * LAYERS if adapter is None else adapter.by_layer()
        for weights, part in zip(self.layers, parts, strict=True):
            states.append(self.conformer(states[-1], weights, waves, classes, part))
        return states

    def project(self, encoded: Tensor) -> Tensor:
        return F.linear(encoded, *self._affine("encoder_projector"))

    def join(self, summed: Tensor) -> Tensor:
        """Scores of the tokens, and then of durations from 0 to 4 frames."""
        return F.linear(summed.relu(), *self._affine("joint.head"))

    def predict(self, tokens: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """One step of the predictor. `state` is [4, batch, width]: each LSTM's output and cell."""
        x, after = self.rest["decoder.embedding.weight"][tokens], []
        for layer in range(2):
            names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            weights = [self.rest[f"decoder.lstm.{name}_l{layer}"] for name in names]
            x, cell = torch.lstm_cell(x, state[2 * layer : 2 * layer + 2].unbind(), *weights)
            after += [x, cell]
        return F.linear(x, *self._affine("decoder.decoder_projector")), torch.stack(after)

    def greedy_path(self, frames: Tensor, steps: int) -> tuple[Tensor, Tensor]:
        """The frame that each step of a greedy search reads, and its prediction then.

        They are [batch, steps] and [batch, steps, width]. Steps run on past the last frame.
        """
        batch, length, width = frames.shape
        rows = torch.arange(batch, device=frames.device)
        at, places, predictions = torch.zeros_like(rows), [], []
        prediction, state = self.predict(at + BLANK, frames.new_zeros(4, batch, width))
        for _ in range(steps):
            places.append(at)
            predictions.append(prediction)
            scores = self.join(frames[rows, at.clamp(max=length - 1)] + prediction)
            tokens, skips = scores[:, : BLANK + 1].argmax(1), scores[:, BLANK + 1 :].argmax(1)
            blank = tokens == BLANK
            following, after = self.predict(tokens, state)
            prediction = prediction.where(blank[:, None], following)
            state, at = state.where(blank[:, None], after), at + skips.maximum(blank)
        return torch.stack(places, 1), torch.stack(predictions, 1)
