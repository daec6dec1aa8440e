"""Writing a Llama-architecture model with a byte-level BPE tokenizer as a quantised GGUF."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import transformers
from numpy.typing import NDArray
from safetensors import safe_open

from refine import prompts
from refine.errors import RefineError
from refine.hf import HfTokenizer

# llama.cpp names each way of splitting text before BPE. These are the steps in tokenizer.json.
PRE_TOKENIZERS = {("ByteLevel",): "gpt-2", ("Digits", "ByteLevel"): "smollm"}
ELSEWHERE = "use the folder as it is, or convert it with llama.cpp's convert_hf_to_gguf.py"


def write_gguf(folder: Path, target: Path, quantise: str) -> None:
    """`quantise` is f16, q8_0, q5_0 or q4_0."""
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if config.model_type != "llama" or config.rope_parameters["rope_type"] != "default":
        raise RefineError(f"only plain Llama models can be exported: {ELSEWHERE}")
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType["MOSTLY_" + quantise.upper()])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    if (stored := folder / prompts.FORMAT_FILE).exists():
        format = prompts.PromptFormat.from_json(stored.read_bytes())
        writer.add_string(prompts.FORMAT_KEY, format.to_json())
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config.vocab_size)
    for name, weights in _tensors(folder, config):
        kind = _precision(name, weights, gguf.GGMLQuantizationType[quantise.upper()])
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: Any, config: Any) -> None:
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(config.head_dim)
    writer.add_value_length(config.head_dim)
    writer.add_rope_dimension_count(config.head_dim)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_vocab_size(config.vocab_size)


def _add_tokenizer(writer: Any, folder: Path, size: int) -> None:
    tokenizer = HfTokenizer(folder)
    stored = json.loads(tokenizer.inner.backend_tokenizer.to_str())
    splitter = stored["pre_tokenizer"] or {}
    steps = tuple(step.get("type") for step in splitter.get("pretokenizers", [splitter]))
    if stored["model"]["type"] != "BPE" or steps not in PRE_TOKENIZERS:
        raise RefineError(f"its tokenizer can't be exported: {ELSEWHERE}")
    tokens = [(f"[PAD{at}]", gguf.TokenType.UNUSED) for at in range(size)]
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
    writer.add_eos_token_id(tokenizer.inner.eos_token_id)
    writer.add_add_bos_token(bool(tokenizer.opening))
    if tokenizer.opening:
        writer.add_bos_token_id(tokenizer.opening[0])


def _tensors(folder: Path, config: Any) -> Iterator[tuple[str, NDArray[np.float32]]]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for shard in sorted(folder.glob("*.safetensors")):
        with safe_open(shard, "pt") as file:  # numpy has no bfloat16.
            for key in file.keys():  # noqa: SIM118
                name = names.get_name(key, try_suffixes=(".weight", ".bias"))
                if name is None:
                    raise RefineError(f"its tensor {key} can't be exported: {ELSEWHERE}")
                weights = file.get_tensor(key).float().numpy()
                rotated = ".attn_q." in name or ".attn_k." in name
                yield name, _interleave(weights, config.head_dim) if rotated else weights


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
