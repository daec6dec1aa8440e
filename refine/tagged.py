"""DiarizationLM's text: `<speaker:1> word word <speaker:2> word`.

Words keep their leading space, so joining them gives the running text in any script. A word that
looks like a tag is written with a backslash before it.
"""

import re
from collections.abc import Sequence
from itertools import groupby

# Chinese and Japanese: kana, then the blocks of Han characters.
UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

_OPENING = r"<\s*speaker\s*:"
TAG = re.compile(rf"(?<!\\){_OPENING}\s*((?:\\.|[^\\<>\n])+)>", re.IGNORECASE)
_TO_ESCAPE = re.compile(rf"(?={_OPENING})", re.IGNORECASE)
_ESCAPE = re.compile(rf"\\(?={_OPENING})", re.IGNORECASE)
_CHARACTER = re.compile(f"[{UNSPACED}]")
_SPACE_BETWEEN_CHARACTERS = re.compile(rf"(?<=[{UNSPACED}]) +(?=[{UNSPACED}])")
_BEFORE_CHARACTER = re.compile(rf"(?<=\S)(?=[{UNSPACED}])")


def tag(speaker: object) -> str:
    name = re.sub(r"[\\<>]", r"\\\g<0>", " ".join(str(speaker).split()))
    return f"<speaker:{name}>"


def encode(words: Sequence[str], speakers: Sequence[object], between_turns: str = " ") -> str:
    """Running text with a tag before each turn."""
    turns = []
    for speaker, turn in groupby(zip(words, speakers, strict=True), key=lambda pair: pair[1]):
        text = "".join(word for word, _ in turn).strip()
        turns.append(tag(speaker) + " " + _TO_ESCAPE.sub(r"\\", text))
    return between_turns.join(turns)


def decode(text: str) -> tuple[list[str], list[str | None]]:
    """The words and each one's speaker, which is None before the first tag.

    Chinese or Japanese that isn't already split into words gives a word for each character.
    """
    parts = TAG.split(text)
    names = [None, *(re.sub(r"\\(.)", r"\1", name.strip()) for name in parts[1::2])]
    # Split into words, such text has a space after every second character or so.
    unspaced = 5 * len(_SPACE_BETWEEN_CHARACTERS.findall(text)) < len(_CHARACTER.findall(text))
    words: list[str] = []
    speakers: list[str | None] = []
    for name, turn in zip(names, parts[::2], strict=True):
        found = [" " + word for word in _ESCAPE.sub("", turn).split()]
        if unspaced and found:
            found = [piece for word in found for piece in _BEFORE_CHARACTER.split(word)]
            if _CHARACTER.match(found[0], 1):
                found[0] = found[0][1:]  # That space only set the tag apart.
        words += found
        speakers += [name] * len(found)
    return words, speakers
