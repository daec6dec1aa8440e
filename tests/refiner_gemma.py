"""A tiny GGUF with random weights, in the architecture and with the turn markers of Gemma 4 E4B."""

import numpy as np

CONTROLS = ["<pad>", "<eos>", "<bos>", "<|turn>", "<turn|>"]
WIDTH, PER_LAYER, WINDOW = 32, 8, 8
SLIDING = [True, False, True, False]  # The last two layers share the first two's cache.
SLIDING_HEAD, FULL_HEAD = 16, 32


def write_gemma(path):
    import gguf

    writer = gguf.GGUFWriter(path, "gemma4")
    vocabulary = _add_tokenizer(writer, gguf.TokenType)
    _add_shape(writer)
    rng = np.random.default_rng(0)
    for name, shape in _shapes(vocabulary).items():
        weights = np.ones(shape) if len(shape) == 1 else rng.normal(0, 0.1, shape)
        writer.add_tensor(f"{name}.weight", weights.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _add_tokenizer(writer, kinds):
    tokens = dict.fromkeys(CONTROLS, kinds.CONTROL)
    tokens |= {f"<0x{byte:02X}>": kinds.BYTE for byte in range(256)}
    tokens |= dict.fromkeys(["\n", "▁", *map(chr, range(33, 127)), "▁<", "er"], kinds.NORMAL)
    writer.add_tokenizer_model("gemma4")
    writer.add_token_list(list(tokens))
    writer.add_token_types(list(tokens.values()))
    writer.add_token_merges(["▁ <", "e r"])
    writer.add_eos_token_id(1)
    writer.add_bos_token_id(2)
    writer.add_add_space_prefix(False)
    return len(tokens)


def _add_shape(writer):
    writer.add_block_count(len(SLIDING))
    writer.add_context_length(131072)
    writer.add_embedding_length(WIDTH)
    writer.add_embedding_length_per_layer_input(PER_LAYER)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(2)
    writer.add_head_count_kv(1)
    writer.add_key_length(FULL_HEAD)
    writer.add_value_length(FULL_HEAD)
    writer.add_key_length_swa(SLIDING_HEAD)
    writer.add_value_length_swa(SLIDING_HEAD)
    writer.add_rope_dimension_count(FULL_HEAD)
    writer.add_rope_dimension_count_swa(SLIDING_HEAD)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_sliding_window(WINDOW)
    writer.add_sliding_window_pattern(SLIDING)
    writer.add_shared_kv_layers(2)
    writer.add_final_logit_softcapping(30.0)


def _shapes(vocabulary):
    shapes = {
        "token_embd": (vocabulary, WIDTH),
        "per_layer_token_embd": (vocabulary, PER_LAYER * len(SLIDING)),
        "per_layer_model_proj": (PER_LAYER * len(SLIDING), WIDTH),
        "per_layer_proj_norm": (PER_LAYER,),
        "output_norm": (WIDTH,),
        "rope_freqs": (FULL_HEAD // 2,),
    }
    for at, sliding in enumerate(SLIDING):
        head = SLIDING_HEAD if sliding else FULL_HEAD
        norms = ("attn_norm", "post_attention_norm", "ffn_norm", "post_ffw_norm", "post_norm")
        layer = {
            **dict.fromkeys(norms, (WIDTH,)),
            **dict.fromkeys(("attn_q_norm", "attn_k_norm"), (head,)),
            **dict.fromkeys(("attn_k", "attn_v"), (head, WIDTH)),
            **dict.fromkeys(("ffn_gate", "ffn_up", "ffn_down"), (WIDTH, WIDTH)),
            "attn_q": (2 * head, WIDTH),
            "attn_output": (WIDTH, 2 * head),
            "inp_gate": (PER_LAYER, WIDTH),
            "proj": (WIDTH, PER_LAYER),
        }
        shapes |= {f"blk.{at}.{name}": shape for name, shape in layer.items()}
    return shapes
