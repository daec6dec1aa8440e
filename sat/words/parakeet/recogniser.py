"""Parakeet as a `Recogniser`. It can't be told the language: it writes whichever it hears."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean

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
GREEDY = Beam()
# With no reward for tokens, the likeliest path is often the one that skips a sentence.
BIASED = Beam(width=4, depth=8.0, reward=0.5)
WIDE = replace(BIASED, branches=3)
SHORTEST_GAP = 20  # frames
LEAD_TOKENS = 4
SURE_IN_GAP = 0.55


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
        return [self._decode(self._networks.encode(log_mel(clip)), terms) for clip in clips]

    def unused_terms(self, vocabulary: str) -> str:
        return ""

    def _decode(self, frames: Floats, terms: Match) -> list[Word]:
        """Greedily, and then widely wherever that left a gap.

        With several voices, the model may give every frame of a sentence slightly better odds of
        being blank than of opening it. Once the first token is forced, the rest are confident.
        """
        tokens = search(self._networks, frames, BIASED if terms.next else GREEDY, terms)
        words = self._spell(tokens)
        edges = [round(time / FRAME_SECONDS) for word in words for time in (word.start, word.end)]
        for start, stop in zip([0, *edges[1::2]], [*edges[::2], len(frames)], strict=True):
            if stop - start >= SHORTEST_GAP:
                before = [token for token in tokens if token.frame <= start][-LEAD_TOKENS:]
                found = search(self._networks, frames[start:stop], WIDE, terms, before)
                moved = (token._replace(frame=start + token.frame) for token in found)
                words += _only_sure(self._spell(moved))
        return sorted(words, key=lambda word: word.start)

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
            if text.startswith(" "):
                words.append(Word(" " + text.lstrip(), start, end, confidence=token.chance))
            elif words and spoken:
                chance = min(words[-1].confidence or 0, token.chance)
                words[-1] = replace(
                    words[-1], text=words[-1].text + text, end=end, confidence=chance
                )
            elif words:
                words[-1] = replace(words[-1], text=words[-1].text + text)
        return [word for word in words if any(c.isalnum() or c in "%&€$£" for c in word.text)]


def _only_sure(words: Sequence[Word]) -> list[Word]:
    """A forced word is unsure even when it is right, so each is judged with its neighbours."""
    chances = [word.confidence or 0 for word in words]
    return [w for n, w in enumerate(words) if fmean(chances[max(n - 1, 0) : n + 3]) > SURE_IN_GAP]
