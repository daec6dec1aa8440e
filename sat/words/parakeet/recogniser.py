"""Parakeet as a `Recogniser`. It can't be told the language: it writes whichever it hears."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import onnxruntime
from tokenizers import Tokenizer

from kaldi_stage.types import Floats
from sat.models import parakeet
from sat.transcript import Word
from sat.words.parakeet.features import FRAME_SECONDS, log_mel
from sat.words.parakeet.networks import Networks
from sat.words.parakeet.search import Beam, Token, search
from sat.words.parakeet.terms import Match, term_tree
from sat.words.recogniser import Request

LANGUAGES = "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk"
BEAM = Beam(4, 8.0, 0.4)


class Parakeet:
    family = "parakeet"
    name = parakeet.REPO
    languages = tuple(LANGUAGES.split())
    longest_clip = 20.0
    batch_size = 1
    pads_clips = False

    def __init__(self, device: str = "cpu", quantised: bool | None = None) -> None:
        """By default in int8, but for a GPU, where onnxruntime has no int8 product."""
        folder = parakeet.converted(device == "cpu" if quantised is None else quantised)
        self.key = f"onnxruntime {onnxruntime.__version__} {device} {folder.parts[-2:]}"
        self._networks = Networks(folder, device)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._terms = lru_cache(maxsize=4)(self._term_tree)

    def recognise(self, clips: Sequence[Floats], request: Request) -> list[list[Word]]:
        terms = self._terms(request.vocabulary)
        return [self._spell(self._decode(self._networks.encode(log_mel(c)), terms)) for c in clips]

    def unused_terms(self, vocabulary: str) -> str:
        return ""

    def _decode(self, frames: Floats, terms: Match) -> Sequence[Token]:
        return search(self._networks, frames, BEAM, terms)

    def _term_tree(self, vocabulary: str) -> Match:
        def encode(term: str) -> list[int]:
            ids = self._tokenizer.encode(term, add_special_tokens=False).ids
            return ids if all(map(self._piece, ids)) else []  # It can't write every script.

        return term_tree(vocabulary, encode)

    def _piece(self, id: int) -> str:
        """A token's text. Control tokens, such as `<unk>`, have none."""
        text = self._tokenizer.id_to_token(id) or ""
        return "" if text.startswith("<") and len(text) > 1 else text.replace("▁", " ")

    def _spell(self, tokens: Iterable[Token]) -> list[Word]:
        """A word is as sure as its least sure token. Punctuation takes no time."""
        words: list[Word] = []
        for token in tokens:
            text, start = self._piece(token.id), token.frame * FRAME_SECONDS
            end = start + max(token.frames, 1) * FRAME_SECONDS
            spoken = any(map(str.isalnum, text))
            if text.startswith(" ") or (spoken and not words):
                words.append(Word(" " + text.lstrip(), start, end, confidence=token.chance))
            elif words and spoken:
                chance = min(words[-1].confidence or 0, token.chance)
                words[-1] = replace(
                    words[-1], text=words[-1].text + text, end=end, confidence=chance
                )
            elif words:
                words[-1] = replace(words[-1], text=words[-1].text + text)
        return [word for word in words if any(c.isalnum() or c in "%&€$£" for c in word.text)]
