"""What the decoders need of a language model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from refine.prompts import PromptFormat, Tokenizer

MAX_CONTEXT = 6144  # Tokens. Holds the longest published prompt and its completion.


class LanguageModel(Tokenizer, Protocol):
    context: int  # The most tokens that it holds.
    format: PromptFormat

    def read(self, kept: int, tokens: Sequence[int], asked: Sequence[int]) -> NDArray[np.float32]:
        """Forget all but the first `kept` tokens, and read `tokens` after them.

        Returns [len(asked), vocabulary] logits: for what follows each `tokens[i]`, i in `asked`.
        """

    def text(self, tokens: Sequence[int]) -> str: ...

    def is_end(self, token: int) -> bool: ...


def token_limit(prompt: Sequence[int]) -> int:
    """The most tokens for a prompt and its completion, which is a copy with a few more tags."""
    return len(prompt) * 5 // 2 + 16
