"""Free generation, the reference: the model writes the whole completion a token at a time."""

from collections.abc import Sequence

from refine import prompts
from refine.evidence import Proposal
from refine.model import LanguageModel, token_limit
from refine.transfer import transfer


def decode(
    model: LanguageModel, words: Sequence[str], speakers: Sequence[int], bars: Sequence[float]
) -> Proposal | None:
    """The speakers of one chunk, or None if the completion is bad.

    All that a written change shows is that its odds were at least even.
    """
    prompt = model.format.prompt(prompts.body(words, speakers), model)
    answer = transfer(generate(model, prompt), words, speakers)
    return None if answer is None else [(speaker, 0.0) for speaker in answer]


def generate(model: LanguageModel, prompt: list[int]) -> str:
    """The greedy completion."""
    tokens, kept = list(prompt), 0
    while len(tokens) < token_limit(prompt):
        fresh = tokens[kept:]
        token = int(model.read(kept, fresh, [len(fresh) - 1]).argmax())
        kept = len(tokens)
        tokens.append(token)
        # The end marker has no more tokens than characters.
        if model.is_end(token) or prompts.END in model.text(tokens[-len(prompts.END) :]):
            break
    return model.text(tokens[len(prompt) :])
