"""Whisper checkpoints converted to CTranslate2's int8 format, once, with numpy alone."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sat import progress
from sat.errors import SatError
from sat.models import store
from sat.models.checkpoints import Checkpoint

VERSION = 1  # of the converted layout; each version has its own folder
ONNX = "+onnx-2"  # ends the name of a folder whose encoder is in ONNX, with that layout's version
ENCODER = "encoder"  # that encoder's place in the folder
LEAST_ONNX_WIDTH = 768  # small's. A narrower encoder is too little of the work to matter.

Tensors = Mapping[str, NDArray[Any]]


def converted_home() -> Path:
    return store.root() / f"ctranslate2-{VERSION}"


def converted(checkpoint: Checkpoint) -> Path:
    """The folder that CTranslate2 loads. A folder that is already in its format is used as is."""
    if checkpoint.folder is not None and (checkpoint.folder / "model.bin").is_file():
        return checkpoint.folder
    folder = converted_home() / checkpoint.key
    return store.build_once(folder, lambda draft: _convert(checkpoint, draft))


def converted_for_cpu(checkpoint: Checkpoint) -> Path:
    """Like `converted`, but a large model has its encoder in ONNX, in the subfolder ENCODER."""
    folder = converted_home() / (checkpoint.key + ONNX)
    if store.is_built(folder):
        return folder
    # A model that is ready for CTranslate2 is not downloaded again for the sake of speed.
    ready = (checkpoint.folder and (checkpoint.folder / "model.bin").is_file()) or (
        store.is_built(converted_home() / checkpoint.key) and not checkpoint.has_weights()
    )
    if ready or checkpoint.config().get("d_model", 0) < LEAST_ONNX_WIDTH:
        return converted(checkpoint)
    return store.build_once(folder, lambda draft: _convert(checkpoint, draft, onnx_encoder=True))


def _convert(checkpoint: Checkpoint, folder: Path, onnx_encoder: bool = False) -> None:
    config, tokenizer, tensors = checkpoint.config(), checkpoint.tokenizer(), checkpoint.tensors()
    with progress.task(f"Converting {checkpoint.name}", None, "steps"):
        try:
            if onnx_encoder:
                from sat.models.whisper_graphs import convert_encoder

                convert_encoder(config, tensors, folder / ENCODER)
                config["encoder_layers"] = 1  # CTranslate2 wants an encoder, though it isn't run.
            spec = _specify(config, tensors)
        except KeyError as error:
            raise SatError(f"{checkpoint.name}: the checkpoint has no {error}") from error
        del tensors  # so that quantising frees each weight in turn
        tokens = _vocabulary(tokenizer, config["vocab_size"])
        spec.register_vocabulary(tokens)
        first, stop = tokens.index("<|startoftranscript|>") + 1, tokens.index("<|translate|>")
        spec.config.lang_ids = list(range(first, stop))
        spec.config.suppress_ids = config["suppress_tokens"]
        spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
        spec.config.alignment_heads = config["alignment_heads"]
        spec.validate()
        spec.optimize("int8_float32")
        spec.save(str(folder))
        shutil.copyfile(tokenizer, folder / "tokenizer.json")


def read_tokenizer(path: Path) -> Tokenizer:
    try:
        return Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises nothing narrower.
        raise SatError(f"{path}: not a tokenizer ({error})") from error


def _vocabulary(path: Path, size: int) -> list[str]:
    """Every token in order. Older tokenizers stop before the timestamps."""
    ids = read_tokenizer(path).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[:size]
    return tokens + [f"<|{step * 0.02:.2f}|>" for step in range(size - len(tokens))]


def _specify(config: Mapping[str, Any], tensors: Tensors) -> Any:
    from ctranslate2.specs import WhisperSpec  # Slow where torch is installed: it imports that.

    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_linear(spec.encoder.conv1, tensors, "encoder.conv1")
    _fill_linear(spec.encoder.conv2, tensors, "encoder.conv2")
    for side, name in ((spec.encoder, "encoder"), (spec.decoder, "decoder")):
        side.position_encodings.encodings = _plain(tensors[f"{name}.embed_positions.weight"])
        _fill_norm(side.layer_norm, tensors, f"{name}.layer_norm")
        for index, layer in enumerate(side.layer):
            _fill_layer(layer, tensors, f"{name}.layers.{index}")
    embeddings = _plain(tensors["decoder.embed_tokens.weight"])
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings
    return spec


def _fill_layer(layer: Any, tensors: Tensors, name: str) -> None:
    own = f"{name}.self_attn"
    _fill_attention(layer.self_attention, tensors, own, ("q k v", "out"))
    if name.startswith("decoder"):
        _fill_attention(layer.attention, tensors, f"{name}.encoder_attn", ("q", "k v", "out"))
    _fill_norm(layer.ffn.layer_norm, tensors, f"{name}.final_layer_norm")
    _fill_linear(layer.ffn.linear_0, tensors, f"{name}.fc1")
    _fill_linear(layer.ffn.linear_1, tensors, f"{name}.fc2")


def _fill_attention(spec: Any, tensors: Tensors, name: str, fused: tuple[str, ...]) -> None:
    _fill_norm(spec.layer_norm, tensors, f"{name}_layer_norm")
    for linear, parts in zip(spec.linear, fused, strict=True):
        _fill_linear(linear, tensors, *(f"{name}.{part}_proj" for part in parts.split()))


def _fill_linear(spec: Any, tensors: Tensors, *names: str) -> None:
    """Stack the named layers into one. Keys have no bias, so theirs is zero."""
    weights = [_plain(tensors[f"{name}.weight"]) for name in names]
    zeros = np.zeros(len(weights[0]), np.float32)
    spec.weight = np.concatenate(weights) if len(weights) > 1 else weights[0]
    spec.bias = np.concatenate([_plain(tensors.get(f"{name}.bias", zeros)) for name in names])


def _fill_norm(spec: Any, tensors: Tensors, name: str) -> None:
    spec.gamma, spec.beta = _plain(tensors[f"{name}.weight"]), _plain(tensors[f"{name}.bias"])


def _plain(tensor: NDArray[Any]) -> NDArray[Any]:
    """In a type that CTranslate2 takes from numpy; half precision stays so, to save memory."""
    return tensor if tensor.dtype == np.float16 else tensor.astype(np.float32, copy=False)
