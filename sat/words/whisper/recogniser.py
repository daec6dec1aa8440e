"""Whisper as a `Recogniser`, and as the judge of which language is spoken."""

import hashlib
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kaldi_stage.types import RATE, Floats
from sat.transcript import Word
from sat.words.recogniser import Request
from sat.words.whisper import guards
from sat.words.whisper.features import HOP_SAMPLES, STEP_SECONDS, log_mel
from sat.words.whisper.interface import Decoded, Engine, Search
from sat.words.whisper.timing import time_words
from sat.words.whisper.tokens import spaced_for_opening

BEAMS = 3
MOST_TOKENS = 224  # half of the decoder's context
TOKENS_PER_SECOND = 25  # enough for the scripts that take a token for each byte
FRAGMENT_TOKENS_PER_SECOND = 8  # in English, in the second pass, whose fragments often start a loop
MOST_HINT_TOKENS = 170
BRIEF_SECONDS = 10  # A window cut down to this tells languages apart as well as a whole one.
KEPT_WINDOWS = 8
# Whisper carries on in the manner of the text before. After dialogue like this it keeps its
# punctuation, and writes down the short replies and restarts that it would otherwise tidy away.
# The Chinese is the same in simplified and traditional characters, so it asks for neither.
STYLE = {
    "en": " So, how did it go? Well, I, I think it went fine. Yeah? Yeah. Right, and then what?",
    "zh": "你好，最近好不好？我想，也不差。是的，再往下呢？",
}


class Whisper:
    family = "whisper"
    longest_clip = 29.5  # A full window makes it hold back the last sentence for the next.
    pads_clips = True
    follows_speakers = False

    def __init__(self, engine: Engine) -> None:
        self.name, self.key, self.batch_size = engine.name, engine.key, engine.batch_size
        self.languages = engine.tokens.languages
        self._engine = engine
        self._kept: deque[tuple[bytes, Floats]] = deque(maxlen=KEPT_WINDOWS)

    def identify(self, clip: Floats) -> Floats:
        """The chance of each language in the clip's first seconds."""
        mel = log_mel(clip[: BRIEF_SECONDS * RATE], self._engine.mel_bins)
        brief = mel[:, : BRIEF_SECONDS * RATE // HOP_SAMPLES]
        encoded = self._engine.encode(brief if self._engine.takes_short_windows else mel)
        return self._engine.languages(encoded)

    def identify_parts(self, clip: Floats, count: int) -> Floats:
        """[count, languages], for equal parts of a clip. `recognise` won't encode it again.

        Whisper judges a whole window mostly by its opening, so each part fills a window by itself.
        """
        self._kept.append((_digest(clip), encoded := self._encode(clip)))
        parts = np.array_split(encoded[: round(len(clip) / RATE / STEP_SECONDS)], count)
        windows = [np.resize(part, encoded.shape) for part in parts] if count > 1 else [encoded]
        return np.array([self._engine.languages(window) for window in windows])

    def recognise(self, clips: Sequence[Floats], request: Request) -> list[list[Word]]:
        encoded = np.stack([self._encode(clip) for clip in clips])
        search = self._search(request, max(map(len, clips)) / RATE)
        decoded = self._engine.generate(encoded, search)
        return [
            self._time(len(clip) / RATE, window, answer, search, request)
            for clip, window, answer in zip(clips, encoded, decoded, strict=True)
        ]

    def unused_terms(self, vocabulary: str) -> str:
        return self._engine.tokens.decode(self._hint(vocabulary)[MOST_HINT_TOKENS:-1]).strip(" ,")

    def _hint(self, vocabulary: str) -> list[int]:
        terms = " ".join(vocabulary.split()).rstrip(".")
        return self._engine.tokens.encode(f" {terms}.") if terms else []

    def _search(self, request: Request, seconds: float) -> Search:
        prompt = self._hint(request.vocabulary)[:MOST_HINT_TOKENS]
        fragments = request.again and request.written == "en"
        pace = FRAGMENT_TOKENS_PER_SECOND if fragments else TOKENS_PER_SECOND
        most = min(MOST_TOKENS, round(pace * seconds) + TOKENS_PER_SECOND)
        if not request.again:  # The second pass asks another way, or the answer would be the same.
            prompt += self._engine.tokens.encode(STYLE.get(request.written, ""))
        return Search(request.language, prompt, BEAMS, request.again, most, request.translate)

    def _encode(self, clip: Floats) -> Floats:
        if (encoded := dict(self._kept.copy()).get(_digest(clip))) is not None:
            return encoded
        return self._engine.encode(log_mel(clip, self._engine.mel_bins))

    def _time(
        self, seconds: float, encoded: Floats, decoded: Decoded, search: Search, request: Request
    ) -> list[Word]:
        tokens = self._engine.tokens
        text = [token for token in decoded.tokens if token < tokens.end]
        first_round = guards.before_loop(text)
        # People do repeat themselves. But they stop, and there is sound for every round.
        if len(decoded.tokens) >= search.most_tokens - 1:
            text = first_round
        words = self._align(text, seconds, encoded, search)
        if text != first_round and guards.are_crammed(words[len(tokens.spell(first_round)) :]):
            words = self._align(first_round, seconds, encoded, search)
        if not request.translate:  # A translation changes the order, so words may take no time.
            words = guards.without_crammed(words)
        words = guards.without_made_up_fillers(words, request.written)
        if request.again or guards.is_doubtful(words, decoded.silence):
            words = guards.only_sure(words, decoded.silence)
        return [replace(word, text=spaced_for_opening(word.text)) for word in words[:1]] + words[1:]

    def _align(
        self, text: list[int], seconds: float, encoded: Floats, search: Search
    ) -> list[Word]:
        if not (spellings := self._engine.tokens.spell(text)):
            return []
        steps = max(8, round(seconds / STEP_SECONDS))  # more than the median filter spans
        return time_words(spellings, self._engine.align(encoded, search, text, steps))


def _digest(clip: Floats) -> bytes:
    return hashlib.sha256(clip.tobytes()).digest()
