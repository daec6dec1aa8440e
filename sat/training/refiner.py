"""Training a refiner: utterances to pairs, a LoRA fine-tune, merged weights and a GGUF."""

from __future__ import annotations

import hashlib
import math
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import sat.refining  # noqa: F401  It makes sure that `refine` is ours.
from refine.errors import RefineError
from refine.prompts import named_format
from sat import progress
from sat.errors import SatError, as_sat_error
from sat.extras import require, require_metrics
from sat.files import StrPath, as_path, check_writable, read_text, restrict, write_atomic
from sat.formats.diarizationlm import Utterance, read_utterances
from sat.refining.models import check_choice, choose_device, find_folder

if TYPE_CHECKING:
    from refine.training.pairs import Conversation, Flavour

PAIRS, CHECKPOINT, MERGED, GGUF = "pairs.jsonl", "checkpoint.safetensors", "merged", "refiner.gguf"
STEPS = ("pairs", "lora", "merge", "export")
QUANTISATIONS = ("f16", "q8_0", "q5_0", "q4_0")
DEFAULT_BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
SAVE_EVERY = 180.0  # Seconds.


@dataclass(frozen=True, slots=True)
class Settings:
    """The options of `sat train refiner`."""

    base: StrPath | None = None
    flavour: Flavour = "both"
    oracle: str = "local"
    prompt_format: str = "llama"
    characters: int = 240
    steps: int | None = None  # One pass over the pairs.
    batch: int = 4
    rate: float = 7e-4
    rank: int = 16
    quantise: str = "q8_0"
    seed: int = 0
    threads: int | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        check_choice("flavour", self.flavour, ("hyp2ora", "deg2ref", "both"))
        check_choice("oracle", self.oracle, ("local", "full"))
        check_choice("quantise", self.quantise, QUANTISATIONS)
        for name in ("characters", "steps", "batch", "rate", "rank", "threads"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise SatError(f"{name} must be above 0, not {value}")


def train_refiner(
    data: StrPath | Sequence[StrPath], output: StrPath, step: str | None = None, **options: object
) -> Path:
    """Run every step, or one, in the folder `output`, and return the last file made."""
    settings, folder = Settings(**options), as_path(output, "output")  # type: ignore[arg-type]
    files = [Path(data)] if isinstance(data, str | PathLike) else list(map(Path, data))
    if step is not None:
        check_choice("step", step, STEPS)
    if step != "pairs":
        require("train", "torch", "transformers", "peft", "gguf")
    require_metrics()
    check_writable(folder)
    work = {
        "pairs": lambda: _write_pairs(files, folder, settings),
        "lora": lambda: _fine_tune(folder, settings),
        "merge": lambda: _merge(folder, settings),
        "export": lambda: _export(folder, settings),
    }
    return [work[name]() for name in STEPS if step in (None, name)][-1]


def _write_pairs(files: Sequence[Path], folder: Path, settings: Settings) -> Path:
    from refine.training.pairs import make_pairs

    if not files:
        raise SatError("name at least one file of utterances to make pairs from")
    with as_sat_error(RefineError, "--prompt-format"):
        format = replace(named_format(settings.prompt_format), characters=settings.characters)
    conversations = [
        _conversation(utterance, settings) for file in files for utterance in read_utterances(file)
    ]
    with progress.task("Making pairs"):
        local = settings.oracle == "local"
        pairs = make_pairs(conversations, format, settings.flavour, local, settings.seed)
    if not pairs.bodies:
        raise SatError(
            f"{files[0]}: gives no pairs: no speaker changes within {format.characters} characters"
        )
    path, text = folder / PAIRS, pairs.to_jsonl()
    if (folder / CHECKPOINT).exists() and path.exists() and read_text(path) != text:
        raise SatError(f"{folder}: holds a run on other pairs: choose another folder")
    write_atomic(path, text, sources=files)
    return path


def _conversation(utterance: Utterance, settings: Settings) -> Conversation:
    from refine.training.pairs import Conversation

    reference = utterance.labelled("ref_text", "ref_spk")
    if settings.flavour == "hyp2ora" or utterance.fields.get("hyp_text"):
        return Conversation(reference, utterance.labelled("hyp_text", "hyp_spk"))
    return Conversation(reference)


def _fine_tune(folder: Path, settings: Settings) -> Path:
    import torch

    from refine.training import lora
    from refine.training.pairs import Pairs

    with as_sat_error(RefineError, source := _made(folder / PAIRS, "pairs")):
        pairs = Pairs.from_jsonl(read_text(source))
    inputs = hashlib.sha256(source.read_bytes()).hexdigest()
    steps = settings.steps or math.ceil(len(pairs.bodies) / settings.batch)
    recipe = lora.Recipe(steps, settings.batch, settings.rate, settings.rank, settings.seed)
    path = folder / CHECKPOINT
    with as_sat_error(RefineError, path):
        saved = lora.Checkpoint.read(path) if path.exists() else None
    base = _base_name(settings.base or (saved.base if saved else DEFAULT_BASE))
    wanted = recipe, inputs, base
    if saved and (replace(saved.recipe, steps=steps), saved.inputs, saved.base) != wanted:
        raise SatError(
            f"{path}: is from a run with other settings: repeat them, or use a new folder"
        )
    if saved and saved.step >= steps:
        progress.notice(f"Already trained for {saved.step} steps")
        return path
    if settings.threads:
        torch.set_num_threads(settings.threads)
    with as_sat_error(RefineError, base):
        trainer = lora.Trainer(find_folder(base), pairs, recipe, choose_device(settings.device))
        if saved:
            trainer.resume(saved)
            progress.notice(f"Resuming after step {trainer.step} of {steps}")
        with progress.task("Fine-tuning", steps - trainer.step) as advance:
            losses, due = [], time.monotonic() + SAVE_EVERY
            for loss in trainer.run():
                advance(1)
                losses.append(loss)
                if trainer.step == steps or time.monotonic() > due:
                    write_atomic(
                        path, trainer.checkpoint(inputs, base).to_bytes(), sources=[source]
                    )
                    mean = sum(losses) / len(losses)
                    progress.notice(f"Saved step {trainer.step} of {steps}: loss {mean:.4f}")
                    losses, due = [], time.monotonic() + SAVE_EVERY
    return path


def _base_name(base: StrPath) -> str:
    """A name that finds the same model from any working directory."""
    return str(Path(base).resolve() if Path(base).exists() else base)


def _merge(folder: Path, settings: Settings) -> Path:
    from refine.training import lora

    with as_sat_error(RefineError, path := _made(folder / CHECKPOINT, "lora")):
        saved = lora.Checkpoint.read(path)
    if saved.step < saved.recipe.steps:
        progress.notice(f"Merging an unfinished run: step {saved.step} of {saved.recipe.steps}")
    base, draft, target = settings.base or saved.base, folder / f".{MERGED}.draft", folder / MERGED
    if target.exists() and not (target / lora.FORMAT_FILE).exists():
        raise SatError(f"{target}: wasn't made by this command: move it, or use a new folder")
    shutil.rmtree(draft, ignore_errors=True)
    with as_sat_error(RefineError, base), progress.task("Merging"):
        lora.merge(find_folder(base), saved, draft)
    restrict([draft, *draft.iterdir()], [path])
    shutil.rmtree(target, ignore_errors=True)
    return draft.rename(target)


def _export(folder: Path, settings: Settings) -> Path:
    from refine.training.export import write_gguf

    draft = folder / f".{GGUF}.draft"
    with (
        as_sat_error(RefineError, merged := _made(folder / MERGED, "merge")),
        progress.task("Exporting"),
    ):
        write_gguf(merged, draft, settings.quantise)
    restrict([draft], list(merged.iterdir()))
    return draft.replace(folder / GGUF)


def _made(path: Path, step: str) -> Path:
    if not path.exists():
        raise SatError(f"{path}: not found: run --step {step} first")
    return path
