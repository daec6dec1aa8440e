"""Parakeet as a `Recogniser`. It can't be told the language: it writes whichever it hears."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from kaldi_stage.types import RATE, Floats
from sat.models import parakeet
from sat.transcript import Word
from sat.words.chunks import loud_level
from sat.words.parakeet.features import FRAME_SECONDS, log_mel, speaker_classes
from sat.words.parakeet.forcing import Phrase, locate_words
from sat.words.parakeet.networks import Networks
from sat.words.parakeet.search import Beam, Token, search
from sat.words.parakeet.spelling import UNKNOWN, spell
from sat.words.parakeet.terms import Match, term_tree
from sat.words.recogniser import Request, Target

LANGUAGES = "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk"
GREEDY = Beam()
# With no reward for tokens, the likeliest path is often the one that skips a sentence.
BIASED = Beam(width=4, depth=8.0, reward=0.5)
WIDE = replace(BIASED, branches=3)
EAGER = Beam(depth=1.0, reward=1.0, branches=2)  # Greedy, but a masked word may beat a blank.
SHORTEST_GAP = 20  # frames
LEAD_TOKENS = 4
SURE_IN_GAP = 0.55
SHORT_CLIP = 4.0  # seconds
PADDING = 0.4  # seconds of noise on each side of a short clip
PADDING_LEVELS = (0.03, 0, 0.1)  # of that noise in each try, as shares of the clip's; 0 adds none
WORD_COST = 0.3  # A word that is less sure than this counts against its try.


class Parakeet:
    family = "parakeet"
    name = parakeet.REPO
    languages = tuple(LANGUAGES.split())
    longest_clip = 20.0
    batch_size = 1
    pads_clips = False
    follows_speakers = True

    def __init__(self, device: str = "cpu", quantised: bool | None = None) -> None:
        """By default in int8, but for a GPU, where onnxruntime has no int8 product."""
        folder = parakeet.converted(device == "cpu" if quantised is None else quantised)
        self.key = f"onnxruntime {onnxruntime.__version__} {device} {folder.parts[-2:]}"
        self._networks = Networks(folder, device)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._terms = lru_cache(maxsize=4)(self._term_tree)

    def recognise(self, clips: Sequence[Floats], request: Request) -> list[list[Word]]:
        terms = self._terms(request.vocabulary)
        if request.target:
            return [self._follow(clip, terms, request.target) for clip in clips]
        return [self._recognise(clip, terms) for clip in clips]

    def locate(self, clip: Floats, phrases: Sequence[Phrase]) -> Floats:
        """[words, 3]: the start, end and chance of given words, by forced alignment."""
        return locate_words(self._networks, self._tokenizer, clip, phrases)

    def unused_terms(self, vocabulary: str) -> str:
        return ""

    def _recognise(self, clip: Floats, terms: Match) -> list[Word]:
        """The features are normalised over the clip, which goes wrong in a short one that has
        no pause or has digital silence. So it gets noise on each side, and more tries if unsure.
        """
        if len(clip) > SHORT_CLIP * RATE or not clip.any():
            return self._decode(clip, terms)
        tries: list[list[Word]] = []
        for level in PADDING_LEVELS:
            padded, shift = _padded(clip, level) if level else (clip, 0.0)
            words = self._decode(padded, terms)
            tries.append([replace(w, start=w.start + shift, end=w.end + shift) for w in words])
            if words and min(word.confidence or 0 for word in words) > SURE_IN_GAP:
                break
        return max(tries, key=lambda words: sum((w.confidence or 0) - WORD_COST for w in words))

    def _decode(self, clip: Floats, terms: Match) -> list[Word]:
        frames = self._networks.encode(log_mel(clip))
        tokens = search(self._networks, frames, BIASED if terms.next else GREEDY, terms)
        words = spell(tokens, self._piece)
        missed = self._search_gaps(frames, tokens, words, terms)
        return sorted(words + missed, key=lambda word: word.start)

    def _follow(self, clip: Floats, terms: Match, target: Target) -> list[Word]:
        """No gaps are searched, since they are where the others talk."""
        mel = log_mel(clip)
        frames = self._networks.encode(mel, speaker_classes(target, len(mel)))
        tokens = search(self._networks, frames, BIASED if terms.next else EAGER, terms)
        return spell(tokens, self._piece)

    def _search_gaps(
        self, frames: Floats, tokens: Sequence[Token], words: Sequence[Word], terms: Match
    ) -> list[Word]:
        """The confident words that a wider beam finds in the long gaps between `words`.

        With several voices, the model may give every frame of a sentence slightly better odds of
        being blank than of opening it. Once the first token is forced, the rest are confident.
        """
        missed = []
        edges = [round(time / FRAME_SECONDS) for word in words for time in (word.start, word.end)]
        for start, stop in zip([0, *edges[1::2]], [*edges[::2], len(frames)], strict=True):
            if stop - start >= SHORTEST_GAP:
                before = [token for token in tokens if token.frame <= start][-LEAD_TOKENS:]
                found = search(self._networks, frames[start:stop], WIDE, terms, before)
                moved = (token._replace(frame=start + token.frame) for token in found)
                missed += _only_sure(spell(moved, self._piece))
        return missed

    def _term_tree(self, vocabulary: str) -> Match:
        def encode(term: str) -> list[int]:
            ids = self._tokenizer.encode(term, add_special_tokens=False).ids
            return [] if UNKNOWN in map(self._piece, ids) else ids  # It can't write every script.

        return term_tree(vocabulary, encode)

    def _piece(self, id: int) -> str:
        """A token's text. Control tokens have none."""
        text = (self._tokenizer.id_to_token(id) or "").replace("<unk>", UNKNOWN)
        return "" if text.startswith("<") and len(text) > 1 else text.replace("▁", " ")


def _padded(clip: Floats, level: float) -> tuple[Floats, float]:
    """The clip with noise in place of any zeros at its ends, and what to add to times in it."""
    first, last = np.flatnonzero(clip)[[0, -1]].tolist()
    noise = np.random.default_rng(0).normal(0, level * loud_level(clip), (2, round(PADDING * RATE)))
    padded = np.r_[noise[0], clip[first : last + 1], noise[1]].astype(np.float32)
    return padded, first / RATE - PADDING


def _only_sure(words: Sequence[Word]) -> list[Word]:
    """A forced word is unsure even when it is right, so each is judged with its neighbours."""
    chances = [word.confidence or 0 for word in words]
    return [w for n, w in enumerate(words) if fmean(chances[max(n - 1, 0) : n + 3]) > SURE_IN_GAP]
