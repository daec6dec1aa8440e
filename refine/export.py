"""Writing a Llama model with a byte-level BPE tokenizer as a quantised GGUF, with no torch."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  It gives numpy the bfloat16 that most weights are stored in.
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from refine import prompts, tagging
from refine.errors import RefineError

# llama.cpp names each way of splitting text before BPE. These are the steps in tokenizer.json.
PRE_TOKENIZERS = {("ByteLevel",): "gpt-2", ("Digits", "ByteLevel"): "smollm"}
ELSEWHERE = "use the folder as it is, or convert it with llama.cpp's convert_hf_to_gguf.py"
LAYER_WEIGHTS = re.compile(r"model\.layers\.(\d+)\.(.+)\.weight")

Config = dict[str, Any]
Adapter = Mapping[str, NDArray[np.float16]]  # As `Tagger.adapter` gives it.


def write_gguf(folder: Path, target: Path, quantise: str, adapter: Adapter | None = None) -> None:
    """`quantise` is f16, q8_0, q5_0 or q4_0. An `adapter` is merged in, and makes a tagger."""
    config = _read_config(folder)
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType["MOSTLY_" + quantise.upper()])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    if (stored := folder / prompts.FORMAT_FILE).exists():
        format = prompts.PromptFormat.from_json(stored.read_bytes())
        writer.add_string(prompts.FORMAT_KEY, format.to_json())
    if adapter:
        writer.add_string(tagging.FORMAT_KEY, tagging.VERSION)
        writer.add_causal_attention(False)
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config)
    for name, weights in _tensors(folder, config, adapter or {}):
        kind = _precision(name, weights, gguf.GGMLQuantizationType[quantise.upper()])
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read_config(folder: Path) -> Config:
    """transformers 5 keeps RoPE's settings in a table, and earlier versions beside the rest."""
    config = json.loads((folder / "config.json").read_bytes())
    config |= config.get("rope_parameters") or {}
    scaled = config.get("rope_scaling") or config.get("rope_type", "default") != "default"
    if config["model_type"] != "llama" or scaled:
        raise RefineError(f"only plain Llama models can be exported: {ELSEWHERE}")
    return {"head_dim": config["hidden_size"] // config["num_attention_heads"]} | config


def _add_shape(writer: Any, config: Config) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(config["head_dim"])
    writer.add_value_length(config["head_dim"])
    writer.add_rope_dimension_count(config["head_dim"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: Any, folder: Path, config: Config) -> None:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    stored = json.loads(tokenizer.to_str())
    splitter = stored["pre_tokenizer"] or {}
    steps = tuple(step.get("type") for step in splitter.get("pretokenizers", [splitter]))
    if stored["model"]["type"] != "BPE" or steps not in PRE_TOKENIZERS:
        raise RefineError(f"its tokenizer can't be exported: {ELSEWHERE}")
    tokens = [(f"[PAD{at}]", gguf.TokenType.UNUSED) for at in range(config["vocab_size"])]
    for text, at in stored["model"]["vocab"].items():
        tokens[at] = text, gguf.TokenType.NORMAL
    for added in stored["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(PRE_TOKENIZERS[steps])
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    writer.add_token_merges([" ".join(pair) for pair in stored["model"]["merges"]])
    writer.add_eos_token_id(int(np.ravel(config["eos_token_id"])[0]))
    has_opening = config.get("bos_token_id") in tokenizer.encode("").ids
    writer.add_add_bos_token(has_opening)
    if has_opening:
        writer.add_bos_token_id(config["bos_token_id"])


def _tensors(
    folder: Path, config: Config, adapter: Adapter
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for shard in sorted(folder.glob("*.safetensors")):
        with safe_open(shard, "np") as file:
            for key in file.keys():  # noqa: SIM118
                name = names.get_name(key, try_suffixes=(".weight", ".bias"))
                if name is None:
                    raise RefineError(f"its tensor {key} can't be exported: {ELSEWHERE}")
                weights = file.get_tensor(key).astype(np.float32)
                if (found := LAYER_WEIGHTS.fullmatch(key)) and f"{found[2]}.up" in adapter:
                    up, down = (adapter[f"{found[2]}.{p}"][int(found[1])] for p in ("up", "down"))
                    weights += up.astype(np.float32) @ down.astype(np.float32)
                rotated = ".attn_q." in name or ".attn_k." in name
                yield name, _interleave(weights, config["head_dim"]) if rotated else weights


def _interleave(weights: NDArray[np.float32], head: int) -> NDArray[np.float32]:
    """RoPE pairs a head's two halves in transformers, and neighbouring rows in llama.cpp."""
    halves = weights.reshape(-1, 2, head // 2, *weights.shape[1:])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _precision(name: str, weights: NDArray[np.float32], wanted: Any) -> Any:
    kinds = gguf.GGMLQuantizationType
    if weights.ndim == 1:
        return kinds.F32
    if wanted == kinds.F16 or weights.shape[-1] % gguf.GGML_QUANT_SIZES[wanted][0]:
        return kinds.F16
    # The logits are read straight off these two, so they keep eight bits.
    return kinds.Q8_0 if name in ("token_embd.weight", "output.weight") else wanted
