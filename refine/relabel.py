"""A whole transcript's speakers, refined chunk by chunk. Only labels come back, never words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from metrics.alignment import number
from refine import chunks, forced, free, prompts
from refine.errors import RefineError
from refine.model import LanguageModel, token_limit
from refine.transfer import gate

DECODERS = {"forced": forced.decode, "free": free.decode}


@dataclass(frozen=True, slots=True)
class Outcome:
    speakers: list[str]
    changed: int  # Words.
    asked: int  # Chunks put to the model.
    bad: int  # Those left as they were, for a bad completion.


def relabel(
    model: LanguageModel,
    words: Sequence[str],
    speakers: Sequence[str],
    sure: Sequence[bool] | None = None,
    decoder: str = "forced",
    gated: bool = True,
    advance: Callable[[int], object] = lambda words: None,
) -> Outcome:
    """Words keep their leading space. One that is `sure` keeps its speaker."""
    shown, before = [prompts.disarm(word) for word in words], number(speakers)[0]
    held = sure or [False] * len(words)
    after: list[int] = []
    asked = bad = 0
    for span in chunks.split(shown, before, _fits(model)):
        labels, done = before[span], len(after)
        present = list(dict.fromkeys(labels))
        if len(present) > 1 and not all(held[span]):
            local = prompts.number_speakers(labels)
            answer = DECODERS[decoder](model, shown[span], local, held[span])
            asked, bad = asked + 1, bad + (answer is None)
            labels = [present[who - 1] for who in answer or local]
        chunks.extend(after, span.start, labels)
        advance(len(after) - done)
    after = gate(before, after) if gated else after
    names = list(dict.fromkeys(speakers))
    changed = sum(old != new for old, new in zip(before, after, strict=True))
    return Outcome([names[who] for who in after], changed, asked, bad)


def _fits(model: LanguageModel) -> Callable[[str], bool]:
    def fits(body: str) -> bool:
        format = model.format
        return format.holds(body) and token_limit(format.prompt(body, model)) <= model.context

    if not fits(prompts.body([" Hello.", " Hello."], [1, 2])):
        raise RefineError("its prompt format leaves no room for words")
    return fits
