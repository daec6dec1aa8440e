"""Train the adapter. It needs the train extra and, to finish in minutes, a CUDA GPU.

    python -m tools.overlap_adapter ../shared/data

Raise `VERSION` in `sat/models/parakeet.py` afterwards, since the converted encoder holds a copy.
"""

import tarfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
import typer
from safetensors.numpy import save_file
from safetensors.torch import load_file

from kaldi_stage.types import run_in_turn
from kaldi_stage.xvector.simulate import held_out
from sat.models import adapter, hub, parakeet
from sat.training.xvector import read_noises, read_voices, speakers_in
from tools.overlap_adapter import training
from tools.overlap_adapter.mixtures import Mixer, pool_voices
from tools.overlap_adapter.networks import Adapter, Parakeet
from tools.overlap_adapter.turns import Mask, Planner, read_timing

WORKERS = 6  # processes that plan clips
REPORT_STEPS = 300


def main(
    data: Path, steps: int = 5400, batch: int = training.BATCH, save: Path = adapter.WEIGHTS
) -> None:
    """DATA holds voices/, noise/, ami-text/ and meetings/, of which only the names are read."""
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    speakers = [name for name in speakers_in(data / "voices") if not held_out(name)]
    pool, voices = pool_voices(read_voices(data / "voices", speakers, run_in_turn), device)
    mixer = Mixer(pool, read_noises(data / "noise", run_in_turn))
    planner = Planner(list(_timings(data)), voices)
    plans = training.planned(planner, batch * training.GROUP, WORKERS)
    lessons = training.lessons(frozen := _parakeet(device), mixer, plans, batch)
    trained = Adapter().to(device)
    training.calibrate(trained, frozen, next(lessons).clips)
    loss = partial(training.losses, frozen, trained)
    optimiser = training.Optimiser(trained.named_parameters())
    schedule = (np.arange(steps) / steps).tolist()
    for step, found in enumerate(training.train(loss, optimiser, lessons, schedule)):
        if step % REPORT_STEPS == 0:
            print(f"step {step}: divergence {found[0]:.3f}, error of the states {found[1]:.3f}")
    save_file(training.exported(trained), save)


def _parakeet(device: str) -> Parakeet:
    path = hub.fetch(
        parakeet.REPO, "model.safetensors", revision=parakeet.REVISION, sha256=parakeet.SHA256
    )
    if device == "cpu":
        return Parakeet(load_file(path), torch.float32)
    frozen = Parakeet(load_file(path, device), torch.bfloat16)
    frozen.conformer = torch.compile(frozen.conformer, dynamic=False)
    return frozen


def _timings(data: Path) -> Iterator[Mask]:
    """Of AMI's training meetings, but for those that the benchmark has excerpts of."""
    tested = {path.name.partition("_")[0] for path in (data / "meetings").iterdir()}
    with tarfile.open(data / "ami-text" / "words.tar.xz") as archive:
        for member in archive:
            path = Path(member.name)
            wanted = path.parent.name == "train" and path.name.partition(".")[0] not in tested
            if wanted and (file := archive.extractfile(member)):
                yield read_timing(file.read().decode().splitlines())


if __name__ == "__main__":
    typer.run(main)
