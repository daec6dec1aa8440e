"""A GGUF, run through llama.cpp.

This uses the C interface that llama-cpp-python exposes. Its `Llama` class gives the logits of
the last token or of all of them, and all of them take gigabytes with Gemma's vocabulary.
"""

import ctypes
import logging
import os
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import llama_cpp as c
import numpy as np
from numpy.typing import NDArray

from refine import prompts
from refine.errors import RefineError
from refine.model import MAX_CONTEXT

BATCH = 512  # Tokens.

logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)
c.llama_backend_init()


class GgufModel:
    def __init__(self, path: Path, threads: int, device: str = "cpu") -> None:
        self._model = _load(path, device)
        weakref.finalize(self, c.llama_model_free, self._model)
        if c.llama_model_is_recurrent(self._model) or c.llama_model_is_hybrid(self._model):
            raise RefineError("is a recurrent model, which can't take tokens back")
        self._vocabulary = c.llama_model_get_vocab(self._model)
        self._width = c.llama_vocab_n_tokens(self._vocabulary)
        has_opening = c.llama_vocab_get_add_bos(self._vocabulary)
        self.opening = [c.llama_vocab_bos(self._vocabulary)] if has_opening else []
        architecture = self._metadata("general.architecture") or ""
        self.format = prompts.model_format(self._metadata(prompts.FORMAT_KEY), architecture)
        self.context = min(c.llama_model_n_ctx_train(self._model), MAX_CONTEXT)
        self._state = _start(self._model, self.context, threads)
        self._batch = c.llama_batch_init(BATCH, 0, 1)
        # Finalizers run last first, so these go before the model that they point to.
        weakref.finalize(self, c.llama_free, self._state)
        weakref.finalize(self, c.llama_batch_free, self._batch)

    def _metadata(self, key: str) -> str | None:
        size = c.llama_model_meta_val_str(self._model, key.encode(), None, 0)
        if size < 0:
            return None
        buffer = ctypes.create_string_buffer(size + 1)
        c.llama_model_meta_val_str(self._model, key.encode(), buffer, size + 1)
        return buffer.value.decode(errors="replace")

    def tokenize(self, text: str, control: bool = False) -> list[int]:
        def encode(text: str) -> list[int]:
            data = text.encode(errors="replace")
            room = 3 * len(data) + 8  # SentencePiece's space is three bytes, each a token at worst.
            tokens = (c.llama_token * room)()
            size = c.llama_tokenize(self._vocabulary, data, len(data), tokens, room, False, control)
            return tokens[:size]

        return prompts.mid_sequence(encode, text)

    def text(self, tokens: Sequence[int]) -> str:
        buffer, data = ctypes.create_string_buffer(1024), b""
        for token in tokens:
            size = c.llama_token_to_piece(self._vocabulary, token, buffer, len(buffer), 0, False)
            data += buffer.raw[: max(size, 0)]
        return data.decode(errors="replace")

    def is_end(self, token: int) -> bool:
        return c.llama_vocab_is_eog(self._vocabulary, token)

    def read(self, kept: int, tokens: Sequence[int], asked: Sequence[int]) -> NDArray[np.float32]:
        c.llama_memory_seq_rm(c.llama_get_memory(self._state), 0, kept, -1)
        logits = np.empty((len(asked), self._width), np.float32)
        for first in range(0, len(tokens), BATCH):
            part = tokens[first : first + BATCH]
            rows = {at - first: row for row, at in enumerate(asked) if 0 <= at - first < len(part)}
            self._decode(part, kept + first, rows)
            for at, row in rows.items():
                found = c.llama_get_logits_ith(self._state, at)
                logits[row] = np.ctypeslib.as_array(found, (self._width,))
        return logits

    def _decode(self, tokens: Sequence[int], position: int, asked: dict[int, int]) -> None:
        batch = self._batch
        batch.n_tokens = len(tokens)
        for at, token in enumerate(tokens):
            batch.token[at], batch.pos[at], batch.logits[at] = token, position + at, at in asked
            batch.n_seq_id[at], batch.seq_id[at][0] = 1, 0
        if status := c.llama_decode(self._state, batch):
            raise RefineError(f"llama.cpp failed to run it (status {status})")


def _load(path: Path, device: str) -> Any:
    if device == "cuda" and not c.llama_supports_gpu_offload():
        raise RefineError("can't run on a GPU: llama-cpp-python was built without one")
    settings = c.llama_model_default_params()
    settings.n_gpu_layers = 0 if device == "cpu" else 2**31 - 1
    model = c.llama_model_load_from_file(os.fsencode(path), settings)
    if not model:
        raise RefineError("llama.cpp can't load it: it isn't a whole GGUF of a known architecture")
    return model


def _start(model: Any, context: int, threads: int) -> Any:
    settings = c.llama_context_default_params()
    settings.n_ctx, settings.n_batch, settings.n_ubatch = context, BATCH, BATCH
    settings.n_threads = settings.n_threads_batch = threads
    settings.swa_full = True  # Gemma's sliding window must keep what a rollback uncovers.
    state = c.llama_init_from_model(model, settings)
    if not state:
        raise RefineError("llama.cpp can't start it: there may be too little memory")
    return state
