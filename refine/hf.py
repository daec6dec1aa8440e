"""A folder of safetensors, run through transformers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors import SafetensorError

from refine import prompts
from refine.errors import RefineError, headline
from refine.model import MAX_CONTEXT

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_network(folder: Path, dtype: Any) -> Any:
    """Never unpickles weights, runs the folder's own code or asks the hub."""
    try:
        return transformers.AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=dtype,
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise RefineError(f"isn't a language model in safetensors: {headline(error)}") from error


class HfTokenizer:
    def __init__(self, folder: Path) -> None:
        try:
            self.inner = transformers.AutoTokenizer.from_pretrained(
                folder, trust_remote_code=False, local_files_only=True
            )
        except (OSError, ValueError) as error:
            raise RefineError(f"has no usable tokenizer: {headline(error)}") from error
        self.opening = [
            token for token in self.inner.encode("") if token == self.inner.bos_token_id
        ]

    def tokenize(self, text: str, control: bool = False) -> list[int]:
        def encode(text: str) -> list[int]:
            return self.inner.encode(
                text, add_special_tokens=False, split_special_tokens=not control
            )

        return prompts.mid_sequence(encode, text)


class HfModel(HfTokenizer):
    def __init__(self, folder: Path, threads: int, device: str = "cpu") -> None:
        torch.set_num_threads(threads)
        self._network = load_network(folder, "auto").to(device)
        super().__init__(folder)
        config, stored = self._network.config.get_text_config(), folder / prompts.FORMAT_FILE
        recorded = stored.read_bytes() if stored.exists() else None
        self.format = prompts.model_format(recorded, config.model_type)
        self.context = min(getattr(config, "max_position_embeddings", MAX_CONTEXT), MAX_CONTEXT)
        self._ends = np.ravel(self._network.generation_config.eos_token_id).tolist()
        self._cache = transformers.DynamicCache()

    def text(self, tokens: Sequence[int]) -> str:
        return self.inner.decode(
            list(tokens), skip_special_tokens=True, clean_up_tokenization_spaces=False
        )

    def is_end(self, token: int) -> bool:
        return token in self._ends

    def read(self, kept: int, tokens: Sequence[int], asked: Sequence[int]) -> NDArray[np.float32]:
        if kept == 0:
            # Made without the model's config, it keeps what a sliding window would drop.
            self._cache = transformers.DynamicCache()
        elif extra := self._cache.get_seq_length() - kept:
            self._cache.crop(-extra)
        device = self._network.device
        with torch.inference_mode():
            output = self._network(
                input_ids=torch.tensor([tokens], device=device),
                cache=self._cache,
                use_cache=True,
                logits_to_keep=torch.tensor(asked, device=device),
            )
        return output.logits[0].float().cpu().numpy()
