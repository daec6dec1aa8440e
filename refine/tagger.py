"""The builtin refiner: a small recurrent network that gives each word's odds for each speaker.

One bidirectional LSTM, the reader, sees the words, their punctuation and where the given speaker
changes. A second, the follower, runs over its output once for each speaker, told which words that
speaker was given. So no weight belongs to any one speaker, and names and order make no difference.
`refine.training.tagger` has the same network in torch.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from refine.evidence import Proposal
from refine.prompts import number_speakers

BUILTIN = Path(__file__).with_name("models") / "builtin.safetensors"
WINDOW, HOP = 200, 50  # Words. A word's chances are averaged over the windows that hold it.
BATCH = 64  # Windows.
MARKS = {",": 1, ";": 1, ":": 1, ".": 2, "!": 2, "?": 3}
SHAPES = 32  # A mark or none, a capital or none, and a change of speaker or none on each side.
LABEL_INPUTS = 9  # The follower's, beside the reader's output.
GIVEN = 3.0  # Added to the given speaker's logit, so that the network starts out by keeping it.

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]


def encode(words: Sequence[str], speakers: Sequence[int], vocabulary: Mapping[str, int]) -> Ints:
    """[2, words]: each word's number in the vocabulary, or 0, and its shape."""
    numbers, shapes = [], []
    for word in words:
        text = word.strip().replace("’", "'").strip("\"“”'‘()[]")
        bare = text.rstrip(".,?!;:…-–—")
        numbers.append(vocabulary.get(bare.lower(), 0))
        mark = 0 if text.endswith("..") else MARKS.get(text[-1:], 0)
        shapes.append(mark + 4 * bare[:1].isupper())
    changes = np.diff(speakers) != 0
    return np.array([numbers, shapes + 8 * np.r_[0, changes] + 16 * np.r_[changes, 0]])


def talk_lengths(speakers: Sequence[int]) -> Floats:
    """[words, 3]: how much each word's speaker says in all, in a mean turn and in the longest.

    A spurious speaker has many turns, and none is long.
    """
    who = np.array(speakers)
    starts = np.flatnonzero(np.diff(who, prepend=-1))
    longest = np.zeros(who.max() + 1)
    np.maximum.at(longest, who[starts], np.diff(starts, append=len(who)))
    said, turns = np.bincount(who)[who], np.bincount(who[starts])[who]
    counts = np.minimum([said, said / turns, longest[who]], [[400], [50], [100]])
    return (np.log(counts.T) / 2 - 1).astype(np.float32)


def streams(speakers: Ints, lengths: Floats) -> tuple[Ints, Ints, Floats]:
    """The follower's sequences, from [words, windows] of speakers from 0 and their talk lengths.

    Returns each one's window and speaker, and [words, sequences, LABEL_INPUTS]: whether the word
    was given to that speaker, and the share of the window and the talk lengths of both the word's
    speaker and that one.
    """
    windows, who = np.nonzero(np.arange(speakers.max() + 1) <= speakers.max(axis=0)[:, None])
    own = speakers[:, windows] == who
    shares = np.zeros((speakers.shape[1], who.max() + 1))
    shares[windows, who] = np.log(own.mean(axis=0)) / 2
    of_word = np.dstack([shares[np.arange(len(shares)), speakers], lengths])[:, windows]
    of_stream = np.broadcast_to(of_word[own.argmax(axis=0), np.arange(len(who))], of_word.shape)
    return windows, who, np.dstack([4 * own - 2, of_word, of_stream]).astype(np.float32)


class Tagger:
    def __init__(self, path: Path = BUILTIN) -> None:
        with safe_open(path, "np") as file:
            self.vocabulary = json.loads(file.metadata()["vocabulary"])
            names = file.keys()
            self.weights = {name: file.get_tensor(name).astype(np.float32) for name in names}

    def propose(self, words: Sequence[str], speakers: Sequence[int]) -> Proposal:
        """Each word's likeliest speaker, and the odds for that one against the given one."""
        if len(set(speakers)) < 2:
            return [(speaker, 0.0) for speaker in speakers]
        chances = self.chances(words, speakers) + 1e-9
        odds = np.log(chances.max(axis=1) / chances[np.arange(len(words)), speakers])
        return list(zip(chances.argmax(axis=1).tolist(), odds.tolist(), strict=True))

    def chances(self, words: Sequence[str], speakers: Sequence[int]) -> Floats:
        """[words, speakers]. A speaker with no word in a window has no chance there."""
        size = min(WINDOW, len(words))
        encoded, lengths = encode(words, speakers, self.vocabulary), talk_lengths(speakers)
        starts = [*range(0, len(words) - size, HOP), len(words) - size]
        taper = np.hanning(size + 2)[1:-1, None]  # A window knows least at its edges.
        total = np.zeros((len(words), max(speakers) + 1), np.float32)
        for first in range(0, len(starts), BATCH):
            spans = [slice(start, start + size) for start in starts[first : first + BATCH]]
            local = np.array([number_speakers(speakers[span]) for span in spans]).T - 1
            places = np.array([np.r_[span] for span in spans]).T
            logits = self.logits(encoded[:, places], local, lengths[places])
            odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
            weighted = (odds / odds.sum(axis=-1, keepdims=True)).swapaxes(0, 1) * taper
            for span, own in zip(spans, weighted, strict=True):
                present = list(dict.fromkeys(speakers[span]))
                total[span, present] += own[:, : len(present)]
        return total / total.sum(axis=1, keepdims=True)

    def logits(self, encoded: Ints, speakers: Ints, lengths: Floats) -> Floats:
        """[words, windows, speakers], from [2, words, windows] and what `streams` takes."""
        embedded = self.weights["words.weight"][encoded[0]]
        embedded += self.weights["shapes.weight"][encoded[1]]
        read = self._linear("narrow", self._both_ways("reader", embedded))
        windows, who, inputs = streams(speakers, lengths)
        followed = self._both_ways("follower", np.concatenate([read[:, windows], inputs], axis=-1))
        logits = np.full((*speakers.shape, who.max() + 1), -np.inf, np.float32)
        scores = self._linear("score", followed)[..., 0] + (inputs[..., 0] > 0)
        logits[:, windows, who] = GIVEN * scores
        return logits

    def _linear(self, name: str, x: Floats) -> Floats:
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _both_ways(self, name: str, x: Floats) -> Floats:
        forwards = self._lstm(name + ".{}_l0", x)
        backwards = self._lstm(name + ".{}_l0_reverse", x[::-1])[::-1]
        return np.concatenate([forwards, backwards], axis=-1)

    def _lstm(self, name: str, x: Floats) -> Floats:
        """[steps, sequences, hidden], with torch's names and order of gates."""
        parts = "weight_ih", "weight_hh", "bias_ih", "bias_hh"
        inward, recurrent, *biases = (self.weights[name.format(part)] for part in parts)
        outputs = np.empty((*x.shape[:2], recurrent.shape[1]), np.float32)
        hidden = cell = np.zeros_like(outputs[0])
        for step, drive in enumerate(x @ inward.T + sum(biases)):
            enter, forget, new, leave = np.split(drive + hidden @ recurrent.T, 4, axis=1)
            cell = _sigmoid(forget) * cell + _sigmoid(enter) * np.tanh(new)
            outputs[step] = hidden = _sigmoid(leave) * np.tanh(cell)
        return outputs


def _sigmoid(x: Floats) -> Floats:
    return (1 + np.tanh(x / 2)) / 2
