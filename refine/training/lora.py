"""LoRA fine-tuning with the loss on completions only, and merging the result."""

import json
import random
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

import peft
import torch
from peft.helpers import disable_input_dtype_casting
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from refine.errors import RefineError
from refine.hf import HfTokenizer, load_network
from refine.prompts import FORMAT_FILE, PromptFormat
from refine.training.pairs import Pairs

CHECKPOINT_VERSION = 1
# The rate is level between these two, so a run can be made longer or shorter when it resumes.
WARM_UP = 8  # Steps.
COOL_DOWN = 0.3  # Of the steps.
POOL = 32  # Batches sorted by length together, so that little of each is padding.
WIDTH_STEP = 4  # Tokens. The CPU compiles kernels for each new width of a batch.
MOMENTS = ("step", "exp_avg", "exp_avg_sq")


@dataclass(frozen=True, slots=True)
class Recipe:
    steps: int
    batch: int = 4
    rate: float = 7e-4
    rank: int = 16
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Checkpoint:
    tensors: dict[str, torch.Tensor]  # The adapters and the optimiser's moments.
    step: int
    recipe: Recipe
    inputs: str  # A digest of the pairs.
    base: str  # The base model, as the user named it.
    format: PromptFormat

    def to_bytes(self) -> bytes:
        facts = {"version": CHECKPOINT_VERSION, "step": self.step, "recipe": asdict(self.recipe)}
        facts |= {"inputs": self.inputs, "base": self.base, "format": self.format.to_json()}
        return save(self.tensors, {"sat": json.dumps(facts)})

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        try:
            with safe_open(path, "pt") as file:
                facts = json.loads(file.metadata()["sat"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if facts["version"] <= CHECKPOINT_VERSION:
                recipe, format = Recipe(**facts["recipe"]), PromptFormat.from_json(facts["format"])
                return cls(tensors, facts["step"], recipe, facts["inputs"], facts["base"], format)
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise RefineError("isn't a refiner's checkpoint") from error
        raise RefineError("it was made by a newer version of sat")


class Trainer:
    """The batches depend only on the seed, so a resumed run equals one that never stopped."""

    def __init__(self, folder: Path, pairs: Pairs, recipe: Recipe, device: str = "cpu") -> None:
        self.pairs, self.recipe, self.device, self.step = pairs, recipe, device, 0
        self.half = _has_fast_bfloat16(device)
        self.tokenizer = HfTokenizer(folder)
        network = load_network(folder, torch.bfloat16 if self.half else torch.float32)
        if device == "cpu":  # The fused kernel's backward pass makes a step 40% longer there.
            network.set_attn_implementation("eager")
        self.model = _with_adapters(network, recipe).to(device).train()
        self.adapters = {n: p for n, p in self.model.named_parameters() if p.requires_grad}
        self.optimiser = torch.optim.AdamW(
            self.adapters.values(), betas=(0.9, 0.98), weight_decay=0.0, fused=True
        )

    def run(self) -> Iterator[float]:
        """Take the remaining steps, yielding the loss of each."""
        steps = self.recipe.steps
        for batch in islice(self._batches(), self.step, steps):
            ramp = min((self.step + 1) / WARM_UP, 1, (1 - self.step / steps) / COOL_DOWN)
            self.optimiser.param_groups[0]["lr"] = self.recipe.rate * ramp
            loss = self.loss(batch)
            if not loss.isfinite():
                raise RefineError(f"training diverged at step {self.step}: lower the learning rate")
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.adapters.values(), 1.0)
            self.optimiser.step()
            self.optimiser.zero_grad()
            self.step += 1
            yield loss.item()

    def _batches(self) -> Iterator[list[tuple[str, str]]]:
        size, rng = self.recipe.batch, random.Random(self.recipe.seed)
        for _ in count():
            order = rng.sample(self.pairs.bodies, len(self.pairs.bodies))
            for first in range(0, len(order), POOL * size):
                pool = order[first : first + POOL * size]
                pool.sort(key=lambda pair: len(self.tokenizer.tokenize(pair[0])))
                batches = [pool[at : at + size] for at in range(0, len(pool), size)]
                yield from rng.sample(batches, len(batches))

    def loss(self, batch: list[tuple[str, str]]) -> torch.Tensor:
        format, rows, kept, targets = self.pairs.format, [], [], []
        for body, answer in batch:
            prompt = format.prompt(body, self.tokenizer)
            completion = format.completion(answer, self.tokenizer)
            rows.append(torch.tensor(prompt + completion[:-1]))
            kept.append(slice(len(prompt) - 1, len(rows[-1])))
            targets += completion
        # Padding comes last, where causal attention never looks, so it needs no mask.
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self.device)
        tokens = torch.nn.functional.pad(tokens, (0, -tokens.shape[1] % WIDTH_STEP))
        network = self.model.get_base_model()

        def completions_only(_: Any, inputs: tuple[torch.Tensor]) -> torch.Tensor:
            return torch.cat([row[span] for row, span in zip(inputs[0], kept, strict=True)])

        with (
            network.get_output_embeddings().register_forward_pre_hook(completions_only),
            torch.autocast(self.device, torch.bfloat16, enabled=self.half),
            disable_input_dtype_casting(self.model),
        ):
            logits = network(tokens, use_cache=False).logits
        return torch.nn.functional.cross_entropy(logits.float(), tokens.new_tensor(targets))

    def checkpoint(self, inputs: str, base: str) -> Checkpoint:
        tensors = dict(self.adapters)
        for name, weight in self.adapters.items():
            # An adapter that text never reaches, in a vision tower say, has no moments.
            tensors |= {f"{name}/{k}": v for k, v in self.optimiser.state[weight].items()}
        tensors = {name: tensor.detach().cpu() for name, tensor in tensors.items()}
        return Checkpoint(tensors, self.step, self.recipe, inputs, base, self.pairs.format)

    def resume(self, checkpoint: Checkpoint) -> None:
        _restore_adapters(self.model, checkpoint)
        for name, weight in self.adapters.items():
            if f"{name}/step" in checkpoint.tensors:
                self.optimiser.state[weight] = {
                    key: checkpoint.tensors[f"{name}/{key}"].to(self.device, copy=True)
                    for key in MOMENTS
                }
        self.step = checkpoint.step


def merge(folder: Path, checkpoint: Checkpoint, target: Path) -> None:
    """Write the base model with the adapters folded in, its tokenizer and its prompt format."""
    model = _with_adapters(load_network(folder, "auto"), checkpoint.recipe)
    _restore_adapters(model, checkpoint)
    model.merge_and_unload().save_pretrained(target)
    HfTokenizer(folder).inner.save_pretrained(target)
    (target / FORMAT_FILE).write_text(checkpoint.format.to_json(), encoding="utf-8")


def _with_adapters(network: Any, recipe: Recipe) -> Any:
    torch.manual_seed(recipe.seed)
    config = peft.LoraConfig(r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules="all-linear")
    return peft.get_peft_model(network, config)


def _restore_adapters(model: Any, checkpoint: Checkpoint) -> None:
    for name, weight in model.named_parameters():
        if weight.requires_grad:
            stored = checkpoint.tensors.get(name)
            if stored is None or stored.shape != weight.shape:
                raise RefineError("isn't the model that the checkpoint was trained from")
            weight.data.copy_(stored)


def _has_fast_bfloat16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
