"""How a chunk of labelled words is put to a model."""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import Protocol

from refine import tagged
from refine.errors import RefineError

END = "[eod]"
FORMAT_VERSION = 1
# Where a model trained here records its format: in a GGUF's metadata, or in its folder.
FORMAT_KEY = "sat.prompt_format"
FORMAT_FILE = "prompt_format.json"


class Tokenizer(Protocol):
    opening: list[int]  # What every sequence starts with: the BOS token, or nothing.

    def tokenize(self, text: str, control: bool = False) -> list[int]:
        """Tokens for `text` in mid-sequence. It may name control tokens only if `control`."""


def mid_sequence(encode: Callable[[str], list[int]], text: str) -> list[int]:
    """Tokens without the space that SentencePiece puts before whatever it is given."""
    anchor, anchored = encode("\n"), encode("\n" + text)
    return anchored[len(anchor) :] if anchored[: len(anchor)] == anchor else encode(text)


@dataclass(frozen=True, slots=True)
class PromptFormat:
    """The text around a chunk, and the longest prompt that the model was trained on."""

    prefix: str
    suffix: str
    characters: int

    @property
    def lead(self) -> str:
        """The prompt's trailing space. Tokenizers join it to what follows, the completion."""
        return self.suffix[len(self.suffix.rstrip(" ")) :]

    def holds(self, body: str) -> bool:
        return len(self.prefix + body + self.suffix) <= self.characters

    def prompt(self, body: str, tokenizer: Tokenizer) -> list[int]:
        return [
            *tokenizer.opening,
            *tokenizer.tokenize(self.prefix, control=True),
            *tokenizer.tokenize(body),
            *tokenizer.tokenize(self.suffix.rstrip(" "), control=True),
        ]

    def completion(self, body: str, tokenizer: Tokenizer) -> list[int]:
        return tokenizer.tokenize(f"{self.lead}{body} {END}")

    def to_json(self) -> str:
        return json.dumps({"version": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str | bytes) -> "PromptFormat":
        try:
            stored = json.loads(text)
            newer = stored["version"] > FORMAT_VERSION
            if not newer:
                return cls(str(stored["prefix"]), str(stored["suffix"]), int(stored["characters"]))
        except (ValueError, KeyError, TypeError) as error:
            raise RefineError("its prompt format is damaged") from error
        raise RefineError("it was made by a newer version of sat")


FORMATS = {
    "gemma": PromptFormat("<|turn>user\n", " --> <turn|>\n<|turn>model\n", 4000),
    "llama": PromptFormat("", " --> ", 6000),
}


def named_format(name: str) -> PromptFormat:
    """A published format, or a template such as `Fix this: {body} --> `."""
    prefix, found, suffix = name.replace("\\n", "\n").partition("{body}")
    if found:
        return PromptFormat(prefix, suffix, FORMATS["gemma"].characters)
    if name.lower() not in FORMATS:
        raise RefineError(
            f"unknown prompt format {name!r}: use {', '.join(FORMATS)} or a template with {{body}}"
        )
    return FORMATS[name.lower()]


def model_format(stored: str | bytes | None, architecture: str) -> PromptFormat:
    """The format that a model records, or else that of its family's published models."""
    if stored is not None:
        return PromptFormat.from_json(stored)
    return FORMATS["gemma" if architecture.startswith("gemma") else "llama"]


def disarm(word: str) -> str:
    """A word as the model sees it, which can't be read as a tag, a control token or the end."""
    text = " ".join(word.split()) or "…"
    text = text.replace("<", "‹").replace("-->", "→").replace(END, "(eod)")
    return " " * word[:1].isspace() + text.encode(errors="replace").decode()


def number_speakers(speakers: Sequence[Hashable]) -> list[int]:
    """Speakers as 1, 2, ... in order of appearance, whatever their names."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(speaker, len(numbers) + 1) for speaker in speakers]


def body(words: Sequence[str], speakers: Sequence[Hashable]) -> str:
    """A chunk of disarmed words, as it stands in the prompt."""
    return tagged.encode(words, number_speakers(speakers))
