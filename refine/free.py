"""Free generation, the reference: the model writes the whole completion a token at a time."""

from collections.abc import Sequence

from refine import prompts
from refine.model import LanguageModel, token_limit
from refine.transfer import transfer


def decode(
    model: LanguageModel, words: Sequence[str], speakers: Sequence[int], sure: Sequence[bool]
) -> list[int] | None:
    """The speakers of one chunk, or None if the completion is bad."""
    prompt = model.format.prompt(prompts.body(words, speakers), model)
    answer = transfer(generate(model, prompt), words, speakers)
    if answer is None:
        return None
    return [old if held else new for old, new, held in zip(speakers, answer, sure, strict=True)]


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
