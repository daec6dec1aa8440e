"""Train the builtin refiner on AMI, ICSI and PriMock57, on one core.

    python -m tools.train_refiner ../shared/data refine/models/builtin.safetensors

It prints a learning curve: on development text, the loss and the wrong speakers before and after.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import torch

from benchmarks.dialogues import Corpus, passage, read_corpora
from refine.prompts import number_speakers
from refine.tagger import WINDOW, Ints
from refine.training.simulation import mixed_errors
from refine.training.tagger import Example, Network, as_batch, train

SHARES = {"primock": 0.22, "ami": 0.46, "icsi": 0.32}  # PriMock57 is a twentieth of the words.
SIZES = (12, 32, 96, 160, 160, 160, WINDOW, WINDOW)  # Words in each passage of a batch.
BATCH_WORDS = 3200
VOCABULARY = 1500
POINTS = 10  # On the learning curve.


def commonest_words(corpora: dict[str, Corpus]) -> dict[str, int]:
    """Numbered from 1, with each corpus weighted as in training."""
    shares: dict[str, float] = {}
    for name, corpus in corpora.items():
        counts = Counter(w.lower() for each in corpus.values() for s in each for w, _ in s.words)
        total = counts.total()
        for word, count in counts.items():
            shares[word] = shares.get(word, 0) + SHARES[name] * count / total
    ranked = sorted(shares, key=shares.__getitem__, reverse=True)[:VOCABULARY]
    numbers = {word: number for number, word in enumerate(ranked, 1)}
    return numbers | {"ok": numbers["okay"], "mhm": numbers["mm-hmm"]}


def example(corpus: Corpus, size: int, rng: random.Random) -> Example:
    """`size` words whose given labels name two speakers or more."""
    conversations = list(corpus.values())
    while True:
        [sentences] = rng.choices(conversations, list(map(len, conversations)))
        words, names = passage(sentences, size, rng)
        right = [number - 1 for number in number_speakers(names)]
        if len(words) == size and len(set(given := mixed_errors(words, right, rng))) > 1:
            return words, given, right


def batches(
    corpora: dict[str, Corpus], vocabulary: dict[str, int], seed: int
) -> Callable[[], Ints]:
    rng = random.Random(seed)

    def draw() -> Ints:
        size = rng.choice(SIZES)
        names = rng.choices(list(SHARES), list(SHARES.values()), k=min(BATCH_WORDS // size, 64))
        return as_batch([example(corpora[name], size, rng) for name in names], vocabulary)

    return draw


@torch.no_grad()
def summary(network: Network, batch: Ints) -> str:
    before, after = (each != batch[3] for each in (batch[2], network(batch).argmax(-1).numpy()))
    return f"{network.loss(batch):.4f} {before.sum()} to {after.sum()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--steps", type=int, default=3500)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    training, rng = read_corpora(args.data, "train"), random.Random(0)
    network = Network(vocabulary := commonest_words(training))
    development = {
        name: as_batch([example(corpus, WINDOW, rng) for _ in range(96)], vocabulary)
        for name, corpus in read_corpora(args.data, "dev").items()
    }
    for step in train(network, batches(training, vocabulary, seed=1), args.steps):
        if step * POINTS % args.steps < POINTS:
            scores = (f"{name} {summary(network, batch)}" for name, batch in development.items())
            print(f"Step {step}, {time.process_time():.0f} CPU s:", ", ".join(scores), flush=True)
            args.weights.write_bytes(network.to_bytes())


if __name__ == "__main__":
    main()
