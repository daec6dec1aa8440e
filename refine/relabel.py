"""A whole transcript's speakers, refined chunk by chunk. Only labels come back, never words."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from metrics.alignment import number
from refine import chunks, forced, free, prompts
from refine.errors import RefineError, headline
from refine.evidence import Proposal, decide, weigh
from refine.model import LanguageModel, token_limit
from refine.transfer import gate

DECODERS = {"forced": forced.decode, "free": free.decode}

Question = tuple[list[str], list[int], list[float]]  # Words, speakers from 1, and bars.
Answer = NDArray[np.int8]  # A speaker for each word, or none at all after a bad completion.
Map = Callable[[Callable[[Question], Answer], Sequence[Question]], Iterable[Answer]]


@dataclass(frozen=True, slots=True)
class Outcome:
    speakers: list[str]
    changed: int  # Words.
    asked: int = 0  # Chunks put to a model that writes.
    bad: int = 0  # Those left as they were, for a bad completion.
    excuse: str = ""  # Why the whole transcript was left alone.


def relabel(
    model: LanguageModel,
    words: Sequence[str],
    speakers: Sequence[str],
    bars: Sequence[float] | None = None,
    decoder: str = "forced",
    gated: bool = True,
    run: Map = map,
) -> Outcome:
    """Words keep their leading space. Each has a bar: the odds needed to change its speaker."""
    shown, before = [prompts.disarm(word) for word in words], number(speakers)[0]
    bars = list(bars or [0.0] * len(words))
    spans = list(chunks.split(shown, before, _fits(model)))
    questions = {
        at: (shown[span], prompts.number_speakers(before[span]), bars[span])
        for at, span in enumerate(spans)
        if len(set(before[span])) > 1 and min(bars[span]) < math.inf
    }
    replies = run(partial(_ask, model, decoder), list(questions.values()))
    answers = {at: reply for at, reply in zip(questions, replies, strict=True) if reply.size}
    after: list[int] = []
    for at, span in enumerate(spans):
        present = list(dict.fromkeys(before[span]))
        labels = [present[who - 1] for who in answers[at]] if at in answers else before[span]
        chunks.extend(after, span.start, labels)
    outcome = _outcome(speakers, before, gate(before, after) if gated else after)
    return replace(outcome, asked=len(questions), bad=len(questions) - len(answers))


def by_proposal(
    propose: Callable[[Sequence[str], Sequence[int]], Proposal],
    words: Sequence[str],
    speakers: Sequence[str],
    bars: Sequence[float] | None = None,
) -> Outcome:
    """As `relabel`, for what gives every word's likeliest speaker and the odds for it.

    There is no gate: `decide` asks more of long runs instead.
    """
    before = number(speakers)[0]
    after = decide(before, propose(words, before), bars or [0.0] * len(words))
    return _outcome(speakers, before, after)


def _outcome(speakers: Sequence[str], before: list[int], after: list[int]) -> Outcome:
    names = list(dict.fromkeys(speakers))
    changed = sum(old != new for old, new in zip(before, after, strict=True))
    return Outcome([names[who] for who in after], changed)


def _ask(model: LanguageModel, decoder: str, question: Question) -> Answer:
    words, speakers, bars = question
    try:
        proposal = DECODERS[decoder](model, words, speakers, bars)
    except Exception as error:  # Each architecture fails in its own way.
        raise RefineError(f"the model failed: {headline(error)}") from error
    return np.array(weigh(speakers, proposal, bars) if proposal else [], np.int8)


def _fits(model: LanguageModel) -> Callable[[str], bool]:
    def fits(body: str) -> bool:
        format = model.format
        return format.holds(body) and token_limit(format.prompt(body, model)) <= model.context

    if not fits(prompts.body([" Hello.", " Hello."], [1, 2])):
        raise RefineError("its prompt format leaves no room for words")
    return fits
