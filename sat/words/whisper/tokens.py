"""Whisper's tokens, and how they group into words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer

from sat.errors import SatError
from sat.text.punctuation import OPENERS, UNSPACED

ENGLISH_ONLY_END = 50_256  # The id of <|endoftext|> in the *.en models.


@dataclass(frozen=True)
class Spelling:
    """One word, and the tokens that are spoken in it: closing punctuation takes no time."""

    text: str
    first: int
    stop: int


class Tokens:
    """A model's tokenizer, with the special tokens that decoding needs."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.end = self._special("endoftext")  # Every text token has a lower id.
        self.no_timestamps = self._special("notimestamps")
        self.previous = self._special("startofprev")
        self._start = self._special("startoftranscript")
        self.multilingual = self.end != ENGLISH_ONLY_END
        ids = range(self._start + 1, self._special("translate"))
        codes = tuple(str(tokenizer.id_to_token(token)).strip("<|>") for token in ids)
        self.languages = codes if self.multilingual else ("en",)

    def start(self, language: str, translate: bool = False) -> list[int]:
        """The tokens that ask for a transcript of this language, or for its English translation."""
        if not self.multilingual:
            return [self._start]
        task = "translate" if translate else "transcribe"
        return [self._start, self._special(language), self._special(task)]

    def encode(self, text: str) -> list[int]:
        """A user's text, which can't smuggle in a special token."""
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        return [token for token in ids if token < self.end]

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens)))

    def spell(self, tokens: Sequence[int]) -> list[Spelling]:
        """Group text tokens into words. In a script without spaces, each token is a word."""
        words: list[Spelling] = []
        for piece in self._pieces(tokens):
            if not words or _starts_word(words[-1].text, piece.text):
                words.append(piece)
                continue
            last = words[-1]
            stop = piece.stop if _is_spoken(piece.text) else last.stop
            words[-1] = Spelling(last.text + piece.text, last.first, stop)
        return [word for word in words if _is_spoken(word.text)]

    def _pieces(self, tokens: Sequence[int]) -> Iterator[Spelling]:
        """The shortest runs of tokens that are whole characters; a token may hold part of one."""
        first = 0
        for stop in range(1, len(tokens) + 1):
            text = self.decode(tokens[first:stop])
            if not text.endswith("\ufffd") or stop == len(tokens):
                if text := text.replace("\ufffd", ""):
                    yield Spelling(re.sub(r"\s+", " ", text), first, stop)
                first = stop

    def _special(self, name: str) -> int:
        token = self._tokenizer.token_to_id(f"<|{name}|>")
        if token is None:
            raise SatError(f"tokenizer.json: not Whisper's: it has no <|{name}|> token")
        return token


def spaced_for_opening(text: str) -> str:
    """A word as it should follow other text: after a space, unless its script has none."""
    text = text.lstrip()
    return text if UNSPACED.match(text) else " " + text


def _is_spoken(text: str) -> bool:
    return any(c.isalnum() or c in "%&#@" or unicodedata.category(c)[0] in "MS" for c in text)


def _starts_word(before: str, text: str) -> bool:
    if not _is_spoken(before) or before[-1] in OPENERS + " ":
        return False  # An opening mark, or a bare space, waits for its word.
    if not _is_spoken(text):
        return text.isspace() or text.lstrip()[0] in OPENERS or text in (' "', " '", " -")
    if unicodedata.category(text[0])[0] == "M":
        return False
    return text[0] == " " or bool(UNSPACED.match(text) or UNSPACED.match(before[-1]))
