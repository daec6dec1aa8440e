"""Train the builtin refiner's adapter on AMI, ICSI and PriMock57. It takes minutes on a GPU.

    python -m tools.train_refiner ../shared/data refine/models/builtin.safetensors

It prints a learning curve: on development text, the loss and the wrong speakers before and after.
"""

import argparse
import random
import time
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.numpy import save_file

from benchmarks.dialogues import Corpus, passage, read_corpora
from refine.prompts import number_speakers
from refine.tagging import WIDTH
from refine.training.simulation import mixed_errors
from refine.training.tagger import Example, Recipe, Tagger, as_batch

BASE, REVISION = "HuggingFaceTB/SmolLM2-135M", "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"
SHARES = {"primock": 0.14, "ami": 0.5, "icsi": 0.36}  # PriMock57 is a twentieth of the words.
SHORT = 0.12  # Share of the passages that don't fill a window.
POINTS = 5  # On the learning curve.


def example(corpus: Corpus, rng: random.Random) -> Example:
    """A passage whose given labels, as in use, name two speakers or more."""
    conversations = list(corpus.values())
    while True:
        [sentences] = rng.choices(conversations, list(map(len, conversations)))
        size = rng.randint(8, 120) if rng.random() < SHORT else WIDTH * 4 // 5
        words, names = passage(sentences, size, rng)
        right = [number - 1 for number in number_speakers(names)]
        given = mixed_errors(words, right, rng) if words else []
        if len(set(given)) > 1:
            return words, given, right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("adapter", type=Path)
    parser.add_argument("--base", type=Path, help=f"a folder in place of {BASE}")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--rank", type=int, default=16)
    parser.add_argument("--workers", type=int, default=4, help="processes that draw passages")
    args = parser.parse_args()
    base = args.base or Path(snapshot_download(BASE, revision=REVISION))
    recipe = Recipe(args.steps, args.batch, args.rate, args.rank)
    tagger = Tagger(base, recipe, "cuda" if torch.cuda.is_available() else "cpu")
    training, rng = read_corpora(args.data, "train"), random.Random(0)
    development = {
        name: as_batch(tagger.encoder, [example(corpus, rng) for _ in range(6 * args.batch)])
        for name, corpus in read_corpora(args.data, "dev").items()
    }

    def draw(rng: random.Random) -> Example:
        return example(training[rng.choices(list(SHARES), list(SHARES.values()))[0]], rng)

    began = time.monotonic()
    for step in tagger.train(draw, args.workers):
        if step * POINTS % args.steps < POINTS:
            scores = (
                "{} {:.4f} {} to {}".format(name, *tagger.score(batch))
                for name, batch in development.items()
            )
            print(f"Step {step}, {time.monotonic() - began:.0f} s:", ", ".join(scores), flush=True)
            save_file(tagger.adapter(), args.adapter, {"version": "1"})


if __name__ == "__main__":
    main()
