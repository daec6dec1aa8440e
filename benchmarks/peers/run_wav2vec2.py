"""WhisperX's alignment method: wav2vec 2.0's letter probabilities, and CTC's best path."""

import numpy as np
import torch
from transformers import AutoTokenizer, Wav2Vec2ForCTC

MODEL = "facebook/wav2vec2-base-960h"
RATE = 16_000


class Wav2Vec2:
    def __init__(self) -> None:
        torch.set_num_threads(1)
        self._model = Wav2Vec2ForCTC.from_pretrained(MODEL).eval()
        self._letters = AutoTokenizer.from_pretrained(MODEL).get_vocab()

    def starts(
        self, samples: np.ndarray, words: list[str], start: float, end: float
    ) -> list[float]:
        """Each word's start, within the segment from `start` to `end`."""
        clip = samples[int(start * RATE) : int(end * RATE)]
        clip = np.pad(clip, (0, max(400 - len(clip), 0)))
        with torch.inference_mode():
            scores = self._model(torch.from_numpy(clip)[None]).logits[0].log_softmax(-1).numpy()
        spelled = ["".join(c for c in word.upper() if c in self._letters) + "|" for word in words]
        ids = [self._letters[letter] for letter in "".join(spelled)[:-1]]
        if not 0 < len(ids) <= len(scores):  # WhisperX then falls back on the segment's times.
            return np.linspace(start, end, len(words), endpoint=False).tolist()
        frames = _best_frames(scores, ids, self._model.config.pad_token_id)
        firsts = np.cumsum([0, *map(len, spelled[:-1])]).clip(max=len(ids) - 1)
        return (start + frames[firsts] * len(clip) / RATE / len(scores)).tolist()


def _best_frames(scores: np.ndarray, ids: list[int], blank: int) -> np.ndarray:
    """Each letter's frame. In every other frame the path stays, at the price of a blank."""
    best = np.r_[0.0, np.full(len(ids), -np.inf)]
    advanced = np.zeros((len(scores), len(ids)), bool)
    for frame, row in enumerate(scores):
        stay, advance = best + row[blank], best[:-1] + row[ids]
        advanced[frame] = advance > stay[1:]
        best = np.r_[stay[0], np.maximum(stay[1:], advance)]
    frames, letter = np.zeros(len(ids), int), len(ids) - 1
    for frame in reversed(range(len(scores))):
        if letter >= 0 and advanced[frame, letter]:
            frames[letter], letter = frame, letter - 1
    return frames
