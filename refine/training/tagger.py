"""Training a Llama model as a tagger: LoRA, attention both ways, and a loss on each word."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import DataLoader

from refine.hf import HfTokenizer, load_network
from refine.tagging import LETTERS, WIDTH, Encoder

PROJECTIONS = (
    *(f"self_attn.{name}_proj" for name in "qkvo"),
    *(f"mlp.{name}_proj" for name in ("gate", "up", "down")),
)
SCALE = 2.0  # LoRA's alpha over its rank.
WARM_UP, COOL_DOWN = 0.05, 0.6  # Shares of the steps.
UNSCORED = -100

Example = tuple[Sequence[str], Sequence[int], Sequence[int]]  # Words, given and right speakers.


@dataclass(frozen=True, slots=True)
class Recipe:
    steps: int
    batch: int
    rate: float
    rank: int
    seed: int = 0


def as_batch(encoder: Encoder, examples: Sequence[Example]) -> NDArray[np.int64]:
    """[3, examples, WIDTH]: the tokens, padded with -1, and the given and the right letters.

    Each example is cut to one window. A word whose speaker has no letter there stays as it is.
    """
    batch = np.full((3, len(examples), WIDTH), UNSCORED)
    batch[0] = -1
    for row, (words, given, right) in enumerate(examples):
        window = encoder.window(words, given)
        letters = dict(zip(given, window.speakers, strict=False))
        batch[0, row, : len(window.tokens)] = window.tokens
        batch[1, row, window.places] = window.speakers
        batch[2, row, window.places] = list(map(letters.get, right, window.speakers))
    return batch


class Tagger:
    """A frozen network, and the two low-rank factors of each projection, stacked over layers."""

    def __init__(self, folder: Path, recipe: Recipe, device: str = "cpu") -> None:
        self.recipe, self.device, self.encoder = recipe, device, Encoder(HfTokenizer(folder))
        network = load_network(folder, torch.bfloat16 if device == "cuda" else torch.float32)
        self.network = network.to(device).requires_grad_(False).model
        self.head = network.lm_head.weight[self.encoder.letters].float()
        torch.manual_seed(recipe.seed)
        self.base, self.factors = {}, {}
        for name in PROJECTIONS:
            weights = [layer.get_submodule(name).weight for layer in self.network.layers]
            self.base[name] = torch.stack(weights).float()
            layers, outputs, inputs = self.base[name].shape
            down = torch.randn(layers, recipe.rank, inputs) / (3 * inputs) ** 0.5
            up = torch.zeros(layers, outputs, recipe.rank)
            self.factors[name] = [each.to(device).requires_grad_() for each in (up, down)]

    def log_chances(self, batch: torch.Tensor) -> torch.Tensor:
        """[examples, WIDTH, letters]."""
        # Adding the factors to the weights takes far fewer kernels than running them as layers.
        merged = {
            f"layers.{layer}.{name}.weight": weight
            for name, factors in self.factors.items()
            for layer, weight in enumerate(
                torch.baddbmm(self.base[name], *factors, alpha=SCALE).to(self.network.dtype)
            )
        }
        tokens, given, _ = batch
        mask = (tokens >= 0)[:, None, None, :].expand(-1, 1, WIDTH, -1)
        inputs = {"input_ids": tokens.clamp(min=0), "attention_mask": mask, "use_cache": False}
        hidden = torch.func.functional_call(self.network, merged, (), inputs).last_hidden_state
        absent = torch.arange(len(LETTERS), device=self.device) > given.amax(1)[:, None, None]
        return (hidden.float() @ self.head.T).masked_fill(absent, -torch.inf).log_softmax(-1)

    def train(self, draw: Callable[[random.Random], Example], workers: int = 0) -> Iterator[int]:
        """Take the recipe's steps on freshly drawn examples, yielding the count after each."""
        recipe, factors = self.recipe, [each for pair in self.factors.values() for each in pair]
        optimiser = torch.optim.AdamW(factors, betas=(0.9, 0.98), weight_decay=0.0, fused=True)

        def make(steps: list[int]) -> NDArray[np.int64]:
            rng = random.Random(f"{recipe.seed} {steps[0]}")
            return as_batch(self.encoder, [draw(rng) for _ in range(recipe.batch)])

        batches = DataLoader(range(recipe.steps), collate_fn=make, num_workers=workers)
        for step, made in enumerate(batches):
            done = step / recipe.steps
            ramp = min((done + 1 / recipe.steps) / WARM_UP, 1, (1 - done) / COOL_DOWN)
            optimiser.param_groups[0]["lr"] = recipe.rate * ramp
            batch = torch.from_numpy(made).to(self.device)
            chances = self.log_chances(batch).flatten(0, 1)
            torch.nn.functional.nll_loss(chances, batch[2].flatten()).backward()
            torch.nn.utils.clip_grad_norm_(factors, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            yield step + 1

    @torch.no_grad()
    def score(self, made: NDArray[np.int64]) -> tuple[float, int, int]:
        """The mean loss, and how many words are wrong as given and as the likeliest letter."""
        batch = torch.from_numpy(made).to(self.device)
        parts = batch.split(self.recipe.batch, dim=1)
        chances = torch.cat([self.log_chances(part) for part in parts])[batch[1] != UNSCORED]
        _, given, right = batch[:, batch[1] != UNSCORED]
        loss = torch.nn.functional.nll_loss(chances, right).item()
        return loss, int((given != right).sum()), int((chances.argmax(-1) != right).sum())

    def adapter(self) -> dict[str, NDArray[np.float16]]:
        """For each projection, `up` and `down`: `up[layer] @ down[layer]` adds to its weights."""
        return {
            f"{name}.{part}": factor.detach().half().cpu().numpy()
            for name, (up, down) in self.factors.items()
            for part, factor in (("up", SCALE * up), ("down", down))
        }
