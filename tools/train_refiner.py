"""Train the builtin refiner on AMI, ICSI and PriMock57, on one core.

    python -m tools.train_refiner ../shared/data refine/models/builtin.safetensors

It prints a learning curve: on development text, the loss and the wrong speakers before and after.
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

import torch
from safetensors.torch import load_file

from benchmarks.dialogues import Corpus, passage, read_corpora
from refine.prompts import number_speakers
from refine.tagger import WINDOW, talk_lengths
from refine.training.simulation import mixed_errors, with_newcomer
from refine.training.tagger import Batch, Example, Network, as_batch, train

SHARES = {"primock": 0.22, "ami": 0.46, "icsi": 0.32}  # PriMock57 is a twentieth of the words.
SIZES = (12, 32, 96, 160, 160, 160, WINDOW, WINDOW)  # Words in each passage of a batch.
BATCH_WORDS = 3200
PASSAGES, MOST_CUTS = (1, 1, 2, 3, 5), 3  # A transcript's length, in examples; those taken.
NEWCOMERS = 0.35  # The share of two-party passages that gain a speaker; of others, less.
VOCABULARY = 2500
POINTS = 5  # On the learning curve.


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


def examples(corpus: Corpus, size: int, rng: random.Random) -> list[Example]:
    """A few cuts of `size` words from one transcript, each with two given speakers or more."""
    conversations = list(corpus.values())
    [sentences] = rng.choices(conversations, list(map(len, conversations)))
    words, names = passage(sentences, size * rng.choice(PASSAGES), rng)
    if len(words) < size:
        return []
    right = [number - 1 for number in number_speakers(names)]
    if rng.random() < NEWCOMERS / max(*right, 1):
        right = with_newcomer(right, rng)
    lengths = talk_lengths(given := mixed_errors(words, right, rng))
    cuts = [slice(stop - size, stop) for stop in range(size, len(words) + 1, size)]
    mixed = [cut for cut in cuts if len(set(given[cut])) > 1]
    return [Example(words[cut], given[cut], right[cut], lengths[cut]) for cut in mixed[:MOST_CUTS]]


def draw(corpora: dict[str, Corpus], size: int, count: int, rng: random.Random) -> list[Example]:
    drawn: list[Example] = []
    while len(drawn) < count:
        [name] = rng.choices(list(corpora), [SHARES[name] for name in corpora])
        drawn += examples(corpora[name], size, rng)
    return drawn[:count]


@torch.no_grad()
def summary(network: Network, batch: Batch) -> str:
    found = network(batch).argmax(-1).numpy()
    before, after = ((each != batch.right).sum() for each in (batch.given, found))
    return f"{network.loss(batch):.4f} {before} to {after}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--steps", type=int, default=9000)
    parser.add_argument("--width", type=int, default=96)
    parser.add_argument("--start", type=Path, help="weights to go on from, at a third of the rates")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    training, rng = read_corpora(args.data, "train"), random.Random(0)
    network = Network(vocabulary := commonest_words(training), args.width)
    if args.start:
        network.load_state_dict(load_file(args.start))
    development = {
        name: as_batch(draw({name: corpus}, WINDOW, 192, rng), vocabulary)
        for name, corpus in read_corpora(args.data, "dev").items()
    }

    def batch() -> Batch:
        size = rng.choice(SIZES)
        return as_batch(draw(training, size, min(BATCH_WORDS // size, 64), rng), vocabulary)

    for step in train(network, batch, args.steps, 1 / 3 if args.start else 1):
        if step * POINTS % args.steps < POINTS:
            scores = (f"{name} {summary(network, own)}" for name, own in development.items())
            print(f"Step {step}, {time.process_time():.0f} CPU s:", ", ".join(scores), flush=True)
            args.weights.write_bytes(network.to_bytes())


if __name__ == "__main__":
    main()
