"""Prompts with speaker errors, each with the completion that corrects them."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from metrics.alignment import GAP, align, number
from metrics.mapping import best_map
from metrics.normalise import normalise_word
from refine import chunks, prompts, tagged
from refine.errors import RefineError
from refine.prompts import PromptFormat
from refine.training.simulation import degrade
from refine.transfer import gate

PAIRS_VERSION = 1

Flavour = Literal["hyp2ora", "deg2ref", "both"]
Labelled = tuple[Sequence[str], Sequence[str]]  # Words, and a speaker for each.
Example = tuple[Sequence[str], list[int], list[int]]  # Words, wrong speakers, right speakers.


@dataclass(frozen=True, slots=True)
class Conversation:
    reference: Labelled
    hypothesis: Labelled | None = None


@dataclass(frozen=True, slots=True)
class Pairs:
    """The bodies of prompts and completions, and the format that they were cut to fit."""

    format: PromptFormat
    bodies: Sequence[tuple[str, str]]

    def to_jsonl(self) -> str:
        head = {"version": PAIRS_VERSION, "format": self.format.to_json()}
        rows = [{"prompt": prompt, "completion": completion} for prompt, completion in self.bodies]
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in [head, *rows])

    @classmethod
    def from_jsonl(cls, text: str) -> "Pairs":
        try:
            head, *rows = (json.loads(line) for line in text.split("\n") if line.strip())
            newer, stored = head["version"] > PAIRS_VERSION, head.get("format")
            bodies = [] if newer else [(str(r["prompt"]), str(r["completion"])) for r in rows]
        except (ValueError, KeyError, TypeError) as error:
            raise RefineError("isn't a file of training pairs") from error
        if newer:
            raise RefineError("it was made by a newer version of sat")
        return cls(PromptFormat.from_json(stored), bodies)


def make_pairs(
    conversations: Sequence[Conversation],
    format: PromptFormat,
    flavour: Flavour = "both",
    local: bool = True,
    seed: int = 0,
) -> Pairs:
    """With `local`, a conversation of more than two speakers has only its short errors mended."""
    rng = random.Random(seed)
    bodies: list[tuple[str, str]] = []
    for conversation in conversations:
        for words, wrong, right in _examples(conversation, flavour, rng):
            target = gate(wrong, right) if local and len(set(right)) > 2 else right
            bodies += _cut([prompts.disarm(" " + word) for word in words], wrong, target, format)
    return Pairs(format, bodies)


def _examples(
    conversation: Conversation, flavour: Flavour, rng: random.Random
) -> Iterator[Example]:
    reference, hypothesis = conversation.reference, conversation.hypothesis
    if flavour != "deg2ref" and hypothesis is not None:
        yield hypothesis[0], number(hypothesis[1])[0], _carry(reference, hypothesis)
    if flavour != "hyp2ora":
        right = number(reference[1])[0]
        wrong = _carry(hypothesis, reference) if hypothesis else degrade(reference[0], right, rng)
        yield reference[0], wrong, right


def _carry(source: Labelled, target: Labelled) -> list[int]:
    """The source's speakers on the target's words, numbered as the target's own speakers are."""
    theirs, ours = number(source[1])[0], number(target[1])[0]
    texts = ([normalise_word(word) for word in words] for words, _ in (source, target))
    found = {to: theirs[at] for at, to in align(*texts).tolist() if GAP not in (at, to)}
    names = best_map([ours[at] for at in found], list(found.values()))
    # A speaker whom the target lacks gets a negative number.
    return [
        names.get(found[at], -1 - found[at]) if at in found else speaker
        for at, speaker in enumerate(ours)
    ]


def _cut(
    words: Sequence[str], wrong: Sequence[int], right: Sequence[int], format: PromptFormat
) -> Iterator[tuple[str, str]]:
    """As in use, a chunk has two speakers or more, and its answer names no others."""
    for span in chunks.split(words, wrong, format.holds):
        given = prompts.number_speakers(wrong[span])
        numbers = dict(zip(wrong[span], given, strict=True))
        if len(numbers) > 1:
            answer = [numbers.get(new, old) for old, new in zip(given, right[span], strict=True)]
            yield tagged.encode(words[span], given), tagged.encode(words[span], answer)
